import type { Uses } from '../../app/context.ts';
import { baselineId } from '../../polling/watched.ts';
import { changesSince, type Observation, type Trail } from './changes.ts';
import { type Span, type StateSpan, spansOf } from './spans.ts';
import type { Watch } from './table.ts';

const ENDED: Observation = { state: 'ended', obstacle: null };

export type ObservedWatch = Omit<Watch, 'id'> & Observation;

/**
 * Brings the record up to date, and answers whether it has begun for every watch.
 * @param observe a watch that it leaves out is no longer in the config
 */
export function recordCoverage(
  { store, settings, clock }: Uses<'store' | 'settings' | 'clock'>,
  observe: () => ObservedWatch[],
): boolean {
  const { coverage } = store;
  return store.write(() => {
    const now = clock.now();
    const observed = new Map(observe().map((watch) => [baselineId(watch), watch]));
    // Read before a new promise is stored, so that the time up to now is settled under the one that held.
    const trails = coverage.trails(null, now);
    for (const [source, { warnAfterMs }] of Object.entries(settings.sources))
      coverage.promise(source, warnAfterMs, now);

    const known = new Set(trails.map(baselineId));
    const added = [...observed].filter(([id]) => !known.has(id));
    for (const [, watch] of added) coverage.addWatch(watch);
    if (added.length > 0) trails.push(...coverage.trails(null, now).slice(trails.length));

    const recordedAt = coverage.recordedAt() ?? now;
    let hasBegun = true;
    for (const trail of trails) {
      const seen = observed.get(baselineId(trail)) ?? ENDED;
      const changes = changesSince(trail, recordedAt, now, seen);
      coverage.addChanges(trail.id, changes);
      hasBegun &&= seen === ENDED || trail.last !== null || changes.length > 0;
    }
    coverage.markRecorded(now);
    return hasBegun;
  });
}

/** Takes a domain's name out of the record. Call it inside `write`, while its streams are still stored. */
export function forgetWatches({ store: { coverage }, clock }: Uses<'store' | 'clock'>, domain: string): void {
  const now = clock.now();
  for (const trail of coverage.trails([domain], now))
    coverage.addChanges(trail.id, changesSince(trail, coverage.recordedAt() ?? now, now, ENDED));
  coverage.forget(domain);
}

/**
 * Sums up each watch that has a state within a period, with the changes that no worker has stored yet.
 * @param domains null for all
 */
export function readCoverage<Sum>(
  { store, clock }: Uses<'store' | 'clock'>,
  domains: string[] | null,
  period: Span,
  sumUp: (watch: Watch & Trail, spans: StateSpan[]) => Sum,
): Sum[] {
  const { coverage } = store;
  return store.read(() => {
    const now = clock.now();
    const recordedAt = coverage.recordedAt() ?? now;
    return coverage.trails(domains, now).flatMap((trail) => {
      const { last } = trail;
      const stored = last && last.at <= period.from ? [last] : coverage.changes(trail.id, period);
      const spans = spansOf([...stored, ...changesSince(trail, recordedAt, now)], period);
      return spans.length > 0 ? [sumUp(trail, spans)] : [];
    });
  });
}
