import type { People, PeopleNotes, Person } from '../person.ts';
import { ROLE_NAMES } from './columns.ts';
import { createDateSettler } from './dates.ts';
import { type Entry, readEntry } from './entry.ts';
import { PeopleMistake } from './mistake.ts';
import { type Cell, findHeader, forEachRow } from './rows.ts';
import { createWarnings } from './warnings.ts';

/** Active Directory's word for a password that was never set. */
const NEVER = '0';

/** Whatever would take a guess is left out, with a warning. Throws a PeopleMistake if nothing else is left. */
export function parsePeople(text: string, now: number): { people: People; notes: PeopleNotes } {
  const header = findHeader(text);
  const warnings = createWarnings();
  const entries: Entry[] = [];
  forEachRow(text, header, (row) => {
    const entry = readEntry(row, warnings, now);
    if (entry) entries.push(entry);
  });

  const settle = createDateSettler(
    entries.flatMap(({ dates }) => dates.map((cell) => cell.text)),
    now,
  );
  const changedAt = (cell: Cell) => (cell.text === NEVER ? null : warnings.accept(cell, settle(cell.text)));

  const people = new Map<string, Person>();
  for (const { addresses, dates, ...said } of entries) {
    const own = new Set(addresses);
    const person: Person = { ...said, passwordChangedAt: earliest(dates.map(changedAt)) };
    if (own.size > 1) person.address = addresses[0];
    for (const address of own) people.set(address, merge(people.get(address), person));
  }

  if (people.size === 0) {
    const first = warnings.first();
    if (first) throw new PeopleMistake(first.line, `no row could be read: ${first.cause}`);
    warnings.add('row', header.line, 'nobody is listed below the header');
  }
  const columns = header.columns
    .filter((column) => column.header !== '')
    .map(({ header, role }) => ({ header, meaning: role ? ROLE_NAMES[role] : null }));
  return { people, notes: { columns, ...warnings.notes() } };
}

/** Where two rows disagree, the reading that keeps a finding higher wins. */
function merge(earlier: Person | undefined, person: Person): Person {
  if (!earlier) return person;
  return {
    hasLeft: earlier.hasLeft && person.hasLeft,
    privileged: earlier.privileged || person.privileged,
    passwordChangedAt: earliest([earlier.passwordChangedAt, person.passwordChangedAt]),
    doubt: 'shared',
  };
}

function earliest(times: (number | null)[]): number | null {
  return times.length > 0 && times.every((time) => time !== null) ? Math.min(...times) : null;
}
