import { MINUTE } from '../../src/base/time.ts';
import { siteOf } from '../../src/cli/listen.ts';
import { seededRandom } from '../../src/simulator/data/random.ts';
import { webhookCall } from '../../src/simulator/simulator.ts';
import { hookRoutes } from '../../src/web/hook-routes.ts';
import type { Rig } from '../../test/support/rig.ts';
import type { Arrival, Setup } from './scenario.ts';

const SECRET = 'secret-of-the-benchmark';

export const HOOK_SETTINGS = { api: { webhookSecret: SECRET }, http: { listen: 8080 } };

/** Answers a function that gives the real route each signed call that is due, with no socket. Arrivals begin now. */
export function beginCues(rig: Rig, { cues, seed }: Setup, arrivals: Arrival[]) {
  if (!cues) return undefined;
  const { fraction } = seededRandom(seed + 2);
  const start = rig.clock.now();
  const calls = arrivals
    .flatMap(({ afterMs, domain, username }) => {
      const draw = fraction();
      const at = start + afterMs - (draw < cues.lost + cues.early ? MINUTE : 0);
      return draw < cues.lost ? [] : { at, match: { value: domain, usernames: [username] } };
    })
    .sort((a, b) => b.at - a.at);

  return async function sendDue(): Promise<void> {
    while (calls.length > 0 && calls.at(-1).at <= rig.clock.now()) {
      const { at, match } = calls.pop();
      const route = hookRoutes(siteOf(rig.app));
      const { status } = await route.request('/hooks/whiteintel', webhookCall(SECRET, at, match));
      if (status !== 204) throw new Error(`A cue was answered with ${status}`);
    }
  };
}
