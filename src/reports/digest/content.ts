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
/** So that it is one screen. The most pressing cases get them, and the rest are counted. */
const CASE_LINES = 12;
const CLOSED_LINES = 3;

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
  return say(state === 'clear' ? 'All clear' : headline);
}

export function newCount({ cases }: DigestNotice): number {
  return SEVERITIES.reduce((sum, severity) => sum + cases.new[severity], 0);
}

/** Erasure keeps the digest's own counts true, and one from an earlier release has no others. */
function workOf({ work, needAction, cases }: DigestNotice): Workload {
  const critical = needAction.groups.filter(({ severity }) => severity === 'critical').length;
  const counts = { toDo: needAction.total, backlog: cases.openHistory, inProgress: cases.inProgress.total };
  return { ...NO_WORK, critical, ...work, ...counts };
}

function toneOf(digest: DigestNotice): Tone {
  const { tone } = verdictOn(workOf(digest));
  return tone === 'critical' || tone === 'high' || isCovered(digest.coverage) ? tone : 'medium';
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
  const entryLine = (entry: CaseEntry) => lineOf(entry.case, cardOf(entry, now).headline);
  const moving = inProgress.shown.filter(({ id }) => !stalled.some((one) => one.id === id));
  const listed = [...needAction.groups.map((entry) => entry.case), ...overdue];
  const fresh = groups.filter((entry) => !listed.some(({ id }) => id === entry.case.id));

  let [room, hidden] = [CASE_LINES, 0];
  function section(heading: string, total: number, lines: TonedFact[]): Block[] {
    const shown = lines.slice(0, room);
    room -= shown.length;
    hidden += total - shown.length;
    const text = `${heading}: ${count(total, 'case')}`;
    if (shown.length > 0) return listBlocks(text, shown, total);
    return total > 0 ? [{ type: 'heading', text }] : [];
  }
  const blocks = [
    ...section('To do', work.toDo + work.stalled, [
      ...stalled.map((one) => lineOf(one, undefined, 'untouched for 3 days or more')),
      ...needAction.groups.map(entryLine),
    ]),
    ...section(
      'Overdue',
      overdue.length,
      overdue.map((one) => lineOf(one)),
    ),
    ...section(
      'To do from history',
      work.backlog,
      backlog.map((one) => lineOf(one)),
    ),
    ...section(
      'In progress',
      work.inProgress - work.stalled,
      moving.map((one) => lineOf(one)),
    ),
    ...section('New', fresh.length + omitted.groups, fresh.map(entryLine)),
    ...section('Closed', closed.total, changeFacts(closed.shown.slice(0, CLOSED_LINES))),
  ];
  return hidden > 0 ? [...blocks, { type: 'text', text: wholeListPhrase(digest.forClient) }] : blocks;
}

function closingLine({ coverage, timezone, counted, operations }: DigestNotice): string {
  const { credits = [], undelivered = 0 } = operations ?? {};
  const left = credits.map((one) => `${number(one.remaining)} of ${number(one.size)} ${quotaName(one)}`);
  return dotted(
    ...coveragePhrases(coverage, timezone),
    counted.repeats > 0 && count(counted.repeats, 'repeat of a known login', 'repeats of known logins'),
    counted.otherLow > 0 && count(counted.otherLow, 'low-severity finding'),
    counted.history > 0 && `${count(counted.history, 'past finding')} stored`,
    counted.ignored > 0 && `${count(counted.ignored, 'finding')} ignored`,
    undelivered > 0 && `${count(undelivered, 'message')} undelivered`,
    left.length > 0 && `Credits left: ${left.join(', ')}`,
  );
}
