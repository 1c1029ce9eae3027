import type { Database } from '../../db/database.ts';
import { containAfterSlot } from '../../directories/containment/queue.ts';
import { directorySlot } from '../../directories/status.ts';
import { type Eraser, otherDomains } from '../../findings/eraser.ts';
import { faultsSlot } from '../../health/faults.ts';
import { announcedSlot } from '../../health/notice.ts';
import { eraseFromProblem } from '../../health/problem.ts';
import { eraseFromFailure } from '../../vendor/failure.ts';
import { keyFailureSlot } from '../../vendor/gate.ts';
import { watchlistSlot } from '../../vendor/watchlist.ts';

/** A write for each slot that names the erased. */
export function slotErasures(db: Database, eraser: Eraser): (() => void)[] {
  return [
    ...keyFailureSlot.rewrites(db, (value) => ({
      ...value,
      failure: eraseFromFailure(eraser, value.failure),
    })),
    ...watchlistSlot.rewrites(db, (value) => ({
      ...value,
      listed: value.listed && otherDomains(eraser, value.listed),
      askedAbout: otherDomains(eraser, value.askedAbout),
    })),
    ...directorySlot.rewrites(db, (value) => ({
      ...value,
      failure: value.failure && { ...value.failure, reason: eraser.redact(value.failure.reason) },
      cannotAct: value.cannotAct && { ...value.cannotAct, reason: eraser.redact(value.cannotAct.reason) },
    })),
    ...containAfterSlot.rewrites(db, (after) =>
      Object.fromEntries(Object.entries(after).filter(([domain]) => domain !== eraser.forgets)),
    ),
    ...faultsSlot.rewrites(db, (faults) =>
      mapValues(faults, (fault) => ({ ...fault, detail: eraser.redact(fault.detail) })),
    ),
    ...announcedSlot.rewrites(db, (announced) =>
      mapValues(announced, (one) => ({ ...one, problem: eraseFromProblem(eraser, one.problem) })),
    ),
  ];
}

function mapValues<Value>(record: Record<string, Value>, change: (value: Value) => Value) {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}
