import { count } from '../../base/text/wording.ts';
import {
  type Cursor,
  cursorAt,
  mayBeLimitCap,
  pageToAsk,
  TRIAL_PAGE_SIZE,
  turnPage,
} from '../../vendor/client/cursor.ts';
import { CommandFailure } from '../errors.ts';
import { type Ask, add, addEnvelope, askUnlessPastEnd, MAX_CALLS, type Read } from './read.ts';

/** Reads to the end of the list, or as far as `MAX_CALLS` goes. With no `limit`, the vendor sizes the pages. */
export function everyPage<Row>(
  ask: Ask<Row>,
  { page: first = 1, limit }: { page?: number; limit?: number },
): Read<Row> {
  return async ({ client, results, progress }) => {
    const earlierRows = new Set<string>();
    let cursor = cursorAt(first, limit ?? 1);
    let fullPage = limit ?? TRIAL_PAGE_SIZE;
    for (let calls = 0; calls < MAX_CALLS; calls++) {
      const page = pageToAsk(cursor);
      // A far page is asked for only as a test, so its refusal is no news.
      const notes = cursor.isTesting ? [] : results.notes;
      const reply = await askUnlessPastEnd(() => ask(client, page, limit && cursor.size), page, notes);
      const { rawCount, fingerprint } = reply;
      const isRepeat = fingerprint === cursor.previous;
      addEnvelope(results, reply);
      if (calls === 0 && mayBeCut(rawCount)) fullPage = rawCount;
      if (isRepeat && rawCount < fullPage && !cursor.restarted) {
        notes.push(
          `The vendor answered page ${page} with the one before, which was short and so is the last.`,
        );
        return;
      }
      if (!reply.empty && !isRepeat && !cursor.isTesting) {
        // A row that arrives mid-read pushes others onto the next page, where they show a second time.
        const fresh = reply.rows.filter((row) => !earlierRows.has(JSON.stringify(row)));
        for (const row of fresh) earlierRows.add(JSON.stringify(row));
        add(results, reply, fresh);
        progress(`Page ${page}: ${count(results.rows.length, 'row')} so far`);
      }

      const turn = turnPage(cursor, { rawCount: lengthToGoBy(cursor, rawCount), fingerprint }, false);
      if (turn.to === 'end' && !isRepeat) return;
      if (turn.to !== 'page') {
        const reason = turn.to === 'stuck' ? turn.reason : 'the vendor sends a full page again and again';
        throw new CommandFailure(`There may be more rows, but ${reason}.`);
      }
      cursor = turn.cursor;
    }
    const onward = `--page ${cursor.page}${limit === undefined ? '' : ` --limit ${cursor.size}`}`;
    throw new CommandFailure(`Stopped at the limit of ${MAX_CALLS} requests. To go on, add ${onward}.`);
  };
}

/** A trial key's page limit may apply to each of the two types separately. */
function mayBeTrialCut(rawCount: number): boolean {
  return rawCount >= TRIAL_PAGE_SIZE && rawCount <= 2 * TRIAL_PAGE_SIZE;
}

function mayBeCut(rawCount: number): boolean {
  return mayBeTrialCut(rawCount) || mayBeLimitCap(rawCount);
}

/**
 * Unlike the worker, a lookup may start in mid-list and may mix two types, so it never learns the true
 * page size. Only a page too short for any cut to explain is allowed to end the list.
 */
function lengthToGoBy({ page, size }: Cursor, rawCount: number): number {
  if (page === 1) return mayBeTrialCut(rawCount) && rawCount < size ? TRIAL_PAGE_SIZE : rawCount;
  return rawCount >= TRIAL_PAGE_SIZE ? size : rawCount;
}
