import { releaseItems } from '../alerts/outbox/items.ts';
import type { PollingContext } from './context.ts';
import { applyEffect } from './effects.ts';
import { advanceFirstCheck } from './first-checks.ts';
import { recordRuledOut, recordServed } from './planner/paging.ts';
import { conditionsOf } from './planner/trust.ts';
import type { Polling } from './polling.ts';
import { situationOf } from './situation.ts';
import { withChange } from './tracker/change-rate.ts';
import type { Advance, MethodName, Step } from './tracker/method.ts';
import { methodOf, requestOf } from './tracker/methods.ts';
import { isInOrder, type PageResult } from './tracker/page-read.ts';
import { rolesOf } from './tracker/roles.ts';
import { type Stream, streamId } from './tracker/stream.ts';
import { saveStream } from './tracker/stream-table.ts';
import { listAt, listKeyOf } from './watched.ts';

/**
 * Moves a stream on by the reply to `step`. Call it inside the `write` that stores the reply's rows.
 * Answers why the read cannot go on, if it cannot.
 */
export function commitStep(polling: Polling, stream: Stream, step: Step, result: PageResult): string | null {
  const { db, budget, clock } = polling;
  const isNextPage = step.stage === 'pages' && step.cursor.page > 1 && isInOrder(step, result);
  recordServed(polling, stream, requestOf(step), result.rawCount, isNextPage);

  const counted = withReply(stream, step, result, clock.now());
  const advance = methodOf(stream).advance(counted, step, result, situationOf(polling, stream));
  const { changes, effects = [] } = advance;
  const next = scheduled(counted, advance, clock.now());
  saveStream(db, next);
  if (changes?.ruledOutAt) recordRuledOut(polling, stream);
  if (!next.step && counted.paid > 0) releaseItems(db, streamId(stream));

  let stuck: string | null = null;
  for (const effect of effects) {
    if (effect.is === 'stuck') stuck = effect.reason;
    else applyEffect(polling, next, effect);
  }
  if (stream.isRestored && !next.step) advanceFirstCheck(polling, stream);
  // Most polls are one empty reply, which changes no role.
  const wasEventful = counted.paid > 0 || stream.failure !== null || effects.some(({ is }) => is === 'gap');
  // A first poll shows what the list costs.
  const hasNewCost = stream.checkedAt === null || stream.ruledOutAt !== next.ruledOutAt;
  if (!next.step && (hasNewCost || (wasEventful && haveRolesChanged(polling, stream)))) budget.invalidate();
  return stuck;
}

function withReply(stream: Stream, { stage }: Step, { rawCount, unseen }: PageResult, now: number): Stream {
  const isPaid = rawCount > 0 && stage !== 'depth';
  const isChange =
    stream.checkedAt !== null && stream.paid === 0 && (stage === 'probe' ? isPaid : unseen > 0);
  return { ...(isChange ? withChange(stream, now) : stream), paid: stream.paid + Number(isPaid) };
}

// A stream with more to do goes to the back of its lane, so that a long read yields between pages.
function scheduled(stream: Stream, { step, changes }: Advance<MethodName>, now: number): Stream {
  const isChecked = changes?.checkedAt !== undefined;
  return {
    ...stream,
    ...changes,
    step,
    beganAt: step && ((stream.step && stream.beganAt) ?? now),
    paid: step ? stream.paid : 0,
    gaps: isChecked ? gapsAfterCheck(stream, now) : stream.gaps,
    intervalAtCheck: isChecked ? stream.intervalMs : stream.intervalAtCheck,
    // A read that goes nowhere gets good replies too, so only its end shows that such a failure is over.
    failure: !isChecked && stream.failure?.cause === 'endless' ? stream.failure : null,
    waitingSince: step ? now : null,
    pausedUntil: 0,
  };
}

function gapsAfterCheck({ role, checkedAt, gaps }: Stream, now: number): number[] {
  return role === 'lead' && checkedAt !== null ? [...gaps.slice(-1), now - checkedAt] : [];
}

function haveRolesChanged(context: PollingContext, stream: Stream): boolean {
  const list = listAt(context, listKeyOf(stream));
  const roleOf = rolesOf(list, conditionsOf(context, list.source));
  return list.streams.some((one) => one.role !== roleOf(one));
}
