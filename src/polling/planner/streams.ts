import { isKeyResting } from '../../vendor/gate.ts';
import { keyLabel } from '../../vendor/keys.ts';
import type { Check } from '../../vendor/sources/source.ts';
import type { PollingContext } from '../context.ts';
import { checksOf, type ListPlan, readerOf, recordOf } from '../tracker/list.ts';
import { isReady, type Turn, turnsOf } from '../tracker/turns.ts';
import { flatKey } from '../watched.ts';
import { createBudget } from './budget.ts';
import type { Limit } from './planner.ts';
import type { PlannedList } from './planning.ts';

// `status` and `plan` show each check of each list as a stream.

/** Why a stream is not making a request at this moment. */
export type Wait = 'turn' | 'interval' | 'credits' | 'spare-credits' | 'retry' | 'key-refused' | 'not-needed';

export interface StreamReport extends ReturnType<typeof flatKey>, ReturnType<typeof keyLabel> {
  method: Check;
  role: 'lead' | 'cover' | 'cross-check' | 'background' | 'idle';
  intervalMs: number;
  limitedBy: Limit;
  checkedAt: number | null;
  waitsFor: Wait;
  /** When a wait for the interval or a retry ends. */
  nextAt: number | null;
  failure: string | null;
}

/** As the next plan would have them. It writes nothing. */
export function streamReports(context: PollingContext, budget = createBudget(context)): StreamReport[] {
  const now = context.clock.now();
  const isKeyRefused = isKeyResting(context, now);

  function waitOf(source: string, turn: Turn | undefined): Pick<StreamReport, 'waitsFor' | 'nextAt'> {
    if (!turn) return { waitsFor: 'not-needed', nextAt: null };
    if (isKeyRefused) return { waitsFor: 'key-refused', nextAt: null };
    const nextAt = isReady(turn, now) ? null : turn.since + turn.waitMs;
    if (nextAt !== null && turn.isWoken) return { waitsFor: 'retry', nextAt };
    if (budget.shortOf(source, 'due')) return { waitsFor: 'credits', nextAt: null };
    if (nextAt !== null) return { waitsFor: 'interval', nextAt };
    return { waitsFor: budget.shortOf(source, turn.reason) ? 'spare-credits' : 'turn', nextAt: null };
  }

  function streamsOf({ list, plan, checks }: PlannedList): StreamReport[] {
    const state = { ...list.state, plan };
    const turns = turnsOf(state);
    return checksOf(state).map((method) => {
      const planned = checks.find(({ check }) => check === method);
      const backgroundMs = method === readerOf(state) ? plan.backgroundMs : null;
      return {
        ...keyLabel(context.settings),
        ...flatKey(context.settings, list),
        method,
        role: planned ? roleOf(method, plan) : backgroundMs === null ? 'idle' : 'background',
        intervalMs: planned?.intervalMs ?? backgroundMs ?? list.intervalMs,
        limitedBy: planned?.limitedBy ?? 'interval',
        checkedAt: recordOf(state, method).checkedAt,
        ...waitOf(
          list.source,
          turns.find(({ check }) => check === method),
        ),
        failure: state.tasks[method]?.failure?.message ?? null,
      };
    });
  }

  const { lists, searches } = budget.plan();
  return lists
    .flatMap((one) => [one, ...searches.filter(({ list }) => list.source === one.list.source)])
    .flatMap(streamsOf);
}

function roleOf(check: Check, { main, isMainReliedOn }: ListPlan): StreamReport['role'] {
  return check === main ? 'lead' : isMainReliedOn ? 'cross-check' : 'cover';
}
