import { NO_WORK, severitiesPhrase, urgentOf, verdictOn } from '../../../accounts/verdict.ts';
import type { Tone } from '../../../alerts/cards/model.ts';
import { fullMoment } from '../../../base/text/dates.ts';
import { inert } from '../../../base/text/inert-text.ts';
import { count, listSome, number } from '../../../base/text/wording.ts';
import { SEVERITIES } from '../../../findings/finding.ts';
import { lengthOf } from '../../../health/coverage/spans.ts';
import { GAP_REASONS } from '../../../health/coverage/state.ts';
import { sourcesPhrase } from '../../../health/coverage/wording.ts';
import type { CaseCounts, Report, ReportExposure } from '../report.ts';
import { lengthPhrase, minutesPhrase, periodName } from './phrases.ts';

const TARGETS_NAMED = 5;

export interface Verdict {
  tone: Tone;
  headline: string;
  sentences: string[];
}

export function verdictOf(report: Report): Verdict {
  const sentences = [
    exposureSentence(report),
    casesSentence(report),
    answerSentence(report),
    changeSentence(report),
    deadlineSentence(report),
    historySentence(report),
    joinedSentence(report),
    gapSentence(report),
    unrecordedSentence(report),
    partlyWatchedSentence(report),
    report.alerts.undelivered > 0 &&
      `${count(report.alerts.undelivered, 'alert')} had not been delivered by the end.`,
    report.period.isUnfinished && 'The period has not ended, so these figures will change.',
    report.reachesPastRetention &&
      'The period reaches past retention: older findings may have been removed, so figures may be too low.',
  ];
  return {
    tone: toneOf(report),
    headline: `${casesHeadline(report)}; ${coverageHeadline(report)}`,
    sentences: sentences.filter((sentence) => typeof sentence === 'string'),
  };
}

export function hasCases({ cases }: { cases: CaseCounts }): boolean {
  return cases.opened + cases.closed + cases.open > 0;
}

/** Whether the period before is worth comparing with: not if nothing is known of it, or it was hardly watched. */
export function hasPrevious({ previous }: Report): boolean {
  return !previous.isHardlyWatched && (previous.coveragePercent !== null || hasCases(previous));
}

export function hasExposure({ atStart, atEnd, moves }: ReportExposure): boolean {
  return (atStart?.total ?? 0) + (atEnd?.total ?? 0) + moves.exposed > 0;
}

/** Accounts that are exposed now count too, so that a green verdict never stands above a list of them. */
function toneOf(report: Report): Tone {
  const { cases, bySeverity, history, exposure, coverage, deadlines, alerts, reachesPastRetention } = report;
  const toDo = bySeverity.critical.open + bySeverity.high.open;
  const atEnd = verdictOn({
    ...NO_WORK,
    toDo,
    critical: bySeverity.critical.open,
    backlog: history.openCriticalOrHigh,
    minor: cases.open - toDo,
    exposed: exposure?.atEnd ?? NO_WORK.exposed,
  });
  const now = verdictOn({ ...NO_WORK, exposed: exposure?.now ?? NO_WORK.exposed });
  const isFlawed =
    coverage.percent < 100 || deadlines.missed + alerts.undelivered > 0 || reachesPastRetention;
  const tones = [atEnd.tone, now.tone, isFlawed && 'medium'];
  return SEVERITIES.findLast((tone) => tones.includes(tone)) ?? 'good';
}

function casesHeadline(report: Report): string {
  const { cases, bySeverity, coverage, reachesPastRetention } = report;
  const urgent = bySeverity.critical.open + bySeverity.high.open;
  if (urgent > 0) return `${count(urgent, 'critical or high case')} still open`;
  const { history, exposure } = report;
  const accounts = exposure?.atEnd ? urgentOf(exposure.atEnd) : 0;
  if (accounts > 0) return `${count(accounts, 'critical or high account')} still exposed`;
  if (history.openCriticalOrHigh > 0)
    return `${count(history.openCriticalOrHigh, 'critical or high case')} from history still open`;
  if (cases.open > 0) return `${count(cases.open, 'case')} still open, none critical or high`;
  if (hasCases(report)) return 'Every case was closed';
  return coverage.percentOfRecorded === null || reachesPastRetention
    ? 'No new case is on record'
    : 'Nothing new was found';
}

function coverageHeadline({ coverage: { percent, percentOfRecorded, gaps, notRecorded } }: Report): string {
  if (percentOfRecorded === null) return 'coverage was not recorded';
  if (gaps.length > 0) return `coverage was ${percent}%, with ${count(gaps.length, 'gap')}`;
  if (notRecorded.length > 0) return 'part of the period was not recorded';
  return percent < 100 ? `coverage was ${percent}%` : 'coverage had no gap';
}

