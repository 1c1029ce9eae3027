import type { Person } from '../person.ts';
import { isDisabled, meaningOf, type Role, roleOf } from './columns.ts';
import { readDate } from './dates.ts';
import { spellingsOf, spellingsOfEach } from './emails.ts';
import { type UnclearValue, unclear } from './mistake.ts';
import type { Cell, Row } from './rows.ts';
import type { Warnings } from './warnings.ts';

const ADDRESS_ROLES: Role[] = ['email', 'login', 'aliases'];

/** What one row says. Its dates wait for the rest of the file, which shows their order. */
export interface Entry extends Omit<Person, 'passwordChangedAt'> {
  addresses: string[];
  dates: Cell[];
}

/** Null for a row that is about nobody. */
export function readEntry({ line, cells, doubt }: Row, warnings: Warnings, now: number): Entry | null {
  if (doubt) warnings.add('row', line, `${doubt}, so only the row's addresses are read`);
  if (isAboutNobody(cells)) return null;

  // A row in doubt still counts, so that it keeps another row with the same address from lowering a finding.
  const trusted = doubt ? [] : cells;
  const says = (role: Role, read: (text: string) => boolean | UnclearValue) =>
    having(trusted, role).map((cell) => warnings.accept(cell, read(cell.text)));
  const addresses = addressesIn(cells, warnings);
  const signsOfLeaving = [
    ...says('status', (text) => meaningOf('status', text)),
    ...says('left', (text) => meaningOf('left', text)),
    ...says('accountFlags', isDisabled),
    ...says('deleted', (text) => isDeletion(text, now)),
  ];
  return {
    addresses,
    hasLeft: signsOfLeaving.includes(true),
    ...((doubt || signsOfLeaving.includes(null)) && { doubt: 'unclear' }),
    privileged: says('privileged', (text) => meaningOf('privileged', text)).includes(true),
    dates: having(trusted, 'passwordChanged'),
  };
}

function having(cells: Cell[], ...roles: Role[]): Cell[] {
  return cells.filter(({ column }) => roles.includes(column.role));
}

/** An account with no mailbox, a repeated header, or a note or total on a line of its own. */
function isAboutNobody(cells: Cell[]): boolean {
  const names = having(cells, ...ADDRESS_ROLES);
  if (names.some(hasAt)) return false;
  const isHeader = ({ text }: Cell) => ADDRESS_ROLES.some((role) => role === roleOf(text));
  return names.length === cells.length || having(cells, 'email').every(isHeader);
}

function hasAt({ text }: Cell): boolean {
  return text.includes('@');
}

/** The main address comes first, whatever the order of the columns. */
function addressesIn(cells: Cell[], warnings: Warnings): string[] {
  return ADDRESS_ROLES.flatMap((role) => having(cells, role)).flatMap((cell) => {
    const { role } = cell.column;
    if (role === 'login' && !hasAt(cell)) return [];
    const found = role === 'aliases' ? spellingsOfEach(cell.text) : [spellingsOf(cell.text)];
    return found.flatMap((spellings) => warnings.accept(cell, spellings) ?? []);
  });
}

/** Exports write a year such as 0001 or 1601 for "never". */
function isDeletion(text: string, now: number): boolean | UnclearValue {
  const { readings } = readDate(text, now);
  return readings.length > 0 ? readings.every(({ time }) => time > 0) : unclear(text, 'is not a date');
}
