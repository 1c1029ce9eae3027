import { SECOND } from '../../src/base/time.ts';
import { actionsOf, organisationsWithActions } from '../../src/directories/containment/action-table.ts';
import { newestFindings } from '../../src/findings/search.ts';
import { startDirectory } from '../../src/simulator/directories/stand-in.ts';
import type { Rig } from '../../test/support/rig.ts';
import type { Result } from './arrivals.ts';
import type { Arrival } from './scenario.ts';

/** Assumed for each call to the directory, a sign-in too. It was not measured against the live service. */
const CALL_MS = 300;
/** The worker looks for actions once a second, and each is taken to wait all of that. */
const TICK = SECOND;

export interface Contained {
  /** Each from when its infection was listed. As everywhere here, an alert counts from its commit. */
  ended: { alertMs: number; endedMs: number }[];
  overLimit: number;
  /** Critical infections within the limit whose sessions were not ended. */
  missed: number;
  /** Calls for any other account, or for one a second time. */
  stray: number;
}

export type Containing = Awaited<ReturnType<typeof openContainment>>;

/** One Entra ID stand-in for every organisation, which has the account of each arrival. */
export async function openContainment(arrivals: Arrival[]) {
  let clock: Rig['clock'] | undefined;
  const users = arrivals.map(({ username }) => ({ login: username }));
  const directory = await startDirectory({ type: 'entra', users, now: () => clock?.now() ?? 0 });
  directory.onRequest(() => void clock?.advance(CALL_MS));

  return {
    close: directory.close,

    settingsFor(domains: string[]) {
      const entry = { directory: directory.settings, contain: { auto: true } };
      const organisations = domains.map((domain, place) => [
        `client-${place}`,
        { domains: [domain], ...entry },
      ]);
      return { domains: [], organisations: Object.fromEntries(organisations) };
    },

    attach(rig: Rig): void {
      clock = rig.clock;
    },

    async tick({ context, clock, app }: Rig): Promise<void> {
      if (organisationsWithActions(context.db).length === 0) return;
      clock.advance(TICK);
      await app.monitor.deliverDue();
    },

    result({ context: { db } }: Rig, found: Result['found'], start: number): Contained {
      const endedAt = new Map(directory.changes.toReversed().map(({ login, at }) => [login, at]));
      // An old-dated one holds no company login here, and so is not critical.
      const critical = found.filter(({ ageMs }) => ageMs === 0);
      const ended = critical.flatMap(({ username, afterMs, delay }) => {
        const at = endedAt.get(username);
        return at === undefined ? [] : { alertMs: delay, endedMs: at - start - afterMs };
      });
      const overLimit = critical.filter(({ username }) => {
        const [{ caseId }] = newestFindings(db, { account: username }, 1);
        return actionsOf(db, caseId).some(({ reason }) => reason?.startsWith('the limit of'));
      }).length;
      return {
        ended,
        overLimit,
        missed: critical.length - ended.length - overLimit,
        stray: directory.changes.length - ended.length,
      };
    },
  };
}
