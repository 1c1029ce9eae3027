import { DAY, utcDay } from './time.ts';

// Days are written `2027-01-05` and months `2027-01`, so that they sort as text.

const formats = new Map<string, Intl.DateTimeFormat>();

/** `2027-01-05` and `08:00` on the clocks of a time zone. */
export function wallClock(time: number, timeZone: string): { day: string; clock: string } {
  const parts = formatIn(timeZone).formatToParts(time);
  const { year, month, day, hour, minute } = Object.fromEntries(
    parts.map(({ type, value }) => [type, value]),
  );
  return { day: `${year}-${month}-${day}`, clock: `${hour}:${minute}` };
}

// Kept, since each formatter holds native memory that the collector is slow to notice.
function formatIn(timeZone: string): Intl.DateTimeFormat {
  const twoDigits = { month: '2-digit', day: '2-digit', hour: '2-digit', minute: '2-digit' } as const;
  const format =
    formats.get(timeZone) ??
    new Intl.DateTimeFormat('en-US', { timeZone, year: 'numeric', hourCycle: 'h23', ...twoDigits });
  formats.set(timeZone, format);
  return format;
}

export function localTimezone(): string {
  // With a TZ that it does not know, the runtime keeps UTC and reports no zone or Etc/Unknown.
  return timezoneNamed(new Intl.DateTimeFormat().resolvedOptions().timeZone ?? '') ?? 'UTC';
}

/** The IANA name as the runtime spells it; null if it is none. */
export function timezoneNamed(timeZone: string): string | null {
  // Runtimes differ on offsets, and take abbreviations in surprising ways: BST is Bangladesh.
  if (!/^(utc|gmt|[a-z]+\/.+)$/i.test(timeZone)) return null;
  try {
    return new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
  } catch {
    return null;
  }
}

export function monthAt(time: number, timeZone: string): string {
  return wallClock(time, timeZone).day.slice(0, 7);
}

export function addDays(day: string, days: number): string {
  return utcDay(Date.parse(day) + days * DAY);
}

export function addMonths(month: string, months: number): string {
  const first = new Date(`${month}-01`);
  return utcDay(first.setUTCMonth(first.getUTCMonth() + months)).slice(0, 7);
}
