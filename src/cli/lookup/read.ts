import type { Client } from '../../vendor/client/client.ts';
import { TRIAL_PAGE_SIZE } from '../../vendor/client/cursor.ts';
import { InvalidRequestError } from '../../vendor/client/errors.ts';
import { type Page, REFUSED_PAGE } from '../../vendor/client/page.ts';

export const MAX_CALLS = 100;

/** What a lookup has so far. It is filled in place, so that it outlives a failure. */
export interface Results<Row> {
  rows: Row[];
  unreadable: number;
  remaining: number | null;
  sandbox: boolean;
  notes: string[];
}

interface Reading<Row> {
  client: Client;
  results: Results<Row>;
  progress(line: string): void;
}

export type Read<Row> = (reading: Reading<Row>) => Promise<void>;
export type Ask<Row> = (client: Client, page: number, limit?: number) => Promise<Page<Row>>;

export function onePage<Row>(
  ask: Ask<Row>,
  { page = 1, limit = TRIAL_PAGE_SIZE, more = '' } = {},
): Read<Row> {
  return async ({ client, results }) => {
    const reply = await askUnlessPastEnd(() => ask(client, page), page, results.notes);
    add(results, reply, reply.rows);
    const { total, rawCount } = reply;
    const mayBeMore = total === undefined ? rawCount >= Math.min(limit, TRIAL_PAGE_SIZE) : total > rawCount;
    if (!mayBeMore || more === '') return;
    results.notes.push(
      `${total === undefined ? 'There may be more' : `There are ${total} in all`}: ${more}.`,
    );
  };
}

export function add<Row>(results: Results<Row>, page: Page<Row>, rows: Row[]): void {
  results.rows = results.rows.concat(rows);
  results.unreadable += page.unreadable;
  addEnvelope(results, page);
}

/** What a reply says beside its rows. */
export function addEnvelope<Row>(results: Results<Row>, { remaining, sandbox }: Page<Row>): void {
  results.remaining = remaining ?? results.remaining;
  results.sandbox ||= sandbox === true;
}

export async function askUnlessPastEnd<Row>(
  ask: () => Promise<Page<Row>>,
  page: number,
  notes: string[],
): Promise<Page<Row>> {
  try {
    return await ask();
  } catch (error) {
    if (!(error instanceof InvalidRequestError && error.pastEnd)) throw error;
    // It may be a cap on page numbers and not the end, so the user gets the vendor's words.
    notes.push(`Stopped at page ${page}. ${error.message}`);
    return REFUSED_PAGE;
  }
}
