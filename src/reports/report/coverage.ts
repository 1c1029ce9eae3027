import { HOUR } from '../../base/time.ts';
import type { FindingContext } from '../../findings/context.ts';
import { readCoverage } from '../../health/coverage/record.ts';
import { type GapPart, gapsOf, joined, lengthOf, outside, type Span } from '../../health/coverage/spans.ts';
import { isGap } from '../../health/coverage/state.ts';
import { coverageRecordedAt, delayPromisedIn } from '../../health/coverage/watch-table.ts';
import { allBaselines, type BaselineKey } from '../../polling/baseline/table.ts';
import { watchedBy } from '../../polling/watched.ts';
import { targetAt } from '../../targets/target.ts';
import type { VendorContext } from '../../vendor/context.ts';
import { SETTING_NAMES, SOURCE_NAMES } from '../../vendor/sources/registry.ts';
import type { Covered } from './organisations.ts';
import type { ReportCoverage, WatchedTarget } from './report.ts';

/** One watch over a period. Time outside the plan is neither recorded nor a gap. */
export interface WatchSum extends BaselineKey {
  /** The start of the period, or when its organisation joined. */
  from: number;
  recorded: Span[];
  gaps: (GapPart & { domain: string })[];
  wasOff: boolean;
}

/** The first checks of an organisation's sources come one after the other. */
const FIRST_CHECKS_TAKE = HOUR;

/** The time before an organisation joined is no part of its coverage. */
export function sumWatches(context: FindingContext, covered: Covered, period: Span): WatchSum[] {
  const watches = sumsOver(context, covered, period);
  const starts = watches.flatMap(({ recorded }) => recorded[0]?.from ?? []);
  const first = Math.min(...starts);
  if (covered.joinedAt <= period.from || starts.length === 0) return watches;
  const from = Math.max(...starts.filter((start) => start <= first + FIRST_CHECKS_TAKE));
  return sumsOver(context, covered, { from, to: period.to });
}

function sumsOver(context: FindingContext, { tenures }: Covered, period: Span): WatchSum[] {
  const domains = [...new Set(tenures.map(({ domain }) => domain))];
  return readCoverage(context, domains, period, ({ source, domain, target }, all): WatchSum[] => {
    const spans = tenures
      .filter((tenure) => tenure.domain === domain)
      .flatMap(({ since, until }) =>
        all
          .filter(({ from, to }) => to > since && from < (until ?? Infinity))
          .map((span) => ({
            ...span,
            from: Math.max(span.from, since),
            to: Math.min(span.to, until ?? Infinity),
          })),
      );
    if (spans.length === 0) return [];
    const recorded = union(spans.filter(({ state }) => state !== 'off'));
    const gaps = spans.flatMap(({ state, from, to }) =>
      isGap(state) ? { cause: state, source, domain, from, to } : [],
    );
    return [
      {
        source,
        domain,
        target,
        from: period.from,
        recorded,
        gaps,
        wasOff: spans.some(({ state }) => state === 'off'),
      },
    ];
  }).flat();
}

