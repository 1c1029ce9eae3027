import { z } from 'zod';
import { DAY, happenedWithin } from '../../base/time.ts';
import { defineSlot, field } from '../../db/slot.ts';
import type { Operation } from '../../vendor/client/gate.ts';
import { emptyRepliesOf } from '../../vendor/quotas/credits.ts';
import { sourceOf } from '../../vendor/sources/registry.ts';
import type { PollingContext } from '../context.ts';
import { methodOf } from '../tracker/methods.ts';
import type { Paging } from '../tracker/page-read.ts';
import type { StreamKey } from '../tracker/stream.ts';

/** By key id and operation: what the vendor's pages have been like. `hasEnded`: one past the first was empty. */
const servedSlot = defineSlot(
  'served',
  z.object({
    largestPage: field.amount,
    highestPage: field.amount,
    isCut: field.flag,
    hasEnded: field.flag,
    ruledOutAt: field.optionalAmount,
  }),
);

type Asker = Pick<StreamKey, 'source' | 'method'>;

export function operationOf(asker: Asker): Operation {
  return methodOf(asker).isByArrival ? 'last-leaks' : sourceOf(asker.source).operation;
}

function servedTo({ db, settings }: PollingContext, asker: Asker) {
  return servedSlot(db, settings.keyId, operationOf(asker));
}

export function pagingOf(context: PollingContext, asker: Asker): Paging {
  const { hasEnded, ruledOutAt, ...served } = servedTo(context, asker).get();
  return {
    ...served,
    maxPageSize: sourceOf(asker.source).maxPageSize,
    isEndless: !hasEnded && happenedWithin(ruledOutAt, DAY, context.clock.now()),
    emptyReplies: emptyRepliesOf(context, operationOf(asker)),
  };
}

/** @param isNextPage the reply follows on from the page before it, in a read */
export function recordServed(
  context: PollingContext,
  asker: Asker,
  { limit, page }: { limit: number; page: number },
  rows: number,
  isNextPage: boolean,
): void {
  const slot = servedTo(context, asker);
  const before = slot.get();
  const { largestPage, highestPage, isCut, hasEnded } = before;
  const after =
    rows === 0
      ? { ...before, hasEnded: hasEnded || page > 1 }
      : {
          ...before,
          largestPage: Math.max(largestPage, rows),
          highestPage: Math.max(highestPage, page),
          isCut:
            rows <= largestPage &&
            (isCut || (isNextPage && limit === largestPage && limit < sourceOf(asker.source).maxPageSize)),
        };
  if (JSON.stringify(after) !== JSON.stringify(before)) slot.set(after);
}

/** Where pages past the end are never empty, one stream's false hits save all the others theirs. */
export function recordRuledOut(context: PollingContext, asker: Asker): void {
  servedTo(context, asker).update((served) => ({ ...served, ruledOutAt: context.clock.now() }));
}
