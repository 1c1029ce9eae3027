import { summaryCards } from '../../alerts/cards/card.ts';
import type { Block, Content, Tally } from '../../alerts/cards/model.ts';
import { wholeListPhrase } from '../../alerts/cards/phrases.ts';
import type { BaselineNotice } from '../../alerts/notice.ts';
import { dotted, shownList } from '../../base/text/phrases.ts';
import { count } from '../../base/text/wording.ts';
import { KINDS, traitsOf } from '../../findings/kinds/kinds.ts';
import { gapFacts } from '../../health/coverage/wording.ts';

export function baselineContent(
  { domains, besides = [], isAddition, counts, worst, unread, forClient }: BaselineNotice,
  now: number,
): Content {
  const tallies = KINDS.flatMap((kind): Tally[] => {
    const amount = counts[kind];
    if (amount === undefined) return [];
    return [{ amount, label: `${traitsOf(kind).noun}${amount === 1 ? '' : 's'}`, tone: 'neutral' }];
  });
  const total = tallies.reduce((sum, { amount }) => sum + amount, 0);
  const found = total > 0 ? count(total, 'past finding') : 'No past findings';
  const labels = besides.map(({ label }) => label);
  const ofDomains = domains.length > 2 ? count(domains.length, 'domain') : shownList(domains);
  const where = (isAddition && shownList(labels, 2)) || ofDomains;
  const title =
    tallies.length === 0
      ? `Nothing could be read for ${where}`
      : `${found} for ${where}${unread.length > 0 ? ', with gaps' : ''}`;

  const meaning =
    total > 0
      ? 'This was already known when watching began, so it raised no alerts. Old does not mean safe: a stolen password works until it is changed.'
      : 'From now on, anything new is reported.';
  const alsoWatched = labels.length > 0 ? ` Also watched: ${shownList(labels, 5)}.` : '';

  const blocks: Block[] = [{ type: 'text', text: meaning + alsoWatched }];
  if (tallies.length > 0) blocks.push({ type: 'tallies', tallies });
  if (domains.length > 2)
    blocks.push({ type: 'facts', facts: [{ label: 'Domains', value: shownList(domains, 5) }] });
  if (unread.length > 0) blocks.push({ type: 'facts', facts: gapFacts('Not read', unread, forClient) });
  if (worst.length > 0) {
    blocks.push(
      { type: 'heading', text: 'Start with these' },
      { type: 'cards', cards: summaryCards(worst, now), omitted: { groups: 0, findings: 0 }, forClient },
    );
  }
  if (total > 0) blocks.push({ type: 'text', text: wholeListPhrase(forClient) });
  return {
    subject: dotted('Baseline', title),
    banner: { tone: 'neutral', label: 'Baseline', title },
    blocks,
  };
}
