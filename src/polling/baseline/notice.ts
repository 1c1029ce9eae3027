import { summaryCards } from '../../alerts/cards/card.ts';
import type { Block, Content, Tally } from '../../alerts/cards/model.ts';
import { wholeListPhrase } from '../../alerts/cards/phrases.ts';
import type { CaseEntry } from '../../alerts/case-entry.ts';
import { publicEntry } from '../../alerts/case-entry.ts';
import type { NoticeErasure, NoticeType } from '../../alerts/notice.ts';
import { PRIORITY } from '../../alerts/notice.ts';
import { eraseFromEntries } from '../../alerts/notices/erase-entries.ts';
import { dotted, shownList } from '../../base/text/phrases.ts';
import { count } from '../../base/text/wording.ts';
import type { Kind } from '../../findings/kinds/kinds.ts';
import { KINDS, traitsOf } from '../../findings/kinds/kinds.ts';
import type { CoverageGap } from '../gaps.ts';
import { eraseFromGaps, gapFacts, publicCoverageGap } from '../gaps.ts';

/** What the first full reads found. It was stored without alerts. */
export interface BaselineNotice {
  type: 'baseline';
  /** Its readers are a client's people, who cannot run leakbell's commands. */
  forClient?: boolean;
  domains: string[];
  /** The staff hosts, private addresses and suppliers that were read, each with the domain that it is filed under. */
  besides?: { domain: string; label: string }[];
  /** It is of those alone: their domains were read before. */
  isAddition?: boolean;
  /** Only kinds that were read; 0 means read and empty. */
  counts: Partial<Record<Kind, number>>;
  /** Infections first: at most three for people, and ten for machines. */
  worst: CaseEntry[];
  /** What could not be read, and why. */
  unread: CoverageGap[];
}

declare module '../../alerts/notice.ts' {
  interface Notices {
    baseline: BaselineNotice;
  }
}

export const baselineNotice: NoticeType<BaselineNotice> = {
  priority: () => PRIORITY.summary,
  domains: ({ domains }) => domains,
  content: baselineContent,
  json: ({ domains, counts, worst, unread }) => ({
    domains,
    counts,
    worst: worst.map(publicEntry),
    gaps: unread.map(publicCoverageGap),
  }),
  erase: eraseFromBaseline,
};

function baselineContent(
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

function eraseFromBaseline(notice: BaselineNotice, erasure: NoticeErasure): BaselineNotice | null {
  const { eraser } = erasure;
  const domains = notice.domains.filter((domain) => domain !== eraser.forgets);
  if (domains.length === 0) return null;
  return {
    ...notice,
    domains,
    besides: notice.besides?.filter(
      ({ domain, label }) => domain !== eraser.forgets && eraser.redact(label) === label,
    ),
    worst: eraseFromEntries(erasure, notice.worst, { baseline: true, ignored: false }),
    unread: eraseFromGaps(eraser, notice.unread),
  };
}
