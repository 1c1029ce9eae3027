import { brief, withItems } from './card.ts';
import type { Block, Card, Content } from './model.ts';

/** Other cards give up their place before the first shows fewer. */
const LEAST_ITEMS = 2;

/**
 * Renders as much of `content` as `fits`, which is asked about the finished, escaped result.
 * Cards lose their details from the last one up, and only then their place. What goes is counted.
 */
export function fit<Rendered>(
  content: Content,
  render: (content: Content) => Rendered,
  fits: (rendered: Rendered) => boolean,
): Rendered {
  const whole = render(content);
  if (fits(whole)) return whole;

  const total = content.blocks.reduce(
    (sum, block) => sum + (block.type === 'cards' ? block.cards.length : 0),
    0,
  );
  const firstItems =
    content.blocks.flatMap((block) => (block.type === 'cards' ? block.cards : []))[0]?.items.length ?? 0;
  const cuts = fewest(2 * total, (cuts) => fits(render(shorten(content, total, cuts, LEAST_ITEMS))));
  const spared = (itemCuts: number) => render(shorten(content, total, cuts, firstItems - itemCuts));
  return spared(fewest(firstItems, (itemCuts) => fits(spared(itemCuts))));
}

/** Every cut makes the message smaller, so bisection finds the fewest that will do. */
function fewest(most: number, isEnough: (cuts: number) => boolean): number {
  let [tooFew, enough] = [-1, most];
  while (enough - tooFew > 1) {
    const cuts = Math.floor((tooFew + enough) / 2);
    if (isEnough(cuts)) enough = cuts;
    else tooFew = cuts;
  }
  return enough;
}

/** The first card keeps its facts and steps throughout: their lengths are bounded to fit anywhere. */
function shorten(content: Content, total: number, cuts: number, firstItems: number): Content {
  const detailed = total - cuts;
  const kept = Math.max(1, Math.min(total, 2 * total - cuts));
  const cut = (card: Card, place: number) => {
    if (place < detailed) return card;
    return place === 0 ? withItems(card, firstItems) : brief(card);
  };

  let before = 0;
  const blocks = content.blocks.map((block): Block => {
    if (block.type !== 'cards') return block;
    const start = before;
    before += block.cards.length;
    const room = Math.max(0, kept - start);
    const dropped = block.cards.slice(room);
    // When the notice did not count the findings that it left out, a sum would be too low.
    const isCountable = block.omitted.groups === 0 || block.omitted.findings > 0;
    return {
      ...block,
      cards: block.cards.slice(0, room).map((card, index) => cut(card, start + index)),
      omitted: {
        groups: block.omitted.groups + dropped.length,
        findings: isCountable
          ? dropped.reduce((sum, card) => sum + card.findings, block.omitted.findings)
          : 0,
      },
    };
  });
  return { ...content, blocks };
}
