import { hash } from 'node:crypto';
import { isMailWithin } from '../../targets/domain.ts';
import type { SourcePage, SourceRow } from '../../vendor/sources/source.ts';
import { MARKS_KEPT, type Reply } from '../tracker/reply.ts';
import type { Read } from '../tracker/requests.ts';
import { UNDATED, type Weeks, weekOf } from '../tracker/row-counts.ts';

function weeksOf(rows: SourceRow[], now: number): Weeks {
  const weeks: Weeks = {};
  for (const { date } of rows) weeks[weekOf(date, now)] = (weeks[weekOf(date, now)] ?? 0) + 1;
  return weeks;
}

/**
 * The raw rows behind new findings, those of the read's last pages included. A row that one domain had seen
 * has been counted, even if it is new to another.
 */
export function newRowsOf(
  { rows }: SourcePage,
  added: ReadonlySet<string>,
  { lastUnseen }: Read,
): SourceRow[] {
  const earlier = new Set(lastUnseen.map((mark) => mark.split(' ')[0]));
  return rows.filter((row) => {
    const ids = idsOf(row);
    const [first] = ids;
    if (!first) return false;
    return earlier.has(first) ? !lastUnseen.includes(markOf(row)) : ids.every((id) => added.has(id));
  });
}

function idsOf({ sightings, countedAs }: SourceRow): string[] {
  return countedAs ? [countedAs] : sightings.map(({ id }) => id);
}

function markOf(row: SourceRow): string {
  const [first] = row.sightings;
  const url = first && 'url' in first.details ? first.details.url : undefined;
  return `${idsOf(row)[0]} ${hash('sha256', url ?? '').slice(0, 8)}`;
}

export function replyOf(
  page: SourcePage,
  now: number,
  newRows: SourceRow[] = [],
  isOfThisRead = (_id: string) => false,
): Reply {
  const { rows, rawCount, fingerprint, unreadable, customers } = page;
  const served = weeksOf(rows, now);
  if (unreadable > 0) served[UNDATED] = (served[UNDATED] ?? 0) + unreadable;
  const lastKnown = rows.findLast((row) => idsOf(row).length > 0);
  // Only a staff address is sure to be in all of a domain's lists, and only another username in all of a host's.
  const sample = newRows
    .flatMap(({ sightings }) => sightings)
    .find(({ subject, domain, foundFor, alsoIn }) => (foundFor ? !alsoIn : isMailWithin(subject, domain)));
  return {
    rawCount,
    fingerprint,
    unreadable,
    customers: customers.length,
    atStaffHosts: 0,
    served,
    found: 0,
    filled: page.filled ?? [],
    lostField: null,
    unseen: newRows.length,
    unseenByWeek: weeksOf(newRows, now),
    oldestUnseen: newRows.reduce((oldest, { date }) => Math.min(oldest, date ?? now), now),
    lastUnseen: newRows.slice(-MARKS_KEPT).map(markOf),
    endsSeen: lastKnown !== undefined && lastKnown !== newRows.at(-1) && !idsOf(lastKnown).some(isOfThisRead),
    firstDate: rows[0]?.date ?? null,
    lastDate: rows.at(-1)?.date ?? null,
    sample: sample ? { id: sample.id, date: sample.occurredAt } : null,
    holds: (id) => rows.some(({ sightings }) => sightings.some((sighting) => sighting.id === id)),
  };
}
