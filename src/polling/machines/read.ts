import { addMachineToAccounts } from '../../accounts/arrivals.ts';
import { accountsOfCase } from '../../accounts/of-case.ts';
import { machineBackoff } from '../../base/retry.ts';
import { count } from '../../base/text/wording.ts';
import { recordChange } from '../../cases/changes.ts';
import { LEAKBELL } from '../../cases/event.ts';
import type { Machine } from '../../cases/machines.ts';
import {
  addMachineToFindings,
  countMachineTry,
  dueMachines,
  markMachineRead,
  setMachineState,
} from '../../cases/machines.ts';
import { worstFindings } from '../../cases/members.ts';
import { isWatchedFor } from '../../cases/summary.ts';
import { getCase } from '../../cases/table.ts';
import { enrich } from '../../findings/enrich.ts';
import { isRecent } from '../../findings/kinds/kind.ts';
import { EVERYBODY } from '../../targets/actor.ts';
import type { InfectionRow } from '../../vendor/rows/infection.ts';
import { ingest } from '../intake/ingest.ts';
import { bestEffort, type Chore, type Polling } from '../polling.ts';
import { askForMachines, isBackingOff, MACHINES_PER_CALL, machinesOfKey, mayAsk } from './ask.ts';
import { lowerOnceRead, othersToLookUp } from './lowering.ts';
import { hasLogId, viewOf } from './record.ts';
import { leadOf, untoldOfCase, withoutErased } from './untold.ts';

/** After so many, a machine is asked for alone, in case it is the one that makes the call fail. */
const TRIES_TOGETHER = 3;
/** From then on, a reply without a machine's record means that there is none. They take about four hours. */
const TRIES_FOR_MISSING = 9;
/** Old-dated infections come by the thousand, and must leave credits for the machines of new ones. */
const CREDITS_LEFT_BY_OLD = 4;

/** Asks for the newest machines that could not be read when their infections were found. */
export function nextMachineRead(polling: Polling): Chore | undefined {
  const now = polling.clock.now();
  const due = dueMachines(polling.db, machinesOfKey(polling), now, MACHINES_PER_CALL);
  const [newest] = due;
  if (!newest || isBackingOff(polling)) return undefined;
  const left = isRecent({ occurredAt: newest.datedAt }, now) ? 0 : CREDITS_LEFT_BY_OLD;
  if (!mayAsk(polling, 1 + left)) return undefined;
  const together = due.filter(({ tries }) => tries < TRIES_TOGETHER);
  const leastTried = due.toSorted((a, b) => a.tries - b.tries).slice(0, 1);
  return () => readMachines(polling, together.length > 0 ? together : leastTried);
}

async function readMachines(polling: Polling, due: Machine[]): Promise<void> {
  const { db, clock, log } = polling;
  // Counted first, so that a record that crashes the worker is backed off from too.
  db.write(() => {
    for (const { caseId, tries } of due) countMachineTry(db, caseId, clock.now() + machineBackoff(tries + 1));
  });
  const ids = [...new Set(due.map(({ logId }) => logId))];
  const records = await bestEffort(polling, 'Reading infected machines', () => askForMachines(polling, ids));
  if (!records) return;

  const toLookUp = due.flatMap(({ caseId, logId }) => {
    const learned = learn(polling, caseId, records.get(logId));
    if (!learned) return [];
    return [
      ...learned.untold,
      ...othersToLookUp(polling, [learned.lead], new Map([[logId, learned.record]])),
    ];
  });
  const enrichers = polling.directories.size > 0 ? [polling.lookups.enricher('machines', clock.now())] : [];
  const enriched = await enrich(enrichers, toLookUp, log);
  db.write(() => {
    for (const { caseId, logId, tries } of due) {
      // Worked out again, since a purge may have run while the directory was asked.
      const learned = learn(polling, caseId, records.get(logId));
      if (learned) commit(polling, caseId, { ...learned, untold: learned.untold.map(enriched) });
      else if (tries + 1 >= TRIES_FOR_MISSING) setMachineState(db, caseId, 'unavailable');
    }
  });
}

/** What a record adds to a case. Null if there is no record, or the case has gone, or its domain has left its organisation. */
function learn(polling: Polling, caseId: number, whole: InfectionRow | undefined) {
  const { db, settings } = polling;
  const findings = worstFindings(db, { caseId }).filter(hasLogId);
  const lead = leadOf(findings.filter((one) => isWatchedFor(settings, one)));
  if (!whole || !lead) return null;
  const record = withoutErased(polling, whole, lead);
  const view = viewOf(polling, record, lead);
  return { lead, record, view, untold: untoldOfCase(polling, lead, view) };
}

function commit(
  polling: Polling,
  caseId: number,
  { lead, record, view, untold }: NonNullable<ReturnType<typeof learn>>,
): void {
  const { db, clock } = polling;
  const loginsIn = () =>
    accountsOfCase(polling, EVERYBODY, caseId).reduce((sum, { hosts }) => sum + hosts.length, 0);
  const knownLogins = loginsIn();
  markMachineRead(db, caseId, view.logins);
  addMachineToFindings(db, caseId, view.details);
  ingest(polling, untold, {
    isHistory: () => false,
    heldBy: null,
    machines: new Map([[record.logId, record]]),
  });
  const one = getCase(db, caseId);
  if (one) addMachineToAccounts(polling, caseId, one.organisation);
  // Its alert has said that the machine was not checked yet.
  if (untold.length === 0 && one?.alertedAt) {
    const added = loginsIn() - knownLogins;
    const note = `The machine was checked, and adds ${added > 0 ? count(added, 'login') : 'no account'} to reset`;
    recordChange(polling, getCase(db, caseId) ?? one, {
      at: clock.now(),
      actor: LEAKBELL,
      type: 'updated',
      note,
    });
  }
  lowerOnceRead(polling, lead, record);
}
