import { utcDay } from '../../base/time.ts';
import type { Database } from '../../db/database.ts';
import type { Sighting } from '../../findings/finding.ts';
import { hasSeen, type Particulars, particularsBeside } from '../../findings/seen-set.ts';
import type { SourcePage } from '../../vendor/sources/source.ts';
import type { PollingContext } from '../context.ts';
import type { ListState } from '../tracker/list.ts';
import type { LostField } from '../tracker/reply.ts';
import type { Read } from '../tracker/requests.ts';
import { FEWEST_ROWS_MISSED } from '../tracker/suspects.ts';
import { missingFields } from '../vendor-facts.ts';

/** The identifying fields that a row can do without, and what each is to a finding. */
const OPTIONAL_FIELDS = Object.entries<(one: Particulars) => unknown>({
  url: ({ site }) => site,
  log_date: ({ occurredAt }) => occurredAt && utcDay(occurredAt),
  log_id: ({ logId }) => logId,
  database_name: ({ breach }) => breach,
});

/** Without a field that identity rests on, known rows would pass for new ones, or could not be read. */
export function lostFieldOf(
  context: PollingContext,
  list: ListState,
  read: Read,
  page: SourcePage,
): LostField | null {
  const missing = missingFieldOf(context, list, page);
  if (missing) return { name: missing, is: 'missing' };
  const blank = blankFieldOf(context, list, read, page);
  return blank ? { name: blank, is: 'blank' } : null;
}

function missingFieldOf(
  context: PollingContext,
  { source }: ListState,
  page: SourcePage,
): string | undefined {
  const missing = missingFields(context, source, page);
  if (missing.length === 0) return undefined;
  // A row that cannot be read for lack of several fields is junk, and no sign of a change in the API.
  const isAffected = (page.unreadable > 0 && missing.length === 1) || unseenOf(context.db, page).length > 0;
  return isAffected ? missing[0] : undefined;
}

/** Real rows have blank fields too, so one counts as lost only where it is blank in rows that are known. */
function blankFieldOf(
  { db }: PollingContext,
  list: ListState,
  read: Read,
  page: SourcePage,
): string | undefined {
  const filled = [...(page.filled ?? []), ...(read.filled ?? [])];
  const blank = (page.fields ?? []).filter((name) => !filled.includes(name));
  const enough = Math.min(FEWEST_ROWS_MISSED, list.rows - list.unreadable);
  if (blank.length === 0 || enough <= 0 || page.rawCount < enough) return undefined;
  // A host's rows are chosen by their URL, so each has one.
  if (list.target.is === 'host' && blank.includes('url')) return 'url';
  if (page.rows.length === 0) return read.filter.by === 'date' && !read.filter.range ? blank[0] : undefined;

  const unseen = unseenOf(db, page);
  const lost = unseen.flatMap((sighting) => lostFrom(db, sighting, blank, read.startedAt) ?? []);
  // A page that is mostly news is not held back for the few rows that would alert again.
  return lost.length >= enough && lost.length > unseen.length / 2 ? lost[0] : undefined;
}

/** A blank field that a stored finding has a value in, if the sighting is that finding in all else. */
function lostFrom(
  db: Database,
  sighting: Sighting,
  blank: string[],
  storedBefore: number,
): string | undefined {
  const own: Particulars = { ...sighting.details, occurredAt: sighting.occurredAt };
  for (const stored of particularsBeside(db, sighting, storedBefore)) {
    const differing = OPTIONAL_FIELDS.filter(([, of]) => (of(stored) || null) !== (of(own) || null));
    if (differing.length > 0 && differing.every(([name]) => blank.includes(name))) return differing[0]?.[0];
  }
  return undefined;
}

function unseenOf(db: Database, { rows }: SourcePage): Sighting[] {
  return rows.flatMap(({ sightings }) => sightings).filter(({ id }) => !hasSeen(db, id));
}
