import { DAY, happenedWithin } from '../base/time.ts';
import { endBaselines, summariseBaselines } from './baseline/baselines.ts';
import type { PollingContext } from './context.ts';
import { pagingOf } from './planner/paging.ts';
import { recordHeld, recordMiss, trustOf } from './planner/trust.ts';
import { isCatchingUp, streamOf } from './tracker/list.ts';
import { listTally, saveListCounts, saveUnreadable } from './tracker/list-table.ts';
import type { Effect, Filter } from './tracker/method.ts';
import { withGap } from './tracker/methods/catch-up.ts';
import { rowsInWindow } from './tracker/methods/window-count.ts';
import { isStaffOnly, windowFilter } from './tracker/methods/window-poll.ts';
import { beginRead, type PageRead } from './tracker/page-read.ts';
import { holds, recentRange, rowsIn, weekOf } from './tracker/row-counts.ts';
import type { Stream } from './tracker/stream.ts';
import { saveStream } from './tracker/stream-table.ts';
import { listAt } from './watched.ts';

/** Carries out what a stream's step means for the rest of its list. Call it inside `write`, once that is saved. */
export function applyEffect(
  context: PollingContext,
  stream: Stream,
  effect: Exclude<Effect, { is: 'stuck' }>,
): void {
  const { db, clock } = context;
  const now = clock.now();
  switch (effect.is) {
    case 'recounted': {
      const { streams, rows } = listAt(context, stream);
      const whole = streamOf(streams, 'whole');
      saveListCounts(db, stream, effect.counts);
      // Its pages stopped short because rows were removed, which the count now knows.
      if (whole?.ruledOutAt && whole.falseHits === 0 && rowsIn(effect.counts.read) < rows)
        saveStream(db, { ...whole, ruledOutAt: null });
      return;
    }
    case 'unreadable': {
      const { unreadable, unreadableGrewAt } = listTally(db, stream);
      if (effect.rows > unreadable) saveUnreadable(db, stream, effect.rows, now);
      else if (effect.ofWholeList) saveUnreadable(db, stream, effect.rows, unreadableGrewAt);
      return;
    }
    case 'read-through': {
      const { reader } = listAt(context, stream);
      const { ended, left } = endBaselines(context, stream, effect.asOf);
      if (!reader.step && !reader.failure)
        saveStream(db, { ...reader, checkedAt: now, waitingSince: left > 0 ? now : null });
      if (ended > 0) summariseBaselines(context);
      return;
    }
    case 'gap': {
      const { streams } = listAt(context, stream);
      const [window, catchUp] = [streamOf(streams, 'window'), streamOf(streams, 'catch-up')];
      if (!window || !catchUp) return;
      const waitingSince = catchUp.waitingSince ?? now;
      saveStream(db, { ...withGap(catchUp, effect.since, isStaffOnly(window, now)), waitingSince });
      return;
    }
    case 'dump': {
      const whole = streamOf(listAt(context, stream).streams, 'whole');
      if (whole) saveStream(db, { ...whole, waitingSince: whole.waitingSince ?? now });
      return;
    }
    case 'found':
      crossCheck(context, stream, effect);
      return;
    case 'held':
      recordHeld(context, stream.source, effect.assumption);
      return;
    case 'failed':
      recordMiss(context, stream.source, effect.assumption, effect.isSure);
      return;
  }
}

// A slower stream may only have been the first to ask. So each faster one is asked for the row, and loses
// trust only if it cannot show it.
function crossCheck(
  context: PollingContext,
  stream: Stream,
  { witness, rows, range, isFresh }: Extract<Effect, { is: 'found' }>,
): void {
  const now = context.clock.now();
  const { streams } = listAt(context, stream);
  const isReady = (other: Stream) =>
    other.role !== 'idle' && other.checkedAt !== null && !other.failure && !other.step;
  function expect(other: Stream, filter: Filter, hit: PageRead['hit'] = null): void {
    const step = {
      ...beginRead(filter, pagingOf(context, other).maxPageSize, now, hit),
      expects: witness.id,
    };
    saveStream(context.db, { ...other, step, waitingSince: now });
  }

  const window = streamOf(streams, 'window');
  if (isFresh && window?.role === 'lead' && isReady(window) && !isCatchingUp({ streams }))
    expect(window, windowFilter(window, now), {
      rows: rowsInWindow(window.progress.batches, now),
      more: rows,
    });

  const recent = streamOf(streams, 'recent');
  const recently = recentRange(now);
  // A day's margin at each end, for the vendor's zone.
  const isRecent =
    witness.date !== null && witness.date <= now && holds(recently, weekOf(witness.date - DAY, now));
  const isUntested =
    range === null && !happenedWithin(trustOf(context, stream.source).get().dates.heldAt, DAY, now);
  if (isRecent && isUntested && recent && isReady(recent)) expect(recent, { by: 'date', range: recently });
}
