import { passItems, releaseItems } from '../alerts/outbox/items.ts';
import { hasSeveralKeys } from '../vendor/keys.ts';
import { sourceOf } from '../vendor/sources/registry.ts';
import type { Check } from '../vendor/sources/source.ts';
import { endBaselines, summariseBaselines } from './baseline/baselines.ts';
import type { PollingContext } from './context.ts';
import { endFirstCheck } from './first-checks.ts';
import { noteIfLate } from './late-checks.ts';
import type { Polling } from './polling.ts';
import { situationOf } from './situation.ts';
import { chooseChecks } from './tracker/choose-checks.ts';
import {
  isCatchingUp,
  type ListKey,
  type ListState,
  readerOf,
  recordOf,
  suspicionOf,
  taskId,
  wake,
} from './tracker/list.ts';
import { isInOrder, type Reply } from './tracker/reply.ts';
import { queryOf } from './tracker/requests.ts';
import { FEWEST_ROWS_MISSED } from './tracker/suspects.ts';
import { saveList, saveListCounts } from './tracker/table.ts';
import { afterReply, type NextRequest, type Outcome } from './tracker/tracker.ts';
import { factsOf, recordEmptied, recordRuledOut, recordServed, saveTrust } from './vendor-facts.ts';
import { stateAt, targetsOf } from './watched.ts';

/** A check that stops reading a dump measures it, and leaves the rest to this one. To the outbox that is one read. */
const FINISHED_BY: Partial<Record<Check, Check>> = { window: 'catch-up', recent: 'whole' };

/** Moves a list on by a reply. Call it inside the `write` that stores the reply's rows. */
export function commitReply(polling: Polling, key: ListKey, asked: NextRequest, reply: Reply): Outcome {
  const { db, budget, clock } = polling;
  const { source } = key;
  const { check, request } = asked;
  const isNextPage = request.is === 'read' && request.cursor.page > 1 && isInOrder(request, reply);
  recordServed(polling, { ...queryOf(request), source, check }, reply.rawCount, isNextPage);

  // Read afresh, since the list may have been cued while the request was under way.
  const before = stateAt(polling, key);
  const situation = situationOf(polling, key);
  const outcome = afterReply(before, asked, reply, situation);
  const { list, counts, trust, readAsOf } = outcome;
  const baselines = readAsOf === undefined ? null : endBaselines(polling, key, readAsOf);
  if (baselines?.left) wake(list, readerOf(list), clock.now()).hasNewIds = true;
  saveList(db, list);
  noteIfLate(db, before, list);
  if (counts !== situation.counts) saveListCounts(db, key, counts);
  if (trust !== situation.trust) saveTrust(polling, source, trust);
  if (baselines?.ended) summariseBaselines(polling);
  const hasLostRows = outcome.failure?.cause === 'emptied' && list.rows >= FEWEST_ROWS_MISSED;
  if (hasLostRows && !suspicionOf(before)) recordEmptied(polling, source);
  if (outcome.isTakenAsEmpty) noteEmptyList(polling, key);

  const [former, { ruledOutAt }] = [recordOf(before, check), recordOf(list, check)];
  if (ruledOutAt !== null && ruledOutAt !== former.ruledOutAt) recordRuledOut(polling, source, check);
  if (list.tasks[check]?.request) return outcome;

  const task = before.tasks[check];
  const wasPaid = reply.rawCount > 0 || (task?.paid ?? 0) > 0;
  const finisher = request.is === 'measure' && FINISHED_BY[check];
  if (finisher && list.tasks[finisher]) passItems(db, taskId(key, check), taskId(key, finisher));
  else if (wasPaid) releaseItems(db, taskId(key, check));
  if (task?.isRestored) endFirstCheck(polling, list);
  // Most checks are one empty reply, which changes no plan. A first one shows what the list costs.
  const hasNewCost = former.checkedAt === null || former.ruledOutAt !== ruledOutAt;
  const wasEventful = wasPaid || task?.failure || isCatchingUp(list);
  if (hasNewCost || check === 'search' || (wasEventful && hasOtherChecks(polling, list))) budget.invalidate();
  return outcome;
}

function hasOtherChecks(context: PollingContext, list: ListState): boolean {
  const { main, others, isMainReliedOn } = chooseChecks(list, factsOf(context, list.source));
  const { plan } = list;
  const isSame = String([main, ...others]) === String(Object.keys(plan.everyMs));
  return !isSame || isMainReliedOn !== plan.isMainReliedOn;
}

function noteEmptyList(context: PollingContext, key: ListKey): void {
  context.note({
    key: 'emptied',
    title: `A list of ${sourceOf(key.source).label} has had no rows for a week, so it is taken to be empty`,
    advice: 'Its findings are kept, and do not alert again if the rows return. Ask the vendor why they went.',
    domains:
      key.target.is === 'everything' && !hasSeveralKeys(context.settings)
        ? []
        : [...targetsOf(context.settings, key).domains.keys()],
  });
}
