import { count } from '../../base/text/wording.ts';
import { DAY, formatDuration, SECOND } from '../../base/time.ts';
import { isRefusal } from '../../vendor/failure.ts';
import { slotMs } from '../../vendor/gate.ts';
import { balanceOf } from '../../vendor/quotas/credits.ts';
import type { PollingContext } from '../context.ts';
import { byKey } from '../list-keys.ts';
import { type List, readerOf } from '../tracker/list.ts';
import { watchedLists } from '../watched.ts';

const LOG_EVERY = 30 * SECOND;

export interface BaselineProgress {
  readsDone: number;
  reads: number;
  rows: number;
  /** Rough, since the vendor gives no totals: a list is taken to be like those done, or to be half read. */
  msLeft: number;
}

/** Null when no first read is under way. Keys read side by side, so the slowest says how long it takes. */
export function baselineProgress(
  context: PollingContext,
  all = watchedLists(context),
): BaselineProgress | null {
  const parts = byKey(context, all).map(([own, lists]) => progressOfKey(own, lists));
  const total = (name: keyof BaselineProgress) => parts.reduce((sum, part) => sum + part[name], 0);
  if (total('readsDone') === total('reads')) return null;
  const msLeft = Math.max(...parts.map((part) => part.msLeft));
  return { readsDone: total('readsDone'), reads: total('reads'), rows: total('rows'), msLeft };
}

function progressOfKey(context: PollingContext, all: List[]): BaselineProgress {
  const lists = all.filter(({ failure }) => !isRefusal(failure));
  const done = lists.filter(({ readAt }) => readAt !== null);

  const usual =
    done.length > 0 ? done.reduce((sum, { state }) => sum + state.fullReads.requests, 0) / done.length : 1;
  const left = lists.map(({ readAt, state }) =>
    readAt === null ? Math.max(usual, state.tasks[readerOf(state)]?.paid ?? 0) : 0,
  );
  const requests = Math.ceil(left.reduce((sum, pages) => sum + pages, 0));
  const { spendable, allowance, dayLeft } = balanceOf(context, 'daily');
  const shortfall = requests - Math.max(spendable, 0);
  const waitForCredits = shortfall > 0 ? (dayLeft + Math.floor(shortfall / Math.max(allowance, 1))) * DAY : 0;
  return {
    readsDone: done.length,
    reads: lists.length,
    rows: lists.reduce((sum, { state }) => sum + state.rows, 0),
    msLeft: Math.round(Math.max(requests * slotMs(context), waitForCredits)),
  };
}

export function describeProgress({ readsDone, reads, rows, msLeft }: BaselineProgress): string {
  return `Baseline: ${readsDone} of ${count(reads, 'read')} done, ${count(rows, 'row')} so far, roughly ${formatDuration(msLeft)} to go`;
}

/** Call the result after each page of a first read; it logs now and then. */
export function createProgressLog(context: PollingContext): () => void {
  const { clock, log } = context;
  let loggedAt = clock.now();
  return () => {
    if (clock.now() - loggedAt < LOG_EVERY) return;
    loggedAt = clock.now();
    const progress = baselineProgress(context);
    if (progress) log.info({}, describeProgress(progress));
  };
}
