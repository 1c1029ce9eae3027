export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Times are epoch milliseconds everywhere, until they are shown or sent. */
export interface Clock {
  now(): number;
  /** Rejects when `signal` aborts. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

/** `2027-01-05T09:14:03Z` */
export function isoSeconds(time: number): string {
  return `${new Date(time).toISOString().slice(0, -5)}Z`;
}

/** `2027-01-05` */
export function utcDay(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

/** A rounded length of time, such as `40s`, `5.5m` or `3d`. */
export function formatDuration(ms: number): string {
  const units = [
    ['d', DAY, 2 * DAY],
    ['h', HOUR, HOUR],
    ['m', MINUTE, MINUTE],
    ['s', SECOND, SECOND],
  ] as const;
  const [unit, size] = units.find(([, , from]) => ms >= from) ?? ['ms', 1];
  const amount = ms / size;
  return `${amount < 10 ? Number(amount.toFixed(1)) : Math.round(amount)}${unit}`;
}

export function isoOrNull(time: number | null): string | null {
  return time === null ? null : isoSeconds(time);
}

// The system clock can jump, and a clock that ran ahead leaves stored times in the future. Nothing may wait for those
// to come, so whatever waits on a stored time asks one of the functions below.

/** The time since something happened. What seems to lie ahead counts as long ago. */
export function elapsed(since: number, now: number): number {
  return isAhead(since, now) ? Infinity : now - since;
}

export function happenedWithin(time: number | null, length: number, now: number): boolean {
  return time !== null && elapsed(time, now) < length;
}

/** As `happenedWithin`, for a limit or a reminder that a small step back of the clock must not reset. */
export function isNear(time: number, length: number, now: number): boolean {
  return Math.abs(now - time) < length;
}

export function waitLeft(beganAt: number, waitMs: number, now: number): number {
  return Math.max(0, waitMs - elapsed(beganAt, now));
}

/** What is left of a wait whose end was stored. An end that is further off than `longestWait` has come. */
export function timeUntil(dueAt: number, longestWait: number, now: number): number {
  return waitLeft(dueAt - longestWait, longestWait, now);
}

/** Whether a stored time was written by a clock that ran ahead by more than `tolerance`. */
export function isAhead(time: number, now: number, tolerance = 0): boolean {
  return time > now + tolerance;
}

/** A stored time, for showing or counting from. */
export function notAhead(time: number, now: number): number {
  return Math.min(time, now);
}

/** The SQL for `timeUntil(…) === 0`. It needs the value `:now`, and can use an index on the column. */
export function isDueSql(column: string, longestWait: number): string {
  return `(${column} <= :now OR ${column} > :now + ${longestWait})`;
}

/** The SQL for `isNear`. It needs the value `:now`. */
export function isNearSql(column: string, length: number): string {
  return `(${column} > :now - ${length} AND ${column} < :now + ${length})`;
}
