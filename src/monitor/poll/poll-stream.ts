import { advanceRead, beginFullRead, beginScan } from '../../core/page-read.ts';
import { advanceProbe, afterRead, beginProbe, requestOf } from '../../core/probe.ts';
import {
  type PageRead,
  type Read,
  type Stream,
  type StreamKey,
  streamId,
  withChange,
} from '../../core/stream.ts';
import { SOURCES } from '../../sources/registry.ts';
import type { SourcePage } from '../../sources/source.ts';
import { baselinesUnderWay, endBaselines, historyTest, summariseBaselines } from '../baseline/baselines.ts';
import { isProbed, mayProbe, pagingOf, recordServed } from '../budget/paging.ts';
import { streamAt } from '../watched.ts';
import { fetchPage } from './fetch-page.ts';
import { addInfectionContext } from './infection-context.ts';
import { ingest } from './ingest.ts';
import { offerPageCheck } from './page-check.ts';
import { EndlessListError } from './poll-failure.ts';
import type { Polling } from './polling.ts';

/** Makes a stream's next request, and commits what it brought together with the stream's new state. */
export async function pollStream(polling: Polling, key: StreamKey): Promise<void> {
  const { store, budget, clock } = polling;
  const stream = streamAt(polling, key);
  const read = stream.read ?? beginPoll(polling, stream);
  const request = requestOf(read, stream);
  const page = await fetchPage(polling, key, request);
  const wantsContext = read.stage === 'pages' && stream.fullReadAt !== null;
  const contextCalls = wantsContext
    ? await addInfectionContext(polling, page.sightings, read.contextCalls)
    : 0;

  const stuck = store.write(() => {
    recordServed(polling, key.source, request.page, page.rawCount);
    if (read.stage === 'pages') return commitPage(polling, stream, { ...read, contextCalls }, page);
    const next = advanceProbe(stream, read, page, pagingOf(polling, key.source), clock.now());
    if (read.stage === 'check') budget.invalidate();
    store.streams.save(scheduled(next, read.stage === 'probe' && page.empty, clock.now()));
    return null;
  });
  if (stuck) throw new EndlessListError(`The read was given up: ${stuck}.`);
}

function beginPoll(polling: Polling, stream: Stream): Read {
  const paging = pagingOf(polling, stream.source);
  const now = polling.clock.now();
  if (SOURCES[stream.source].reach === 'feed') {
    return beginScan(stream, paging, now, baselinesUnderWay(polling, stream).length > 0);
  }
  return isProbed(polling, stream, paging) ? beginProbe(stream, paging) : beginFullRead(stream, paging, now);
}

/** Answers why the read cannot go on, if it cannot. The rows that it did bring are kept all the same. */
function commitPage(polling: Polling, stream: Stream, read: PageRead, page: SourcePage): string | null {
  const { store, budget, clock } = polling;
  const now = clock.now();
  const paging = pagingOf(polling, stream.source);
  const heldBy = streamId(stream);
  const unseen = ingest(polling, page.sightings, { isHistory: historyTest(polling, stream.source), heldBy });
  const progress = advanceRead(stream, read, { ...page, unseen }, paging, now);
  if (progress.is === 'going') {
    store.streams.save(scheduled({ ...stream, read: progress.read }, false, now));
    return null;
  }

  store.items.release(heldBy);
  if (progress.is === 'stuck') {
    store.streams.save({ ...stream, read: null });
    return progress.reason;
  }

  const isChange = progress.read.unseen > 0 && stream.fullReadAt !== null;
  const finished = { ...(isChange ? withChange(progress.stream, now) : progress.stream), read: null };
  const next = mayProbe(polling, stream.source) ? afterRead(finished, progress.read, paging, now) : finished;
  const { ended, left } = endBaselines(polling, stream, progress.read);
  store.streams.save({ ...scheduled(next, true, now), ...(left > 0 && { waitingSince: now }) });
  if (ended > 0) summariseBaselines(polling);
  offerPageCheck(polling, next, paging);

  const methodChanged = isProbed(polling, stream, paging) !== isProbed(polling, next, paging);
  if (methodChanged || next.fullReadRequests > stream.fullReadRequests + 1) budget.invalidate();
  return null;
}

// A stream with more to do goes to the back of its lane, so that a long read yields between pages.
function scheduled(stream: Stream, isChecked: boolean, now: number): Stream {
  const checked = isChecked && { checkedAt: now, intervalAtCheck: stream.intervalMs };
  // A read that goes nowhere gets good replies too, so only its end shows that such a failure is over.
  const failure = !isChecked && stream.failure?.cause === 'endless' ? stream.failure : null;
  return { ...stream, ...checked, failure, waitingSince: stream.read ? now : null, pausedUntil: 0 };
}
