import { SECOND } from '../../base/time.ts';
import type { Enricher } from '../../findings/enrich.ts';
import type { InfectionContext } from '../../findings/kinds/stealer.ts';
import { slotMs } from '../../vendor/gate.ts';
import type { Polling } from '../polling.ts';
import { askForMachines, MACHINES_PER_CALL, mayAsk } from './ask.ts';
import { hasLogId, type MachineRecords, viewKeyOf, viewOf } from './record.ts';

/** No alert waits for more. The other machines of a poll are read after it. */
const CALLS_PER_POLL = 2;
/** On top of the throttle. */
const PATIENCE = 15 * SECOND;

/**
 * Adds what the whole infection record says to stealer sightings.
 * @param poll counts the calls, which all pages of one poll share
 * @param records gets each record that is read
 */
export function infectionContext(
  context: Polling,
  poll: { contextCalls: number },
  records: MachineRecords,
): Enricher {
  function giveUp(error: unknown): never {
    poll.contextCalls = CALLS_PER_POLL;
    throw error;
  }

  return {
    name: 'infection context',
    deadlineMs: CALLS_PER_POLL * slotMs(context) + PATIENCE,
    async lookUp(sightings, learned, signal) {
      const logins = sightings.filter(hasLogId);
      const ids = [...new Set(logins.map(({ details }) => details.logId))];
      while (ids.length > 0 && !signal.aborted && poll.contextCalls < CALLS_PER_POLL && mayAsk(context)) {
        poll.contextCalls += 1;
        const read = await askForMachines(context, ids.splice(0, MACHINES_PER_CALL)).catch(giveUp);
        const views = new Map<string, InfectionContext>();
        for (const login of logins) {
          const record = read.get(login.details.logId);
          if (!record) continue;
          const details = views.get(viewKeyOf(login)) ?? viewOf(context, record, login).details;
          views.set(viewKeyOf(login), details);
          records.set(record.logId, record);
          learned.set(login.id, details);
        }
      }
    },
  };
}
