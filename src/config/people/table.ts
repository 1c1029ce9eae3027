import { CsvError, type Options, parse } from 'csv-parse/sync';
import { type Role, roleOf } from './columns.ts';
import { PeopleMistake } from './mistake.ts';

const DELIMITERS = [',', ';', '\t', '|'];
const HEADER_WITHIN_LINES = 30;

const DIALECT: Options = {
  bom: true,
  trim: true,
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
  skip_records_with_empty_values: true,
  max_record_size: 1024 * 1024,
};

/** The cells that are of use, by what their columns mean. Several columns may mean the same. */
export type Row = { line: number } & Record<Role, string[]>;

interface Header {
  delimiter: string;
  line: number;
  roles: (Role | undefined)[];
}

export function forEachRow(bytes: Buffer, visit: (row: Row) => void): void {
  const header = findHeader(bytes);
  forEachRecord(bytes, { delimiter: header.delimiter }, (cells, line) => {
    if (line <= header.line) return;
    if (cells.slice(header.roles.length).some(Boolean)) {
      throw new PeopleMistake(
        line,
        'has more cells than the header: quote any cell that holds the separator',
      );
    }
    const row: Row = { line, email: [], status: [], left: [], privileged: [], passwordChanged: [] };
    for (const [column, role] of header.roles.entries()) {
      if (role) row[role].push(cells[column]?.trim() ?? '');
    }
    visit(row);
  });
}

/** The line and separator that give the most known columns, which a title above the header does not. */
function findHeader(bytes: Buffer): Header {
  const candidates: Header[] = [];
  for (const delimiter of DELIMITERS) {
    try {
      forEachRecord(bytes, { delimiter, relax_quotes: true, to_line: HEADER_WITHIN_LINES }, (cells, line) => {
        const roles = cells.map(roleOf);
        if (roles.includes('email')) candidates.push({ delimiter, line, roles });
      });
    } catch (error) {
      // Expected with the wrong separator. With the right one, the full read reports it.
      if (!(error instanceof PeopleMistake)) throw error;
    }
  }
  const known = ({ roles }: Header) => roles.filter(Boolean).length;
  const [best] = candidates.sort((a, b) => known(b) - known(a) || b.roles.length - a.roles.length);
  if (best) return best;
  throw new PeopleMistake(
    1,
    `no email column: a CSV file needs a header such as email, mail or userPrincipalName in its first ${HEADER_WITHIN_LINES} lines`,
  );
}

function forEachRecord(
  bytes: Buffer,
  options: Options,
  visit: (cells: string[], line: number) => void,
): void {
  let lastLine = 0;
  try {
    parse(bytes, {
      ...DIALECT,
      ...options,
      on_record: (cells: string[], { lines }) => {
        lastLine = lines;
        visit(cells, lines);
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const cause =
      error.code === 'CSV_MAX_RECORD_SIZE'
        ? 'a row is over 1 MB, or a quote is never closed'
        : 'a quote is misplaced or never closed';
    throw new PeopleMistake(lastLine + 1, cause);
  }
}
