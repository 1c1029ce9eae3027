import { eraseFromListed, exposedLoginsPhrase, type ListedAccount } from '../../accounts/listed.ts';
import { exposedPhrase, NO_WORK, verdictOn, type Workload } from '../../accounts/verdict.ts';
import { cardOf } from '../../alerts/cards/card.ts';
import { caseLine, listBlocks, organisationPhrase, progressPhrase } from '../../alerts/cards/cases.ts';
import type { Block, Content } from '../../alerts/cards/model.ts';
import { wholeListPhrase } from '../../alerts/cards/phrases.ts';
import { type CaseEntry, publicEntry } from '../../alerts/case-entry.ts';
import { type NoticeErasure, type NoticeType, PRIORITY } from '../../alerts/notice.ts';
import { eraseFromEntries } from '../../alerts/notices/erase-entries.ts';
import { refangOwn } from '../../base/text/inert-text.ts';
import { dotted, facts, ownList, present, shown, shownList } from '../../base/text/phrases.ts';
import { count, number } from '../../base/text/wording.ts';
import { KINDS, type Kind, traitsOf } from '../../findings/kinds/kinds.ts';
import { type CoverageGap, eraseFromGaps, gapFacts, publicCoverageGap } from '../gaps.ts';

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
  /** In the organisations that were read. These three are absent in a message that an earlier release made. */
  work?: Workload;
  accounts?: ListedAccount[];
  /** The exposed accounts that a directory has yet to be asked about. */
  unchecked?: number;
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
  json: ({ domains, counts, worst, unread, work }) => ({
    domains,
    counts,
    worst: worst.map(publicEntry),
    gaps: unread.map(publicCoverageGap),
    accountsExposed: work?.exposed,
  }),
  erase: eraseFromBaseline,
};

function baselineContent(notice: BaselineNotice, now: number): Content {
  const { domains, besides = [], isAddition, counts, unread, forClient, work = NO_WORK } = notice;
  const read = KINDS.filter((kind) => counts[kind] !== undefined);
  const total = read.reduce((sum, kind) => sum + (counts[kind] ?? 0), 0);
  const found = total > 0 ? count(total, 'past finding') : 'No past findings';
  const labels = besides.map(({ label }) => label);
  const ofDomains = domains.length > 2 ? count(domains.length, 'domain') : ownList(domains);
  const where = (isAddition && refangOwn(shownList(labels, 2), domains)) || ofDomains;
  const title = dotted(
    read.length === 0
      ? `Nothing could be read for ${where}`
      : `${found} for ${where}${unread.length > 0 ? ', with gaps' : ''}`,
    work.exposed.total > 0 && `${count(work.exposed.total, 'account')} exposed`,
  );
  const { tone } = verdictOn(work);
  const rest = facts({
    Found: dotted(...read.map((kind) => count(counts[kind] ?? 0, traitsOf(kind).noun))),
    Domains: domains.length > 2 && ownList(domains, 5),
    'Also watched': refangOwn(shownList(labels, 5), domains),
  });
  const blocks: (Block | false)[] = [
    { type: 'text', text: total > 0 ? openingOf(notice) : 'From now on, anything new is reported.' },
    ...startBlocks(notice, now),
    { type: 'facts', facts: [...gapFacts('Not read', unread, forClient), ...rest] },
    total > 0 && {
      type: 'text',
      text: wholeListPhrase(forClient, work.exposed.total > 0 ? 'accounts' : 'cases'),
    },
  ];
  return {
    subject: dotted('Baseline', title),
    banner: { tone: tone === 'critical' || tone === 'high' ? tone : 'neutral', label: 'Baseline', title },
    blocks: blocks.filter((block) => block !== false),
  };
}

function openingOf({ work = NO_WORK, counts, unchecked = 0 }: BaselineNotice): string {
  const { backlog, exposed } = work;
  const hasAccounts = KINDS.some(
    (kind) => traitsOf(kind).subjectIs === 'account' && counts[kind] !== undefined,
  );
  return present(
    backlog > 0 && `${verdictOn({ ...NO_WORK, backlog }).headline}.`,
    hasAccounts && work !== NO_WORK && `${exposedPhrase(exposed)}.`,
    unchecked > 0 && `The directory has yet to be asked about ${number(unchecked)} of them.`,
    'History raises no alerts, but old does not mean safe.',
  ).join(' ');
}

function startBlocks({ worst, accounts = [], domains }: BaselineNotice, now: number): Block[] {
  const isOfSeveral = new Set(worst.map((entry) => entry.case.organisation)).size > 1;
  const cases = worst.map((entry) =>
    caseLine(
      entry.case,
      [isOfSeveral && organisationPhrase(entry.case), progressPhrase(entry.case)],
      cardOf(entry, now).headline,
    ),
  );
  const lines = accounts.map((one) => ({
    label: one.severity,
    tone: one.severity,
    value: refangOwn(dotted(shown(one.account), exposedLoginsPhrase(one)), domains),
  }));
  return [...listBlocks('Start with these', cases), ...listBlocks('The worst accounts', lines)];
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
    accounts: eraseFromListed(eraser, notice.accounts ?? [], notice.domains),
    unread: eraseFromGaps(eraser, notice.unread),
  };
}
