import { asciiHost } from '../../base/text/hosts.ts';
import { normalise } from '../../base/text/match.ts';
import type { Person } from '../person.ts';
import { isDisabled, meaningOf, type Role, roleOf } from './columns.ts';
import { readDate } from './dates.ts';
import { UnclearValue, unclear } from './mistake.ts';
import type { Cell, Row } from './rows.ts';
import type { Warnings } from './warnings.ts';

const ADDRESS_ROLES: Role[] = ['email', 'login', 'aliases'];

const ADDRESS = /^[^\s\p{Cc}@,;<>"]+@[^\s\p{Cc}@,;<>"]+$/u;

// Microsoft 365 joins a list with +, which may also stand within the name before an @.
const SEPARATOR = /[\s,;|"[\]{}]+|\+(?=[a-z\d]+:)|\+(?<=@[^@+]{1,255}\+)/i;
/** A `SIP:`, `SPO:` or `X500:` entry, or a piece of one. */
const NOT_MAIL = /^(?!smtp:|mailto:)[a-z\d]+:|\/[a-z]+=/i;
/** What PowerShell writes in place of a list. */
const TYPE_NAME = /^(System|Microsoft)\.[^@]*$/;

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

/** As written, and with the domain in punycode where that differs. */
function spellingsOf(text: string): string[] | UnclearValue {
  const address = normalise(text.replace(/\p{Cf}/gu, '')).replace(/^mailto:|^smtp:|^[^<@]*<|>$/g, '');
  // A NUL is half of a UTF-16 character, and X'…' is how csvde writes what is not ASCII.
  if (/[\0\uFFFD]|^x'[\da-f]+'$/.test(address)) {
    return new UnclearValue('the address is not UTF-8: save the file as CSV UTF-8');
  }
  // Never quoted: in a shifted row, this may be the password from the next column.
  if (!ADDRESS.test(address)) return new UnclearValue('the value is not one email address');
  const ascii = address.replace(/(?<=@).*/, asciiHost);
  return ascii === address ? [address] : [address, ascii];
}

/** The spellings of each mail address in a list, such as `SMTP:a@example.com;smtp:b@example.com`. */
function spellingsOfEach(list: string): (string[] | UnclearValue)[] {
  if (TYPE_NAME.test(list)) {
    return [
      new UnclearValue("PowerShell wrote the list's type and not its addresses: export it with -join ';'"),
    ];
  }
  return list
    .split(SEPARATOR)
    .filter((entry) => /@|^smtp:.|^X'/i.test(entry) && !NOT_MAIL.test(entry))
    .map(spellingsOf);
}

/** Exports write a year such as 0001 or 1601 for "never". */
function isDeletion(text: string, now: number): boolean | UnclearValue {
  const { readings } = readDate(text, now);
  return readings.length > 0 ? readings.every(({ time }) => time > 0) : unclear(text, 'is not a date');
}
