import type { Fact, Item } from '../../base/text/phrases.ts';
import type { CaseSummary } from '../../cases/case.ts';
import type { Severity } from '../../findings/finding.ts';

// What a message says to people, before any channel lays it out. Every string is one line of plain text
// of bounded length, with other people's hosts already defanged. A renderer only escapes it for its own markup.

export type Tone = Severity | 'good' | 'neutral';

/** A case as a message showed it, for a channel that puts buttons beside it. */
export type ShownCase = Pick<CaseSummary, 'id' | 'version' | 'status'>;

export interface TonedFact extends Fact {
  /** Set on a line that stands for a case. */
  case?: ShownCase;
  /** Set on a fact that must not be overlooked. */
  tone?: Tone;
  /** The page of the case that `label` names. */
  url?: string;
  /** It follows the value, and matters less. */
  detail?: string;
}

/** One case. A brief card has no sentences, facts, items or steps. */
export interface Card {
  case?: ShownCase;
  tone: Tone;
  label: string;
  headline: string;
  sentences: string[];
  facts: TonedFact[];
  items: Item[];
  /** How many `items` leaves out. */
  moreItems: number;
  steps: string[];
  footnote: string;
  /** The case's name. Its page is the only link that a message may hold. */
  reference: { text: string; url?: string };
  findings: number;
}

/** Cases that a message counts instead of showing. */
export interface Omitted {
  groups: number;
  findings: number;
}

export type Block =
  | { type: 'heading'; text: string }
  | { type: 'text'; text: string }
  | { type: 'list'; lines: string[] }
  | { type: 'facts'; facts: TonedFact[] }
  | { type: 'cards'; cards: Card[]; omitted: Omitted; forClient?: boolean };

export interface Content {
  /** Stands alone in an inbox or on a lock screen. */
  subject: string;
  /** Null when the message is one card, whose headline says it all. */
  banner: { tone: Tone; label: string; title: string } | null;
  blocks: Block[];
}
