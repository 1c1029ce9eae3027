import type { Failure } from '../../core/stream.ts';
import type { Context } from '../context.ts';

/** A refused key stops every stream, so it is kept once, not on each of them. */
export function keyFailureSlot({ store }: Context) {
  return store.slot<{ failure: Failure | null; pausedUntil: number }>('key-failure', {
    failure: null,
    pausedUntil: 0,
  });
}
