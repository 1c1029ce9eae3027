import { inert } from '../../base/text/inert-text.ts';
import { isBlank, type Role, roleOf } from './columns.ts';
import { type CsvRecord, forEachRecord } from './csv.ts';
import { PeopleMistake } from './mistake.ts';

const DELIMITERS = [',', ';', '\t', '|'];
const HEADER_WITHIN_LINES = 30;
const HEADER_SHOWN = 60;

export interface Header {
  delimiter: string;
  line: number;
  columns: { header: string; role: Role | undefined }[];
}

export interface Cell {
  text: string;
  line: number;
  column: { header: string; role: Role };
}

export interface Row {
  line: number;
  /** Those that are filled, in the columns that are used. Several columns may mean the same. */
  cells: Cell[];
  /** Why the cells may not be under their own headers. */
  doubt: string | null;
}

/** The line and separator that give the most known columns, which a title above the header does not. */
export function findHeader(text: string): Header {
  const top = text.split('\n', HEADER_WITHIN_LINES).join('\n');
  const candidates: Header[] = [];
  for (const delimiter of DELIMITERS) {
    forEachRecord(top, delimiter, ({ cells, line }) => {
      const columns = cells.map((cell) => ({ header: inert(cell, HEADER_SHOWN), role: roleOf(cell) }));
      candidates.push({ delimiter, line, columns });
    });
  }
  const known = ({ columns }: Header) => columns.filter(({ role }) => role).length;
  // A person's row may hold words such as "mail" and "admin" too.
  const hasAddress = ({ columns }: Header) =>
    Number(columns.some(({ header, role }) => !role && header.includes('@')));
  candidates.sort(
    (a, b) => hasAddress(a) - hasAddress(b) || known(b) - known(a) || b.columns.length - a.columns.length,
  );
  const bestWith = (wanted: Role) =>
    candidates.find(({ columns }) => columns.some(({ role }) => role === wanted));
  const best = bestWith('email') ?? loginsAsAddresses(bestWith('login')) ?? bestWith('aliases');
  if (best) return best;
  throw new PeopleMistake(
    1,
    `no email column: a CSV file needs a header such as email, mail, login or userPrincipalName in its first ${HEADER_WITHIN_LINES} lines`,
  );
}

/** With nothing else to know a person by, a login that is no address deserves a warning. */
function loginsAsAddresses(header: Header | undefined): Header | undefined {
  for (const column of header?.columns ?? []) if (column.role === 'login') column.role = 'email';
  return header;
}

export function forEachRow(text: string, header: Header, visit: (row: Row) => void): void {
  const used = header.columns.map(({ header, role }) => role && { header, role });
  forEachRecord(text, header.delimiter, (record) => {
    const { line } = record;
    if (line <= header.line) return;
    const cells: Cell[] = [];
    for (const [index, cell] of record.cells.entries()) {
      const column = used[index];
      if (column && !isBlank(cell.trim())) cells.push({ text: cell.trim(), line, column });
    }
    visit({ line, cells, doubt: doubtAbout(record, header.columns.length) });
  });
}

function doubtAbout({ cells, quotes }: CsvRecord, width: number): string | null {
  if (quotes === 'unclosed' || (quotes === 'stray' && cells.length !== width)) {
    return 'a quote is misplaced or never closed';
  }
  return cells.slice(width).some(Boolean)
    ? 'there are more cells than headers (quote any cell that holds the separator)'
    : null;
}
