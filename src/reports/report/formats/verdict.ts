import type { Tone } from '../../../alerts/cards/model.ts';
import { inert } from '../../../base/text/inert-text.ts';
import { count, listSome, number } from '../../../base/text/wording.ts';
import { lengthOf } from '../../../health/coverage/spans.ts';
import { GAP_REASONS } from '../../../health/coverage/state.ts';
import { sourcesPhrase } from '../../../health/coverage/wording.ts';
import type { CaseCounts, Report } from '../report.ts';
import { lengthPhrase, minutesPhrase, periodName } from './phrases.ts';

const TARGETS_NAMED = 5;

export interface Verdict {
  tone: Tone;
  headline: string;
  sentences: string[];
}

export function verdictOf(report: Report): Verdict {
  const sentences = [
    casesSentence(report),
    answerSentence(report),
    deadlineSentence(report),
    historySentence(report),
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

/** A period of which nothing is known is no zero to compare with. */
export function hasPrevious({ previous }: Report): boolean {
  return previous.coveragePercent !== null || hasCases(previous);
}

function toneOf(report: Report): Tone {
  const { bySeverity, coverage, deadlines, alerts, reachesPastRetention } = report;
  if (bySeverity.critical.open > 0) return 'critical';
  if (bySeverity.high.open > 0) return 'high';
  const isFlawed =
    coverage.percent < 100 || deadlines.missed + alerts.undelivered > 0 || reachesPastRetention;
  return isFlawed ? 'medium' : 'good';
}

function casesHeadline(report: Report): string {
  const { cases, bySeverity, coverage, reachesPastRetention } = report;
  const urgent = bySeverity.critical.open + bySeverity.high.open;
  if (urgent > 0) return `${count(urgent, 'critical or high case')} still open`;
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

function casesSentence(report: Report): string | false {
  const { cases, previous, timezone } = report;
  const before = previous.period.month ? periodName(previous.period, timezone) : 'the period before';
  const against = hasPrevious(report) ? `, against ${number(previous.cases.opened)} in ${before}` : '';
  if (!hasCases(report)) return previous.cases.opened > 0 && `No case was opened${against}.`;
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
