import type { Channel } from '../../alerts/channels/channel.ts';
import { addMessage } from '../../alerts/outbox/messages.ts';
import { addMonths, monthAt } from '../../base/calendar.ts';
import { HOUR, isAhead } from '../../base/time.ts';
import type { Database } from '../../db/database.ts';
import type { PollingContext } from '../../polling/context.ts';
import type { ReportCase } from './report.ts';

/** A clock that jumps years ahead must not send a report for each month between. */
const MOST_MONTHS_BEHIND = 24;
/** So that the message stays a size that mail servers and receivers take. */
const CASES_LISTED = 500;
/** Every channel's report is due at once, and no poll or alert should wait for them all. */
const PAUSE_MS = 10;

/** A channel's first report is for the month in which it began to take them. Call it inside `write`. */
export function beginReports({ db, channels, clock }: PollingContext): void {
  const now = clock.now();
  for (const { name, routing } of channels) {
    if (!routing.report) {
      forgetReportedMonths(db, name);
      continue;
    }
    const lastMonth = addMonths(monthAt(now, routing.report.timezone), -1);
    const [first] = reportedMonths(db, name).keys();
    if (first === undefined || first > lastMonth) addReportedMonth(db, name, lastMonth, now);
  }
}

/** Queues a report for each month that has ended and that a channel has not had, oldest first. */
export async function queueDueReports(context: PollingContext): Promise<void> {
  const { db, clock, signal } = context;
  for (const channel of context.channels) {
    const { name, routing } = channel;
    while (routing.report && dueMonth(context, channel) && !signal.aborted) {
      const { reportAtOnce } = await import('./compose.ts');
      db.write(() => {
        // Asked again under the write lock, since another process may have been quicker.
        const month = dueMonth(context, channel);
        if (!month) return;
        const whole = reportAtOnce(context, routing, { month, ...routing.report });
        const { total, listed } = whole.criticalAndHigh;
        const report = { ...whole, criticalAndHigh: { total, listed: firstOf(listed) } };
        addMessage(context, name, { type: 'report', report });
        addReportedMonth(db, name, month, clock.now());
      });
      await clock.sleep(PAUSE_MS);
    }
  }
}

function dueMonth({ db, clock }: PollingContext, { name, routing }: Channel): string | null {
  const now = clock.now();
  const reported = reportedMonths(db, name);
  const [first] = reported.keys();
  if (!routing.report || first === undefined) return null;
  const thisMonth = monthAt(now, routing.report.timezone);
  const earliest = addMonths(thisMonth, -MOST_MONTHS_BEHIND);
  for (
    let month = first < earliest ? earliest : addMonths(first, 1);
    month < thisMonth;
    month = addMonths(month, 1)
  ) {
    // A report that was made too early does not stand for the real one.
    if (isAhead(reported.get(month) ?? Infinity, now, HOUR)) return month;
  }
  return null;
}

function firstOf(cases: Iterable<ReportCase>): ReportCase[] {
  const first: ReportCase[] = [];
  for (const one of cases) if (first.push(one) === CASES_LISTED) break;
  return first;
}

// The months that each channel needs no further report for, with when that was settled.

/** Oldest first. */
function reportedMonths(db: Database, channel: string): Map<string, number> {
  return new Map(
    db
      .sql<[string, number]>('SELECT month, at FROM reported_months WHERE channel = ? ORDER BY month')
      .raw()
      .all(channel),
  );
}

function addReportedMonth(db: Database, channel: string, month: string, now: number): void {
  db.sql('REPLACE INTO reported_months VALUES (?, ?, ?)').run(channel, month, now);
}

function forgetReportedMonths(db: Database, channel: string): void {
  db.sql('DELETE FROM reported_months WHERE channel = ?').run(channel);
}
