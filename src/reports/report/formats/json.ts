import { inertJson } from '../../../base/text/inert-text.ts';
import { isoSeconds, MINUTE } from '../../../base/time.ts';
import { caseName } from '../../../cases/case.ts';
import type { Span } from '../../../health/coverage/spans.ts';
import { GAP_REASONS } from '../../../health/coverage/state.ts';
import type { Figures, Period, Report, ReportCase, ReportCoverage, ReportExposure } from '../report.ts';
import { DEFINITIONS, notCovered } from './definitions.ts';
import { hasPrevious, verdictOf } from './verdict.ts';

// What `report --format json` and webhooks carry. The fields are permanent.

/** The last field, which alone has no bound on its size. */
export const CASE_LIST = 'criticalAndHighCases';

export function publicReport(report: Report) {
  return { ...publicFigures(report), [CASE_LIST]: Array.from(report.criticalAndHigh.listed, publicCase) };
}

/** `publicReport` as JSON text, one case at a time. */
export function* renderJson(report: Report): Generator<string> {
  yield `${inertJson(publicFigures(report), 2).slice(0, -2)},\n  "${CASE_LIST}": [`;
  let separator = '';
  for (const one of report.criticalAndHigh.listed) {
    yield `${separator}\n    ${inertJson(publicCase(one))}`;
    separator = ',';
  }
  yield `${separator && '\n  '}]\n}\n`;
}

export function publicFigures(report: Report) {
  const { organisation, domains, timezone, previous, history, repeatedAccounts } = report;
  const { headline, sentences } = verdictOf(report);
  return {
    organisation: organisation?.key ?? null,
    name: organisation?.name ?? null,
    domains,
    timezone,
    period: periodData(report),
    verdict: [`${headline}.`, ...sentences].join(' '),
    ...figuresData(report),
    previous: {
      period: periodData(previous),
      ...figuresData(previous),
      coveragePercent: previous.coveragePercent,
      comparable: hasPrevious(report),
    },
    trend: report.trend.map(({ label, opened }) => ({ date: label, ...opened })),
    ...(report.exposure && exposureData(report.exposure)),
    history,
    ignored: report.ignored,
    repeatedAccounts: { total: repeatedAccounts.total, accounts: repeatedAccounts.listed },
    alerts: report.alerts,
    coverage: coverageData(report.coverage),
    notCovered: notCovered(report),
    organisations: report.organisations,
    definitions: Object.fromEntries(Object.entries(DEFINITIONS).map(([key, { text }]) => [key, text])),
    criticalAndHigh: report.criticalAndHigh.total,
  };
}

export function publicCase(one: ReportCase) {
  const { organisation, kind, title, severity, status, missedDeadline, events } = one;
  return {
    id: caseName(one.id),
    organisation,
    kind,
    title,
    severity,
    status,
    owner: events.at(-1)?.owner ?? null,
    openedAt: isoSeconds(one.openedAt),
    missedDeadline,
    events: events.map(({ at, actor, type, note, owner }) => ({
      at: isoSeconds(at),
      actor,
      type,
      ...(note !== null && { note }),
      ...(type === 'assigned' && { owner }),
    })),
  };
}

function spanData({ from, to }: Span) {
  return { from: isoSeconds(from), to: isoSeconds(to) };
}

function periodData({ period, reachesPastRetention }: { period: Period; reachesPastRetention: boolean }) {
  return { ...spanData(period), month: period.month, unfinished: period.isUnfinished, reachesPastRetention };
}

function figuresData({
  cases,
  bySeverity,
  byKind,
  minutesToAcknowledge,
  minutesToResolve,
  deadlines,
}: Figures) {
  return { cases, bySeverity, byKind, minutesToAcknowledge, minutesToResolve, deadlines };
}

function exposureData({ atStart, atEnd, moves, minutesToChange, now }: ReportExposure) {
  return {
    exposure: { atStart, atEnd, newlyExposed: moves.exposed, ended: moves.ended },
    minutesToChange,
    exposedNow: {
      total: now.total,
      bySeverity: now.bySeverity,
      accounts: now.listed.map(({ account, organisation, severity, sites, privateLogins, ...one }) => ({
        account,
        organisation,
        severity,
        sites,
        privateLogins,
        lastLeakedAt: isoSeconds(one.lastLeakedAt),
        unchanged: one.isUnchanged,
      })),
    },
  };
}

function coverageData(coverage: ReportCoverage) {
  const { percent, percentOfRecorded, watched, outsidePlan, switchedOff } = coverage;
  return {
    since: coverage.since ? isoSeconds(coverage.since) : null,
    percent,
    percentOfRecorded,
    notRecorded: coverage.notRecorded.map(spanData),
    gaps: coverage.gaps.map(({ cause, sources, domains, isOngoing, ...span }) => ({
      ...spanData(span),
      reason: GAP_REASONS[cause],
      cause,
      ongoing: isOngoing,
      sources,
      domains,
    })),
    sources: coverage.sources.map(({ source, promisedMs, percent, partlyWatched }) => ({
      source,
      promisedMinutes: promisedMs && promisedMs / MINUTE,
      percent,
      partlyWatched,
    })),
    watched,
    outsidePlan,
    switchedOff,
  };
}
