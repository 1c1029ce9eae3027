import type { Client } from '../../api/client.ts';
import { InvalidRequestError } from '../../api/errors.ts';
import type { Page } from '../../api/page.ts';
import { TRIAL_PAGE_SIZE } from '../../core/paging.ts';
import { count } from '../../core/wording.ts';
import { CommandFailure } from '../errors.ts';

export const MAX_CALLS = 100;

/** What a lookup has so far. It is filled in place, so that it outlives a failure. */
export interface Results<Row> {
  rows: Row[];
  unreadable: number;
  remaining: number | null;
  notes: string[];
}

interface Reading<Row> {
  client: Client;
  results: Results<Row>;
  progress(line: string): void;
}

export type Read<Row> = (reading: Reading<Row>) => Promise<void>;
type Ask<Row> = (client: Client, page: number, limit?: number) => Promise<Page<Row>>;

export function onePage<Row>(
  ask: Ask<Row>,
  { page = 1, limit = TRIAL_PAGE_SIZE, more = '' } = {},
): Read<Row> {
  return async ({ client, results }) => {
    const reply = await askUnlessPastEnd(() => ask(client, page), page, results);
    if (!reply) return;
    add(results, reply, reply.rows);
    const { total, rawCount } = reply;
    const mayBeMore = total === undefined ? rawCount >= Math.min(limit, TRIAL_PAGE_SIZE) : total > rawCount;
    if (!mayBeMore || more === '') return;
    results.notes.push(
      `${total === undefined ? 'There may be more' : `There are ${total} in all`}: ${more}.`,
    );
  };
}

/** Reads until a page is empty, since a short one proves nothing. */
export function everyPage<Row>(ask: Ask<Row>, start: { page?: number; limit?: number }): Read<Row> {
  return async ({ client, results, progress }) => {
    const { page: first = 1 } = start;
    const fingerprints = new Set<string>();
    const earlierRows = new Set<string>();
    let { limit } = start;
    let fullPage = limit ?? TRIAL_PAGE_SIZE;
    for (let page = first; page < first + MAX_CALLS; page++) {
      const reply = await askUnlessPastEnd(() => ask(client, page, limit), page, results);
      if (!reply) return;
      results.remaining = reply.remaining ?? results.remaining;
      if (reply.empty) return;
      if (fingerprints.has(reply.fingerprint)) {
        const repeated = `The vendor answered page ${page} with an earlier page`;
        if (reply.rawCount >= fullPage) throw new CommandFailure(`${repeated}, so there may be more rows.`);
        results.notes.push(`${repeated}, which was short and so is taken as the last.`);
        return;
      }
      fingerprints.add(reply.fingerprint);
      if (page === 1 && limit !== undefined && reply.rawCount >= TRIAL_PAGE_SIZE && reply.rawCount < limit) {
        // The page may have been cut while offsets still go by `limit`, so ask for no more than came.
        // A trial key's cut may apply to each of two types.
        const mayBeTrial = reply.rawCount <= 2 * TRIAL_PAGE_SIZE;
        limit = mayBeTrial ? TRIAL_PAGE_SIZE : reply.rawCount;
        if (mayBeTrial) fullPage = reply.rawCount;
      }
      // A row that arrives mid-read pushes others onto the next page, where they show a second time.
      const fresh = reply.rows.filter((row) => !earlierRows.has(JSON.stringify(row)));
      for (const row of fresh) earlierRows.add(JSON.stringify(row));
      add(results, reply, fresh);
      progress(`Page ${page}: ${count(results.rows.length, 'row')} so far`);
    }
    const onward = `--page ${first + MAX_CALLS}${limit === undefined ? '' : ` --limit ${limit}`}`;
    throw new CommandFailure(`Stopped at the limit of ${MAX_CALLS} pages. To go on, add ${onward}.`);
  };
}

export function add<Row>(results: Results<Row>, page: Page<Row>, rows: Row[]): void {
  results.rows = results.rows.concat(rows);
  results.unreadable += page.unreadable;
  results.remaining = page.remaining ?? results.remaining;
}

async function askUnlessPastEnd<Row>(ask: () => Promise<Page<Row>>, page: number, results: Results<Row>) {
  try {
    return await ask();
  } catch (error) {
    if (!(error instanceof InvalidRequestError && error.pastEnd)) throw error;
    // It may be a cap on page numbers and not the end, so the user gets the vendor's words.
    results.notes.push(`Stopped at page ${page}. ${error.message}`);
    return null;
  }
}
