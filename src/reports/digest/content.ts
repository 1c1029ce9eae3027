import { exposedPhrase, NO_WORK, verdictOn, type Workload } from '../../accounts/verdict.ts';
import { cardOf } from '../../alerts/cards/card.ts';
import {
  agePhrase,
  caseLine,
  changeFacts,
  duePhrase,
  listBlocks,
  organisationPhrase,
  ownerPhrase,
  progressPhrase,
} from '../../alerts/cards/cases.ts';
import type { Block, Content, Tone, TonedFact } from '../../alerts/cards/model.ts';
import { wholeListPhrase } from '../../alerts/cards/phrases.ts';
import type { CaseEntry } from '../../alerts/case-entry.ts';
import { localTime, moment } from '../../base/text/dates.ts';
import { dotted, present } from '../../base/text/phrases.ts';
import { count, number } from '../../base/text/wording.ts';
import { HOUR } from '../../base/time.ts';
import { type CaseSummary, isOverdue } from '../../cases/case.ts';
import { SEVERITIES } from '../../findings/finding.ts';
import {
  coverageGapFacts,
  coveragePhrases,
  coverageVerdict,
  isCovered,
} from '../../health/coverage/wording.ts';
import { quotaName } from '../../vendor/quotas/credits.ts';
import type { DigestNotice } from './compose.ts';

/** A day on which the clocks go back, with a digest that is a little late. */
const LONGEST_DAY = 26 * HOUR;
/** So that a digest fits one screen of a phone. The most pressing cases get these lines, and the rest are counted. */
const CASE_LINES = 7;

interface Section {
  heading: string;
  /** `lines` may leave some out. */
  total: number;
  lines: TonedFact[];
}

/** The verdict, the accounts that are exposed, a line for each case, and last what was checked. */
export function digestContent(digest: DigestNotice, now: number): Content {
  const { from, to, timezone, coverage, forClient } = digest;
  const label =
    to - from > LONGEST_DAY
      ? dotted('Digest', `${moment(from, timezone)} to ${moment(to, timezone)}`)
      : dotted('Daily digest', localTime(to, timezone).date);
  const gaps = coverageGapFacts(coverage, timezone, forClient);
  const middle: Block[] = [
    ...(gaps.length > 0 ? [{ type: 'facts', facts: gaps } as const] : []),
    ...caseBlocks(digest, now),
  ];
  const [opening, closing] = [exposureLine(digest), closingLine(digest)];
  const blocks: Block[] =
    middle.length === 0
      ? [{ type: 'text', text: dotted(opening, closing) }]
      : [
          ...present(opening).map((text): Block => ({ type: 'text', text })),
          ...middle,
          { type: 'text', text: closing },
        ];
  return {
    subject: digestVerdict(digest),
    banner: { tone: toneOf(digest), label, title: titleOf(digest) },
    blocks,
  };
}

export function digestVerdict(digest: DigestNotice): string {
  const work = workOf(digest);
  const isUnsaid = work.exposed.total > 0 && verdictOn(work).state !== 'exposed';
  return dotted(titleOf(digest), isUnsaid && `${count(work.exposed.total, 'account')} exposed`);
}

function titleOf(digest: DigestNotice): string {
  const work = workOf(digest);
  const { state, headline } = verdictOn(work);
  const coverage = coverageVerdict(digest.coverage);
  const fresh = newCount(digest);
  const say = (words: string) => `${words}, ${coverage}`;

  if (state === 'to-do') return say(count(work.toDo + work.stalled, 'needs action', 'need action'));
  if (state === 'in-progress')
    return say(`${number(work.inProgress)} in progress, ${fresh > 0 ? number(fresh) : 'nothing'} new`);
  if (state !== 'minor' && state !== 'clear') return say(headline);
  if (fresh > 0) return say(`${number(fresh)} new, nothing needs action`);
  if (!isCovered(digest.coverage)) return `Nothing new, but ${coverage}`;
  const undelivered = undeliveredPhrase(digest);
  if (undelivered) return `Nothing new, but ${undelivered}`;
  return say(state === 'clear' ? 'All clear' : headline);
}

export function newCount({ cases }: DigestNotice): number {
  return SEVERITIES.reduce((sum, severity) => sum + cases.new[severity], 0);
}

/** The digest's own counts override `work`, since erasure updates only them, and an earlier release's digest has no `work`. */
function workOf({ work, needAction, cases }: DigestNotice): Workload {
  const critical = needAction.groups.filter(({ severity }) => severity === 'critical').length;
  const counts = { toDo: needAction.total, backlog: cases.openHistory, inProgress: cases.inProgress.total };
  return { ...NO_WORK, critical, ...work, ...counts };
}

