import { releaseRestoreSummary } from '../alerts/outbox/queue.ts';
import type { PollingContext } from './context.ts';
import { withoutOff } from './tracker/list.ts';
import type { Stream, StreamKey } from './tracker/stream.ts';
import { saveStream, wakeChecks } from './tracker/stream-table.ts';
import { listAt, listKeyOf, watchedLists } from './watched.ts';

// A list's first check after a restore finds again what was found in the time that was lost. It takes several
// streams, so each is marked until it has had its turn, and what a marked stream finds counts as found again.

type Checking = PollingContext;

/** Makes every list due. Call it inside `write`. */
export function beginFirstChecks(context: Checking): void {
  const { db, clock } = context;
  for (const stream of watchedLists(context).flatMap(({ streams }) => streams)) {
    // A read that went on from its old place would end without the rows that have been listed since.
    if (stream.method !== 'search') saveStream(db, { ...stream, isRestored: true, step: null, paid: 0 });
  }
  wakeChecks(db, clock.now());
}

/** Call it inside the `write` that commits a marked stream's step. */
export function advanceFirstCheck(context: Checking, key: StreamKey): void {
  const { db } = context;
  const marked = listAt(context, listKeyOf(key)).streams.filter(({ isRestored }) => isRestored);
  // An idle stream stays marked while another is at work, since that one may hand it a read.
  const isListChecked = !marked.some(isAtWork);
  for (const stream of marked) {
    if (isListChecked || (stream.method === key.method && !isAtWork(stream)))
      saveStream(db, { ...stream, isRestored: undefined });
  }
  if (!isListChecked) return;
  const streams = withoutOff(watchedLists(context)).flatMap((list) => list.streams);
  if (!streams.some((stream) => stream.isRestored && isAtWork(stream))) releaseRestoreSummary(context);
}

function isAtWork({ waitingSince }: Stream): boolean {
  return waitingSince !== null;
}
