import { CsvError, type Options, parse } from 'csv-parse/sync';
import { MEGABYTE } from '../../base/read-file.ts';
import { number } from '../../base/text/wording.ts';
import { PeopleMistake } from './mistake.ts';

/** Each one starts the parser again. */
const MAX_MISQUOTED_LINES = 1000;

export interface CsvRecord {
  /** Where it starts: a quoted cell may span lines. */
  line: number;
  cells: string[];
  /** With a `stray` quote the cells may still be in their columns. With an `unclosed` one nobody can tell. */
  quotes: 'sound' | 'stray' | 'unclosed';
}

/**
 * A line with a misplaced quote is read alone. The parser's own lenient mode would run it together with the
 * lines below, and give one person the status of another.
 */
export function forEachRecord(text: string, delimiter: string, visit: (record: CsvRecord) => void): void {
  const dialect: Options = { delimiter, record_delimiter: '\n', trim: true, relax_column_count: true };
  const bytes = Buffer.from(text);
  let offset = 0;
  let line = 1;
  for (let misquoted = 1; ; misquoted += 1) {
    const start = { offset, line };
    const isRead = tryParse(bytes.subarray(offset), {
      ...dialect,
      max_record_size: MEGABYTE,
      on_record: (cells: string[], read) => {
        visit({ line, cells, quotes: 'sound' });
        offset = start.offset + read.bytes;
        line = start.line + read.lines;
        return null;
      },
    });
    if (isRead) return;

    const end = bytes.indexOf('\n', offset) + 1 || bytes.length;
    if (end - offset > MEGABYTE) throw new PeopleMistake(line, 'a row is over 1 MB');
    if (misquoted > MAX_MISQUOTED_LINES) {
      throw new PeopleMistake(line, `over ${number(MAX_MISQUOTED_LINES)} lines have a misplaced quote`);
    }
    visit({ line, ...readAlone(bytes.toString('utf8', offset, end), delimiter, dialect) });
    offset = end;
    line += 1;
  }
}

function readAlone(text: string, delimiter: string, dialect: Options): Omit<CsvRecord, 'line'> {
  const cells = tryParse(text, { ...dialect, relax_quotes: true })?.[0];
  return cells
    ? { cells, quotes: 'stray' }
    : { cells: text.replaceAll('"', '').split(delimiter), quotes: 'unclosed' };
}

function tryParse(input: Buffer | string, options: Options): string[][] | undefined {
  try {
    return parse(input, options);
  } catch (error) {
    if (error instanceof CsvError) return undefined;
    throw error;
  }
}
