import { DAY, MINUTE } from '../../base/time.ts';
import { type Change, type GapCause, isLate, type WatchState } from './state.ts';

/** A worker that runs brings the record up to date at least this often. */
export const LONGEST_BETWEEN_RECORDS = 5 * MINUTE;
/** While checks are known to be slow, as from a daily cron job, a wait up to this long is not put down to a missing worker. */
const LONGEST_SLOW_WAIT = 2 * DAY;

/** What the database holds of one watch. */
export interface WatchRecord {
  /** The last change on record. */
  last: Change | null;
  promisedMs: number;
  checkedAt: number | null;
  /** Checks that came late since the record was last brought up to date, oldest first. */
  lateChecks: { dueAt: number; at: number }[];
}

/** What a running worker sees of one watch. */
export interface Observation {
  /** Its state if no check is overdue; null while it is too early to say. */
  state: WatchState | null;
  /** What keeps it from being checked, if that is known. */
  obstacle: GapCause | null;
}

/**
 * How a watch has changed since `recordedAt`. A gap begins when a check is due and ends when one comes.
 * @param seen absent when only reading the record: the result is then what the next worker will store
 */
export function changesSince(
  record: WatchRecord,
  recordedAt: number,
  now: number,
  seen?: Observation,
): Change[] {
  const { promisedMs } = record;
  const changes: Change[] = [];
  let { last } = record;
  function change(at: number, state: WatchState): void {
    if (state === (last?.state ?? 'ended')) return;
    last = { at: Math.min(Math.max(at, last?.at ?? at), now), state };
    changes.push(last);
  }

  const dueAt = (record.checkedAt ?? recordedAt) + promisedMs;
  const isOverdue = dueAt < now;
  if (last && last.state !== 'ended' && last.state !== 'off') {
    const onceChecked = isLate(last.state) ? 'watched' : last.state;
    for (const late of [...record.lateChecks, ...(isOverdue ? [{ dueAt, at: null }] : [])]) {
      const awayMs = (late.at ?? now) - recordedAt;
      // What is on record stays, even if `warnAfter` has since been shortened.
      const lateFrom = Math.max(late.dueAt, recordedAt);
      if (awayMs > longestAway(last.state, promisedMs, seen)) change(lateFrom, 'no-worker');
      else if (last.state === 'watched') change(lateFrom, seen?.obstacle ?? 'late');
      if (late.at !== null) change(late.at, onceChecked);
    }
  }

  const state = seen && stateNow(seen, isOverdue);
  if (state) change(now, state);
  return changes;
}

/** How long the worker may be away without being the reason why a check is late. */
function longestAway(state: WatchState, promisedMs: number, seen?: Observation): number {
  if (state === 'slow') return Math.max(promisedMs, LONGEST_SLOW_WAIT);
  const isUnexplained = state === 'watched' && !seen?.obstacle;
  return isUnexplained ? Math.min(promisedMs, 3 * LONGEST_BETWEEN_RECORDS) : promisedMs;
}

/** Null where there is nothing to add to what is on record. */
function stateNow({ state, obstacle }: Observation, isOverdue: boolean): WatchState | null {
  if (!isOverdue || state === 'off' || state === 'ended') return state;
  return obstacle ?? (state === 'watched' ? null : state);
}
