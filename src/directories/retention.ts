import { asTraces, type Retention } from '../findings/traces.ts';
import { actionErasures, moveSettledActions, removeSpentActions } from './containment/action-table.ts';
import { containAfterSlot } from './containment/queue.ts';
import type { DirectoryContext } from './context.ts';
import { directorySlot } from './status.ts';

export const directoryRetention: Retention<DirectoryContext> = {
  notesToErase: ({ db }, eraser) => actionErasures(db, eraser).events,
  traces: ({ db }, { eraser }) =>
    asTraces('records', [
      ...actionErasures(db, eraser).writes,
      ...directorySlot.rewrites(db, (value) => ({
        ...value,
        failure: value.failure && { ...value.failure, reason: eraser.redact(value.failure.reason) },
        cannotAct: value.cannotAct && { ...value.cannotAct, reason: eraser.redact(value.cannotAct.reason) },
      })),
      ...containAfterSlot.rewrites(db, (after) =>
        Object.fromEntries(Object.entries(after).filter(([domain]) => domain !== eraser.forgets)),
      ),
    ]),
  afterMove({ db }, from, to) {
    moveSettledActions(db, from, to);
    directorySlot(db, from).remove();
  },
  prune: ({ db, clock }) => removeSpentActions(db, clock.now()),
};
