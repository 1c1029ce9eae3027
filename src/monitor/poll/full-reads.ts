import { advanceRead, beginFullRead } from '../../core/page-read.ts';
import { requestOf } from '../../core/probe.ts';
import { type PageRead, pageCount, type Stream, type StreamKey, streamId } from '../../core/stream.ts';
import { DAY, HOUR } from '../../core/time.ts';
import { isProbed, pagingOf } from '../budget/paging.ts';
import type { Context } from '../context.ts';
import { isWatched, streamAt, watchedStreams } from '../watched.ts';
import { fetchPage } from './fetch-page.ts';
import { addInfectionContext } from './infection-context.ts';
import { ingest } from './ingest.ts';
import { bestEffort, type Polling, type Step } from './polling.ts';

// A removal can hide an addition from the probe, so probed streams take turns at being read whole.
// The read has its own cursor: however long it takes, the stream is still probed meanwhile.

const OVERDUE = 6.5 * DAY;
const TRIES_PER_PAGE = 3;

interface Turn {
  key: StreamKey;
  read: PageRead;
  /** Of the next page. */
  failures: number;
}

function turnSlot({ store }: Context) {
  return store.slot<{ turn: Turn | null; nextAt: number }>('full-reads', { turn: null, nextAt: 0 });
}

export function abandonFullRead(context: Context): void {
  turnSlot(context).update((slot) => ({ ...slot, turn: null }));
}

export function nextFullRead(polling: Polling): Step | undefined {
  const { settings, budget, clock } = polling;
  const { turn, nextAt } = turnSlot(polling).get();
  const underWay = turn && isWatched(settings, turn.key) ? turn : null;
  const isResting = clock.now() < nextAt && nextAt - clock.now() <= OVERDUE;
  if (!settings.probe || (!underWay && isResting) || !budget.allows('daily', 'bulk')) return undefined;
  return underWay ? () => readPage(polling, underWay) : async () => beginTurn(polling, nextAt);
}

function beginTurn(polling: Polling, dueAt: number): void {
  const { store, budget, clock } = polling;
  const now = clock.now();
  const lastTry = (stream: Stream) => Math.max(stream.fullReadAt ?? 0, stream.fullReadTriedAt);
  const queue = watchedStreams(polling)
    .filter((stream) => !stream.failure && isProbed(polling, stream, pagingOf(polling, stream.source)))
    .sort((a, b) => lastTry(a) - lastTry(b));
  const [stream, next] = queue;
  if (!stream || now < lastTry(stream) + DAY) {
    const nextAt = stream ? Math.min(lastTry(stream), now) + DAY : now + HOUR;
    turnSlot(polling).update(() => ({ turn: null, nextAt }));
    return;
  }

  // Turns are spread over the planned period by size. Under cron, up to a day of them is caught up on.
  const pages = queue.reduce((sum, one) => sum + pageCount(one), 0);
  const paced =
    Math.max(Math.min(dueAt, now), now - DAY) + (budget.plan().fullReadEveryMs * pageCount(stream)) / pages;
  const key = { source: stream.source, domain: stream.domain };
  store.write(() => {
    store.streams.save({ ...stream, fullReadTriedAt: now });
    turnSlot(polling).set({
      turn: { key, read: beginFullRead(stream, pagingOf(polling, stream.source), now), failures: 0 },
      nextAt: next ? Math.min(paced, lastTry(next) + OVERDUE) : paced,
    });
  });
}

async function readPage(polling: Polling, { key, read, failures }: Turn): Promise<void> {
  const { store, clock } = polling;
  const request = requestOf(read, streamAt(polling, key));
  const page = await bestEffort(polling, 'A periodic full read', () => fetchPage(polling, key, request));
  const contextCalls = await addInfectionContext(polling, page?.sightings ?? [], read.contextCalls);
  const heldBy = `full/${streamId(key)}`;

  function commit(): Turn | null {
    if (!page) return failures + 1 < TRIES_PER_PAGE ? { key, read, failures: failures + 1 } : null;
    const unseen = ingest(polling, page.sightings, { isHistory: () => false, heldBy });
    const [stream, paging] = [streamAt(polling, key), pagingOf(polling, key.source)];
    const progress = advanceRead(stream, { ...read, contextCalls }, { ...page, unseen }, paging, clock.now());
    if (progress.is === 'done') store.streams.save(progress.stream);
    return progress.is === 'going' ? { key, read: progress.read, failures: 0 } : null;
  }
  store.write(() => {
    const turn = commit();
    if (!turn) store.items.release(heldBy);
    turnSlot(polling).update((slot) => ({ ...slot, turn }));
  });
}
