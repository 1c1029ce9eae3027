import { isRefused, type Stream, type StreamKey } from '../../core/stream.ts';
import { DAY, formatDuration, SECOND } from '../../core/time.ts';
import { count } from '../../core/wording.ts';
import { standingOf } from '../budget/credits.ts';
import { slotMs } from '../budget/gate.ts';
import type { Context } from '../context.ts';
import { watchedStreams } from '../watched.ts';

const LOG_EVERY = 30 * SECOND;

export interface BaselineProgress {
  readsDone: number;
  reads: number;
  rows: number;
  /** Rough, since the vendor gives no totals: a list is taken to be like those done, or to be half read. */
  msLeft: number;
}

/** Null when no first read is under way. */
export function baselineProgress(context: Context): BaselineProgress | null {
  const streams = watchedStreams(context).filter((stream) => !isRefused(stream));
  const done = streams.filter(({ fullReadAt }) => fullReadAt !== null);
  if (done.length === streams.length) return null;

  const usual =
    done.length > 0 ? done.reduce((sum, stream) => sum + stream.fullReadRequests, 0) / done.length : 1;
  const left = streams.map(({ fullReadAt, read }) =>
    fullReadAt === null ? Math.max(usual, read?.stage === 'pages' ? read.requests : 0) : 0,
  );
  const requests = Math.ceil(left.reduce((sum, pages) => sum + pages, 0));
  const { spendable, allowance, dayLeft } = standingOf(context, 'daily');
  const shortfall = requests - Math.max(spendable, 0);
  const waitForCredits = shortfall > 0 ? (dayLeft + Math.floor(shortfall / Math.max(allowance, 1))) * DAY : 0;
  return {
    readsDone: done.length,
    reads: streams.length,
    rows: streams.reduce((sum, stream) => sum + rowsRead(stream), 0),
    msLeft: Math.round(Math.max(requests * slotMs(context), waitForCredits)),
  };
}

function rowsRead({ fullReadAt, read, total }: Stream): number {
  return fullReadAt === null && read?.stage === 'pages' ? (read.cursor.page - 1) * read.cursor.size : total;
}

export function describeProgress({ readsDone, reads, rows, msLeft }: BaselineProgress): string {
  return `Baseline: ${readsDone} of ${count(reads, 'read')} done, ${count(rows, 'row')} so far, roughly ${formatDuration(msLeft)} to go`;
}

/** Call the result after each poll; it logs now and then while a baseline is under way. */
export function createProgressLog(context: Context): (polled: StreamKey) => void {
  const { store, clock, log } = context;
  let loggedAt = clock.now();
  return (polled) => {
    const stream = clock.now() - loggedAt >= LOG_EVERY ? store.streams.get(polled) : undefined;
    const wasFirstRead = stream && stream.fullReads <= 1 && (stream.fullReadAt ?? Infinity) > loggedAt;
    if (!wasFirstRead) return;
    loggedAt = clock.now();
    const progress = baselineProgress(context);
    if (progress) log.info({}, describeProgress(progress));
  };
}