export function coverageIn(context: VendorContext, all: WatchSum[], period: Span): ReportCoverage {
  const watches = all.filter(({ recorded }) => recorded.length > 0);
  const since = watches.reduce((first, { from }) => Math.min(first, from), watches[0]?.from ?? period.from);
  const isOf = (name: string) => (watch: WatchSum) => watch.source === name;
  const recorded = recordedIn(watches);
  const bySource = new Map(SOURCE_NAMES.map((source) => [source, recordedIn(watches.filter(isOf(source)))]));
  const isBrieferThanSource = (watch: WatchSum) =>
    lengthOf(watch.recorded) < lengthOf(bySource.get(watch.source) ?? []);
  const domains = new Set(all.map(({ domain }) => domain));
  const isUnrecordedYet = (source: string) =>
    period.to >= (coverageRecordedAt(context.db) ?? 0) &&
    allBaselines(context.db).some(
      (one) => one.source === source && domains.has(one.domain) && one.leftAt === null,
    );
  return {
    since: since > period.from ? since : null,
    percent: percentOf(watches, period),
    percentOfRecorded: watches.length > 0 ? roundedDown(coveredMs(watches) / recordedMs(watches)) : null,
    notRecorded: outside(recorded, { from: since, to: period.to }),
    gaps: gapsOf(partsOf(watches), period.to).map(({ parts, ...gap }) => ({
      ...gap,
      domains: [...new Set(parts.map(({ domain }) => domain))].sort(),
    })),
    sources: SOURCE_NAMES.filter((source) => watches.some(isOf(source))).map((source) => {
      const own = watches.filter(isOf(source));
      return {
        source,
        promisedMs: delayPromisedIn(context.db, source, period),
        percent: percentOf(own, period),
        partlyWatched: lengthOf(recordedIn(own)) < lengthOf(recorded),
        recorded: recordedIn(own),
        blind: union(partsOf(own)),
      };
    }),
    watched: targetsOf(context, watches, period, isBrieferThanSource),
    outsidePlan: SOURCE_NAMES.filter((source) => all.filter(isOf(source)).some(({ wasOff }) => wasOff)),
    switchedOff:
      all.length > 0 ? SETTING_NAMES.filter((name) => !all.some(isOf(name)) && !isUnrecordedYet(name)) : [],
  };
}

/** The share of the whole period that was covered, the time before an organisation joined included. */
export function wholePercentOf(watches: WatchSum[], period: Span): number {
  return percentOf(
    watches.map((watch) => ({ ...watch, from: period.from })),
    period,
  );
}

/** Each watch counts from its `from`, so time before it began or after it ended is not covered. */
export function percentOf(watches: WatchSum[], period: Span): number {
  const owed = watches.flatMap(({ recorded, from }) => (recorded.length > 0 ? { from, to: period.to } : []));
  return owed.length > 0 ? roundedDown(coveredMs(watches) / lengthOf(owed)) : 0;
}

function recordedMs(watches: WatchSum[]): number {
  return lengthOf(watches.flatMap(({ recorded }) => recorded));
}

function coveredMs(watches: WatchSum[]): number {
  return recordedMs(watches) - lengthOf(partsOf(watches));
}

function partsOf(watches: WatchSum[]): WatchSum['gaps'] {
  return watches.flatMap(({ gaps }) => gaps);
}

function recordedIn(watches: WatchSum[]): Span[] {
  return union(watches.flatMap(({ recorded }) => recorded));
}

function union(spans: Span[]): Span[] {
  return joined(spans).map(({ from, to }) => ({ from, to }));
}

/** So that only a period with no gap shows 100. */
function roundedDown(share: number): number {
  return Math.floor(share * 10_000 + 1e-11) / 100;
}

function targetsOf(
  { settings }: VendorContext,
  watches: WatchSum[],
  period: Span,
  isBrief: (watch: WatchSum) => boolean,
): WatchedTarget[] {
  const byTarget = new Map<string, [WatchSum, ...WatchSum[]]>();
  for (const watch of watches) {
    const key = `${watch.domain} ${targetAt(watch.target).is === 'domain' ? '' : watch.target}`;
    byTarget.set(key, [watch, ...(byTarget.get(key) ?? [])]);
  }
  return [...byTarget]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, own]) => {
      const target = targetAt(own[0].target);
      const configured = own.flatMap((watch) => watchedBy(settings, watch) ?? []);
      return {
        type: target.is,
        name: target.is === 'domain' ? target.name : (configured[0]?.label ?? null),
        domain: own[0].domain,
        sources: SOURCE_NAMES.filter((source) => own.some((watch) => watch.source === source)),
        percent: percentOf(own, period),
        partlyWatched: own.some(isBrief),
      };
    });
}
