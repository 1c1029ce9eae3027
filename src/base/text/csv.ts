import { cell } from './inert-text.ts';

/** By heading. */
export type Columns<Row> = Record<string, (row: Row) => string>;

/** The headings, and then a piece of text for each batch. No cell can be taken for a formula. */
export async function* csvOf<Row>(columns: Columns<Row>, batches: Iterable<Row[]>): AsyncGenerator<string> {
  const { stringify } = await import('csv-stringify/sync');
  yield stringify([Object.keys(columns)]);
  for (const batch of batches) {
    const rows = batch.map((row) => Object.values(columns).map((column) => cell(column(row))));
    yield stringify(rows, { escape_formulas: true });
  }
}
