import { asciiHost } from '../../core/domain.ts';
import { fold } from '../../core/identity.ts';
import type { People, Person } from '../../core/people.ts';
import { DAY } from '../../core/time.ts';
import { isBlank, meaningOf, roleOf } from './columns.ts';
import { type DateCell, orderOf, parseDate } from './dates.ts';
import { PeopleMistake, quoteCell } from './mistake.ts';
import { forEachRow, type Row } from './table.ts';

const ADDRESS = /^[^\s@,;<>"]+@[^\s@,;<>"]+$/;

const EXPECTED = {
  status: 'is not a known status: use active, left, disabled or suspended',
  left: 'does not say whether the person has left: use yes or no',
  privileged: 'does not say whether the account is privileged: use yes or no',
};

interface Entry extends Omit<Person, 'passwordChangedAt'> {
  addresses: string[];
  dates: DateCell[];
}

/** Throws a PeopleMistake for the first thing that it would otherwise have to guess. */
export function parsePeople(bytes: Buffer, now: number): People {
  const entries: Entry[] = [];
  forEachRow(bytes, (row) => {
    if (!isAboutNobody(row)) entries.push(readEntry(row));
  });

  const order = orderOf(entries.flatMap(({ dates }) => dates));
  const changedAt = (cell: DateCell) => {
    const time = parseDate(cell, order);
    // A future date would lower every finding until then. The extra day is for time zones.
    if (time === null || time <= now + DAY) return time;
    throw new PeopleMistake(
      cell.line,
      `${quoteCell(cell.text)} is in the future, so it is no password change`,
    );
  };

  const people = new Map<string, Person>();
  for (const { addresses, dates, hasLeft, privileged } of entries) {
    const person = { hasLeft, privileged, passwordChangedAt: earliest(dates.map(changedAt)) };
    for (const address of addresses) people.set(address, merge(people.get(address), person));
  }
  return people;
}

/** An account with no mailbox, a repeated header, or a note or total on a line of its own. */
function isAboutNobody({ email, status, left, privileged, passwordChanged }: Row): boolean {
  if (email.some((cell) => cell.includes('@'))) return false;
  return (
    email.every((cell) => isBlank(cell) || roleOf(cell) === 'email') ||
    [...status, ...left, ...privileged, ...passwordChanged].every(isBlank)
  );
}

function readEntry(row: Row): Entry {
  const { line } = row;
  const says = (role: keyof typeof EXPECTED) =>
    filled(row[role])
      .map((cell) => {
        const meaning = meaningOf(role, cell);
        if (meaning === undefined) throw new PeopleMistake(line, `${quoteCell(cell)} ${EXPECTED[role]}`);
        return meaning;
      })
      .includes(true);
  return {
    addresses: filled(row.email).flatMap((cell) => spellings(cell, line)),
    hasLeft: [says('status'), says('left')].includes(true),
    privileged: says('privileged'),
    dates: filled(row.passwordChanged).map((text) => ({ text, line })),
  };
}

function filled(cells: string[]): string[] {
  return cells.filter((cell) => !isBlank(cell));
}

/** As written, and with the domain in punycode where that differs. */
function spellings(cell: string, line: number): string[] {
  const address = fold(cell.replace(/\p{Cf}/gu, '')).replace(/^mailto:|^[^<@]*<|>$/g, '');
  if (address.includes('\uFFFD'))
    throw new PeopleMistake(line, 'the address is not UTF-8: save the file as CSV UTF-8');
  if (!ADDRESS.test(address)) throw new PeopleMistake(line, 'the email cell must hold one address');
  const ascii = address.replace(/(?<=@).*/, asciiHost);
  return ascii === address ? [address] : [address, ascii];
}

/** Where two rows disagree, the reading that keeps a finding higher wins. */
function merge(earlier: Person | undefined, person: Person): Person {
  if (!earlier) return person;
  return {
    hasLeft: earlier.hasLeft && person.hasLeft,
    privileged: earlier.privileged || person.privileged,
    passwordChangedAt: earliest([earlier.passwordChangedAt, person.passwordChangedAt]),
  };
}

function earliest(times: (number | null)[]): number | null {
  return times.length > 0 && times.every((time) => time !== null) ? Math.min(...times) : null;
}
