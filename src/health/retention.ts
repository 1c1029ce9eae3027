import { asTraces, type Retention, uncounted } from '../findings/traces.ts';
import type { PollingContext } from '../polling/context.ts';
import { forgetWatches } from './coverage/record.ts';
import { faultsSlot } from './faults.ts';
import { announcedSlot } from './notice.ts';
import { eraseFromProblem } from './problem.ts';

export const healthRetention: Retention<PollingContext> = {
  traces: ({ db }, { eraser }) =>
    asTraces('records', [
      ...faultsSlot.rewrites(db, (faults) =>
        mapValues(faults, (fault) => ({ ...fault, detail: eraser.redact(fault.detail) })),
      ),
      ...announcedSlot.rewrites(db, (announced) =>
        mapValues(announced, (one) => ({ ...one, problem: eraseFromProblem(eraser, one.problem) })),
      ),
    ]),
  lastTraces: (context, { forgets }) => (forgets ? [uncounted(() => forgetWatches(context, forgets))] : []),
};

function mapValues<Value>(record: Record<string, Value>, change: (value: Value) => Value) {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}