function toneOf(digest: DigestNotice): Tone {
  const { tone } = verdictOn(workOf(digest));
  const isWorking = isCovered(digest.coverage) && !undeliveredPhrase(digest);
  return tone === 'critical' || tone === 'high' || isWorking ? tone : 'medium';
}

function undeliveredPhrase({ operations }: DigestNotice): string | false {
  return !!operations?.undelivered && `${count(operations.undelivered, 'message')} undelivered`;
}

function exposureLine({ work, moves }: DigestNotice): string | false {
  if (!work || !moves) return false;
  const moved = present(
    moves.exposed > 0 && `${number(moves.exposed)} newly exposed`,
    moves.ended > 0 && `${number(moves.ended)} no longer`,
  );
  const trend = moved.length > 0 ? moved.join(', ') : work.exposed.total > 0 && 'no change';
  return `${exposedPhrase(work.exposed)}${trend ? ` (${trend})` : ''}`;
}

/** Each case is under the first heading that fits it. */
function caseBlocks(digest: DigestNotice, now: number): Block[] {
  const { needAction, cases, groups, omitted, coverage } = digest;
  const { stalled = [], backlog = [], overdue = [], inProgress, closed } = cases;
  const work = workOf(digest);
  const lineOf = (one: CaseSummary, what?: string, remark?: string) =>
    caseLine(
      one,
      [
        coverage.domains.some((domain) => !one.domains.includes(domain)) && organisationPhrase(one),
        progressPhrase(one),
        !one.history && agePhrase(one, now),
        ownerPhrase(one),
        isOverdue(one, now) && duePhrase(one, now),
        remark,
      ],
      what,
    );
  const linesOf = (some: CaseSummary[]) => some.map((one) => lineOf(one));
  const entryLine = (entry: CaseEntry) => lineOf(entry.case, cardOf(entry, now).headline);
  const moving = inProgress.shown.filter(({ id }) => !stalled.some((one) => one.id === id));
  const listed = [...needAction.groups.map((entry) => entry.case), ...overdue];
  const fresh = groups.filter((entry) => !listed.some(({ id }) => id === entry.case.id));

  const isCritical = (entry: CaseEntry) => entry.case.severity === 'critical';
  return sectionBlocks(digest, [
    {
      heading: 'To do',
      total: work.toDo + work.stalled,
      lines: [
        ...needAction.groups.filter(isCritical).map(entryLine),
        ...stalled.map((one) => lineOf(one, undefined, 'untouched for 3 days or more')),
        ...needAction.groups.filter((entry) => !isCritical(entry)).map(entryLine),
      ],
    },
    { heading: 'Overdue', total: cases.overdueTotal ?? overdue.length, lines: linesOf(overdue) },
    { heading: 'To do from history', total: work.backlog, lines: linesOf(backlog) },
    { heading: 'In progress', total: work.inProgress - work.stalled, lines: linesOf(moving) },
    { heading: 'New', total: fresh.length + omitted.groups, lines: fresh.map(entryLine) },
    { heading: 'Closed', total: closed.total, lines: changeFacts(closed.shown) },
  ]);
}

/** The first sections get the lines, and one sentence counts what is left of each. */
function sectionBlocks({ forClient }: DigestNotice, sections: Section[]): Block[] {
  const blocks: Block[] = [];
  const rest: string[] = [];
  let room = CASE_LINES;
  for (const { heading, total, lines } of sections) {
    const shown = lines.slice(0, room);
    room -= shown.length;
    blocks.push(...listBlocks(`${heading}: ${count(total, 'case')}`, shown));
    if (total > shown.length) rest.push(`${number(total - shown.length)} ${heading.toLowerCase()}`);
  }
  const text = `Not shown: ${rest.join(', ')}. ${wholeListPhrase(forClient)}`;
  return rest.length > 0 ? [...blocks, { type: 'text', text }] : blocks;
}

function closingLine(digest: DigestNotice): string {
  const { coverage, timezone, counted, operations } = digest;
  const credits = operations?.credits ?? [];
  const left = credits.map((one) => `${number(one.remaining)} of ${number(one.size)} ${quotaName(one)}`);
  return dotted(
    ...coveragePhrases(coverage, timezone),
    counted.repeats > 0 && count(counted.repeats, 'repeat of a known login', 'repeats of known logins'),
    counted.otherLow > 0 && count(counted.otherLow, 'low-severity finding'),
    counted.history > 0 && `${count(counted.history, 'past finding')} stored`,
    counted.ignored > 0 && `${count(counted.ignored, 'finding')} ignored`,
    undeliveredPhrase(digest),
    left.length > 0 && `Credits left: ${left.join(', ')}`,
  );
}
