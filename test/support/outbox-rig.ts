import { MINUTE } from '../../src/base/time.ts';
import { triage } from '../../src/cases/triage.ts';
import { findingById } from '../../src/findings/search.ts';
import { operator } from '../../src/targets/actor.ts';
import { onlySources, startRig } from './rig.ts';

export const CHAT = { type: 'slack', health: false };
export const HOOK = { type: 'webhook', health: false };
export const PAGER = { type: 'pagerduty', routingKey: 'k'.repeat(32), health: false };

/** A rig whose baseline is over, for tests of delivery alone. */
export async function startOutboxRig(channels, options = {}) {
  const rig = await startRig({ channels, sources: onlySources('stealer') }, {}, undefined, options);
  await rig.sweep();
  rig.attempts.length = 0;
  const events = (action) =>
    rig.receiver
      .accepted()
      .map(({ json }) => json)
      .filter(({ event_action }) => event_action === action);

  return Object.assign(rig, {
    alerts: (channel = 'chat') => rig.notices(channel, 'alert'),
    triggers: () => events('trigger'),
    resolves: () => events('resolve'),
    /** Runs the delivery job alone: once, or for a length of virtual time. */
    async deliver(ms = 0, tickMs = MINUTE) {
      const end = rig.clock.now() + ms;
      await rig.app.monitor.deliverDue();
      while (rig.clock.now() < end) {
        rig.clock.advance(tickMs);
        await rig.app.monitor.deliverDue();
      }
    },
    resolve(sightings) {
      const targets = sightings.map(({ id }) => ({ caseId: findingById(rig.context.db, id).caseId }));
      return triage(rig.context, operator(), { targets, status: 'resolved' });
    },
  });
}

/** How many groups some alerts stand for, shown or not. */
export function groupsIn(alerts) {
  return alerts.reduce((sum, { groups, omitted }) => sum + groups.length + omitted.groups, 0);
}