function were(amount: number): string {
  return `${amount === 0 ? 'none' : number(amount)} ${amount > 1 ? 'were' : 'was'}`;
}

function exposureSentence({ exposure }: Report): string | false {
  if (!exposure?.atEnd || !hasExposure(exposure)) return false;
  const { atStart, atEnd } = exposure;
  const which = atEnd.total > 0 ? ` (${severitiesPhrase(atEnd)})` : '';
  const against = atStart ? `, against ${number(atStart.total)} at the start` : '';
  return `${count(atEnd.total, 'account was', 'accounts were')} exposed at the end${which}${against}.`;
}

function changeSentence({ exposure }: Report): string | false {
  const median = exposure?.minutesToChange.median ?? null;
  return (
    median !== null &&
    `The median time from an alert to a verified change of password was ${minutesPhrase(median)}.`
  );
}

/** Kept out of `verdictOf`, whose words must stay the same once the period has ended. */
export function exposedNowSentence({ exposure }: Report): string | false {
  if (!exposure || exposure.now.total === 0) return false;
  return `${count(exposure.now.total, 'account is', 'accounts are')} exposed now: ${severitiesPhrase(exposure.now)}.`;
}

function casesSentence(report: Report): string | false {
  const { cases, previous, timezone } = report;
  const before = previous.period.month ? periodName(previous.period, timezone) : 'the period before';
  const against = hasPrevious(report) ? `, against ${number(previous.cases.opened)} in ${before}` : '';
  if (!hasCases(report))
    return hasPrevious(report) && previous.cases.opened > 0 && `No case was opened${against}.`;
  return (
    `${count(cases.opened, 'case was', 'cases were')} opened${against}. ` +
    `In all, ${were(cases.closed)} closed, and ${were(cases.open)} still open at the end.`
  );
}

function answerSentence({ minutesToAcknowledge: { median, waiting, longestWait } }: Report): string | false {
  const parts = [
    median !== null && `The median time to acknowledge a case was ${minutesPhrase(median)}.`,
    longestWait !== null &&
      `${count(waiting, 'case was', 'cases were')} still waiting for somebody, ` +
        `${waiting > 1 ? 'the longest ' : ''}for ${minutesPhrase(longestWait)}.`,
  ];
  return parts.filter(Boolean).join(' ') || false;
}

function deadlineSentence({ deadlines: { met, missed } }: Report): string | false {
  return met + missed > 0 && `Of ${count(met + missed, 'deadline')}, ${were(met)} met.`;
}

function historySentence({ history: { openCriticalOrHigh: open } }: Report): string | false {
  return (
    open > 0 &&
    `Apart from these, ${count(open, 'critical or high case')} from before the watching began ` +
      `${open > 1 ? 'were' : 'was'} still open.`
  );
}

function joinedSentence({ coverage: { since }, timezone }: Report): string | false {
  return !!since && `The watching began on ${fullMoment(since, timezone)}, and coverage counts from then.`;
}

function gapSentence({ coverage: { gaps } }: Report): string | false {
  const [longest] = gaps.toSorted((a, b) => lengthOf([b]) - lengthOf([a]));
  if (!longest) return false;
  const lasted = `${longest.isOngoing ? 'had lasted' : 'lasted'} ${lengthPhrase(lengthOf([longest]))}`;
  return (
    `The ${gaps.length > 1 ? 'longest ' : ''}gap in coverage ${lasted}` +
    `${longest.isOngoing ? ' by the end' : ''}: ${GAP_REASONS[longest.cause]}.`
  );
}

function unrecordedSentence({ coverage: { notRecorded, percentOfRecorded } }: Report): string | false {
  if (percentOfRecorded === null) return 'Nothing shows that anything was watched in this period.';
  return (
    notRecorded.length > 0 &&
    `Coverage is not recorded for ${lengthPhrase(lengthOf(notRecorded))} of the period, and that time does not count as covered.`
  );
}

function partlyWatchedSentence({ coverage }: Report): string | false {
  const sources = coverage.sources.filter((one) => one.partlyWatched).map(({ source }) => source);
  const targets = coverage.watched
    .filter((one) => one.partlyWatched)
    .map(({ name }) => inert(name ?? 'a target that is no longer watched', 100));
  const parts = [
    sources.length > 0 && sourcesPhrase(sources),
    targets.length > 0 && listSome([...new Set(targets)], TARGETS_NAMED),
  ].filter(Boolean);
  return parts.length > 0 && `Watched for only part of the period: ${parts.join('; ')}.`;
}
