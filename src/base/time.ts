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

/** False for a time that lies ahead, so that a clock that was wrong cannot prolong a wait. */
export function happenedWithin(time: number | null, length: number, now: number): boolean {
  return time !== null && time <= now && now - time < length;
}

export function isoOrNull(time: number | null): string | null {
  return time === null ? null : isoSeconds(time);
}
