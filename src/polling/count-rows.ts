import { DAY } from '../base/time.ts';
import type { SourcePage, SourceRow } from '../vendor/sources/source.ts';
import type { PollingContext } from './context.ts';
import { weeksOf } from './page-result.ts';
import { trustOf } from './planner/trust.ts';
import { streamOf } from './tracker/list.ts';
import { listCounts, saveListCounts } from './tracker/list-table.ts';
import { methodOf } from './tracker/methods.ts';
import { addWeeks, UNDATED, type Weeks } from './tracker/row-counts.ts';
import type { Stream } from './tracker/stream.ts';
import { listAt } from './watched.ts';

/**
 * Whichever stream reads a row, the list's counts must rise with it, or they would take it for a change.
 * Where it may have been counted before, they stay as they are: too low only costs a read.
 */
export function countRows(
  context: PollingContext,
  stream: Stream,
  page: SourcePage,
  newRows: SourceRow[],
): void {
  if (stream.method === 'search' || stream.method === 'scan') return;
  const own = streamOf([stream], 'read');
  const unreadable = own?.checkedAt === null && own.progress.rereadsFrom === null ? page.unreadable : 0;
  if (newRows.length + unreadable === 0) return;
  // While a list is read again because its domains have changed, old rows come under new ids.
  const { reader } = listAt(context, stream);
  if (reader.checkedAt !== null && reader.role === 'background' && reader.waitingSince !== null) return;

  const counts = listCounts(context.db, stream);
  const added = addWeeks(weeksFor(context, stream, newRows), { [UNDATED]: unreadable });
  saveListCounts(context.db, stream, { ...counts, read: addWeeks(counts.read, added) });
}

// Last leaks may date a row by the day that it was indexed. Filed under that day, it would blind the
// recent count, which matters while that leads.
function weeksFor(context: PollingContext, stream: Stream, rows: SourceRow[]): Weeks {
  const now = context.clock.now();
  const weeks = weeksOf(rows, now);
  if (!methodOf(stream).isByArrival) return weeks;
  const slot = trustOf(context, stream.source);
  if (slot.get().hasOwnDates) return weeks;
  if (stream.method === 'window' && rows.some(({ date }) => date !== null && date < now - 3 * DAY)) {
    slot.update((trust) => ({ ...trust, hasOwnDates: true }));
    return weeks;
  }
  return listAt(context, stream).lead.method === 'window' ? weeks : { [UNDATED]: rows.length };
}
