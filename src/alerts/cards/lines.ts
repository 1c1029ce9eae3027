import { dotted } from '../../base/text/phrases.ts';
import type { Block, Card, Content, ShownCase, Tone, TonedFact } from './model.ts';
import { cardTitle, moreItemsPhrase, omittedPhrase, STEPS_LABEL, stepsSentence } from './phrases.ts';

/** A run of text in one style. */
export interface Span {
  text: string;
  style?: 'strong' | 'faint';
  tone?: Tone;
  url?: string;
  /** On the last line about a case. */
  case?: ShownCase;
}

type Line = Span[];
export type Paragraph = Line[];

/** The layout that chat, terminals and plain-text mail share. Each of them only styles the spans. */
export function paragraphsOf({ banner, blocks }: Content): Paragraph[] {
  const paragraphs: Paragraph[] = [];
  // A title stays with what follows it, unless that has a title of its own.
  let title: Paragraph = banner
    ? [[{ text: dotted(banner.label, banner.title), style: 'strong', tone: banner.tone }]]
    : [];
  for (const block of blocks) {
    if (block.type === 'heading' || block.type === 'cards') {
      paragraphs.push(title);
      title = [];
    }
    if (block.type === 'heading') title = [[{ text: block.text, style: 'strong' }]];
    else if (block.type === 'cards')
      paragraphs.push(...block.cards.map(cardLines), faint(omittedPhrase(block)));
    else paragraphs.push([...title.splice(0), ...blockLines(block)]);
  }
  return [...paragraphs, title].filter((paragraph) => paragraph.length > 0);
}

function blockLines(block: Exclude<Block, { type: 'heading' | 'cards' }>): Line[] {
  switch (block.type) {
    case 'text':
      return [[{ text: block.text }]];
    case 'list':
      return block.lines.map((line) => [{ text: `• ${line}` }]);
    case 'facts':
      return block.facts.map(factLine);
  }
}

function cardLines(card: Card): Line[] {
  return [
    [{ text: cardTitle(card), style: 'strong', tone: card.tone }],
    ...(card.sentences.length > 0 ? [[{ text: card.sentences.join(' ') }]] : []),
    ...card.items.map(({ title, detail }): Line => [{ text: `• ${title}${detail && `: ${detail}`}` }]),
    ...faint(moreItemsPhrase(card)),
    ...card.facts.map(factLine),
    ...(card.steps.length > 0 ? [factLine({ label: STEPS_LABEL, value: stepsSentence(card.steps) })] : []),
    [
      { ...card.reference, style: 'faint' },
      { text: ` · ${card.footnote}`, style: 'faint', case: card.case },
    ],
  ];
}

function factLine({ label, value, detail, tone, url, case: one }: TonedFact): Line {
  return [
    { text: `${label}:`, style: 'strong', tone, url },
    { text: ` ${value}`, case: one },
    ...(detail ? [{ text: ` · ${detail}`, style: 'faint' } as const] : []),
  ];
}

function faint(text: string | null): Line[] {
  return text ? [[{ text, style: 'faint' }]] : [];
}
