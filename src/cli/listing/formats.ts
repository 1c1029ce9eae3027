import { pipeline } from 'node:stream/promises';
import type { Io } from '../../app/io.ts';
import { type Columns, csvOf } from '../../base/text/csv.ts';
import { inertJson } from '../../base/text/inert-text.ts';

const ROWS_PER_WRITE = 100;
/** A longer cell pushes the rest of its own line to the right. */
const WIDEST_COLUMN = 40;

/** Turns batches of rows into text, one batch at a time. No batch is empty. */
export type Format<Row> = (batches: Iterable<Row[]>) => Iterable<string> | AsyncIterable<string>;

/** @param shapes a row as JSON, in a spreadsheet, and in a terminal, where its cells must be inert already */
export function formatsOf<Row>(shapes: { json(row: Row): object; csv: Columns<Row>; table: Columns<Row> }) {
  return {
    table: table(shapes.table),
    json: jsonArray(shapes.json),
    ndjson: jsonLines(shapes.json),
    csv: (batches: Iterable<Row[]>) => csvOf(shapes.csv, batches),
  };
}

/** Answers how many rows there were. It holds one batch in memory at a time. */
export async function writeRows<Row>(io: Io, format: Format<Row>, rows: Iterable<Row>): Promise<number> {
  let total = 0;
  function* batches(): Generator<Row[]> {
    const batch: Row[] = [];
    for (const row of rows) {
      total += 1;
      if (batch.push(row) === ROWS_PER_WRITE) yield batch.splice(0);
    }
    if (batch.length > 0) yield batch;
  }
  await pipeline(format(batches()), io.stdout, { end: false });
  return total;
}

export function jsonLines<Row>(shape: (row: Row) => object): Format<Row> {
  return function* (batches) {
    for (const batch of batches) yield batch.map((row) => `${inertJson(shape(row))}\n`).join('');
  };
}

function jsonArray<Row>(shape: (row: Row) => object): Format<Row> {
  return function* (batches) {
    let isFirst = true;
    for (const batch of batches) {
      yield `${isFirst ? '[' : ','}\n${batch.map((row) => inertJson(shape(row))).join(',\n')}`;
      isFirst = false;
    }
    yield isFirst ? '[]\n' : '\n]\n';
  };
}

/** The first batch sets the widths, since the others have not been read yet. */
function table<Row>(columns: Columns<Row>): Format<Row> {
  const headers = Object.keys(columns);
  return function* (batches) {
    let widths: number[] | undefined;
    for (const batch of batches) {
      const rows = batch.map((row) => Object.values(columns).map((column) => column(row)));
      if (!widths) rows.unshift(headers);
      widths ??= headers.map((_, column) =>
        Math.min(WIDEST_COLUMN, Math.max(...rows.map((cells) => cells[column]?.length ?? 0))),
      );
      const padded = rows.map((cells) => cells.map((text, column) => text.padEnd(widths?.[column] ?? 0)));
      yield padded.map((cells) => `${cells.join('  ').trimEnd()}\n`).join('');
    }
  };
}
