import type { Paging } from '../../core/page-read.ts';
import { needsCheck } from '../../core/probe.ts';
import type { Stream, StreamKey } from '../../core/stream.ts';
import { SOURCES } from '../../sources/registry.ts';
import { isProbed, pagingOf } from '../budget/paging.ts';
import type { Context } from '../context.ts';
import { streamAt } from '../watched.ts';
import type { Polling, Step } from './polling.ts';

// A stream checks its own page N before it probes, if it has to. But one check of an operation's
// longest list serves all its shorter ones, so that one is made as soon as the reads are done.

function longestSlot({ store }: Context) {
  return store.slot<Record<string, StreamKey & { known: number }>>('longest-unchecked', {});
}

export function offerPageCheck(context: Context, stream: Stream, paging: Paging): void {
  if (!isProbed(context, stream, paging) || !needsCheck(stream, paging)) return;
  const { source, domain, known } = stream;
  const { operation } = SOURCES[source];
  const longest = longestSlot(context).get();
  if (known > (longest[operation]?.known ?? 0))
    longestSlot(context).set({ ...longest, [operation]: { source, domain, known } });
}

export function nextPageCheck(polling: Polling): Step | undefined {
  const { store, budget, clock } = polling;
  const longest = Object.values(longestSlot(polling).get());
  if (longest.length === 0 || !budget.allows('daily', 'poll')) return undefined;
  return async () =>
    store.write(() => {
      for (const stream of longest.map((key) => streamAt(polling, key))) {
        const paging = pagingOf(polling, stream.source);
        if (stream.read || !isProbed(polling, stream, paging) || !needsCheck(stream, paging)) continue;
        store.streams.save({ ...stream, read: { stage: 'check', isPoll: false }, waitingSince: clock.now() });
      }
      longestSlot(polling).set({});
    });
}
