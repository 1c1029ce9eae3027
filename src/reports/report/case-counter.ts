import type { CaseContext } from '../../cases/context.ts';
import { caseReaches, firstFindingAt, type LoggedCase, loggedCases, loggedEvents } from '../../cases/log.ts';
import { scopedNote } from '../../cases/scoped-note.ts';
import { titleOf } from '../../cases/summary.ts';
import type { FindingContext } from '../../findings/context.ts';
import { severityRank } from '../../findings/finding.ts';
import type { Reader } from '../../targets/actor.ts';

import { type CaseTimeline, isWithin, timelineOf } from './case-timeline.ts';
import type { Covered } from './organisations.ts';
import { type Repeat, repeatsWithin } from './repeats.ts';
import type { CaseCounts, Period, Report, ReportCase } from './report.ts';
import { countIn, createTally, createTrend, isOpenAtEnd, noCases } from './tally.ts';

const ACCOUNTS_LISTED = 100;

/** Enough of a case to sort it by. The rest is read only when it is listed. */
interface CaseRef extends Omit<ReportCase, 'organisation' | 'domain' | 'title' | 'events'> {
  covered: Covered;
}

/** Counts a report's cases, an organisation at a time. */
export function createCaseCounter(
  context: CaseContext,
  reader: Reader,
  { period, before, timezone }: { period: Period; before: Period; timezone: string },
) {
  const [tally, tallyBefore] = [createTally(period), createTally(before)];
  const trend = createTrend(period, timezone);
  const history = { ...noCases(), openCriticalOrHigh: 0 };
  const repeated = { total: 0, worst: [] as Repeat[] };
  const urgent: CaseRef[] = [];
  let ignored = 0;

  function addNew(one: LoggedCase, timeline: CaseTimeline, covered: Covered): void {
    const { id, kind } = one;
    const { severity, status, openedAt, closedAt, missed } = timeline;
    tally.add(kind, timeline);
    if (isWithin(openedAt, period)) trend.add(timeline);
    if (isCriticalOrHigh(timeline) && (isOpenAtEnd(timeline, period) || isWithin(closedAt, period)))
      urgent.push({
        id,
        kind,
        covered,
        severity,
        status,
        openedAt,
        missedDeadline: missed.length > 0,
      });
    const earlier = timelineOf(one, before.to);
    if (earlier) tallyBefore.add(kind, earlier);
  }

  return {
    /** Answers the organisation's own counts. */
    add(covered: Covered): CaseCounts {
      const counts = noCases();
      const grown: number[] = [];
      for (const one of casesOf(context, covered, period.to)) {
        const timeline = timelineOf(one, period.to);
        if (!timeline) ignored += Number(isWithin(one.entries[0]?.at ?? null, period));
        else if (one.history) {
          countIn(history, timeline, period);
          history.openCriticalOrHigh += Number(isOpenAtEnd(timeline, period) && isCriticalOrHigh(timeline));
        } else {
          countIn(counts, timeline, period);
          addNew(one, timeline, covered);
          if (one.entries.some(({ at }) => at >= period.from)) grown.push(one.id);
        }
      }
      const repeats = repeatsWithin(context.db, covered.key, covered.part, grown, period);
      repeated.total += repeats.length;
      repeated.worst = [...repeated.worst, ...repeats]
        .sort((a, b) => b.cases - a.cases || a.last - b.last)
        .slice(0, ACCOUNTS_LISTED);
      return counts;
    },

    before: tallyBefore.figures,

    sums() {
      urgent.sort((a, b) => severityRank(b.severity) - severityRank(a.severity) || a.id - b.id);
      const listed = {
        *[Symbol.iterator]() {
          for (const one of urgent) yield describe(context, reader, one, period.to);
        },
      };
      return {
        ...tally.figures(),
        trend: trend.bars,
        criticalAndHigh: { total: urgent.length, listed },
        repeatedAccounts: {
          total: repeated.total,
          listed: repeated.worst.map(({ last, ...account }) => account),
        },
        history,
        ignored,
      } satisfies Partial<Report>;
    },
  };
}

function* casesOf({ db }: FindingContext, { key, part }: Covered, until: number): Generator<LoggedCase> {
  for (const one of loggedCases(db, key, until)) if (!part || caseReaches(db, one.id, part, until)) yield one;
}

function describe(context: CaseContext, reader: Reader, one: CaseRef, until: number): ReportCase {
  const { id, kind, severity, status, openedAt, missedDeadline, covered } = one;
  const first = firstFindingAt(context.db, id, covered.part);
  const title = first ? titleOf(first) : null;
  const events = loggedEvents(context.db, covered.key, id, until).map(({ seq, ...event }) => ({
    ...event,
    note: scopedNote(context, reader, { ...event, caseId: id, seq }),
  }));
  return {
    id,
    organisation: covered.key,
    domain: first?.domain ?? '',
    kind,
    title,
    severity,
    status,
    openedAt,
    missedDeadline,
    events,
  };
}

function isCriticalOrHigh({ severity }: CaseTimeline): boolean {
  return severityRank(severity) >= severityRank('high');
}
