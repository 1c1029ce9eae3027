import { triage } from '../../src/cases/triage.ts';
import { operator } from '../../src/targets/actor.ts';
import { onlySources, startRig } from '../support/rig.ts';

export const ACME = { domains: [], organisations: { acme: { domains: ['example.com', 'example.org'] } } };

/** A rig whose baseline is over, with what a person would ask it about cases. */
export async function startCaseRig(settings = {}, beforeBaseline = (_data) => {}, options = {}) {
  const rig = await startRig(
    { sources: onlySources('stealer', 'combolist'), ...settings },
    {},
    undefined,
    options,
  );
  beforeBaseline(rig.vendor.data);
  await rig.sweep();
  return withCases(rig);
}

export function withCases(rig) {
  const json = async (...args) => JSON.parse((await rig.cli('cases', ...args, '--json')).stdout);
  return Object.assign(rig, {
    cases: json,
    /** `acknowledged by analyst-1`, for each event of a case. */
    history: async (id) =>
      (await json(id)).events.map(({ type, actor }) => (actor === 'leakbell' ? type : `${type} by ${actor}`)),
    /** On the rig's clock, unlike a command. */
    decide: (caseId, status, note?) =>
      triage(rig.context, operator('analyst-1'), { targets: [{ caseId }], status, note }),
    /** The text that a chat channel was sent, message by message. */
    said: (channel = 'chat') =>
      rig.receiver
        .accepted()
        .filter(({ path }) => path === `/${channel}`)
        .map(({ body }) => body),
    /** `trigger 1`, `resolve 1`: a pager's events, with its incidents numbered. */
    paged(channel = 'pager') {
      const events = rig.receiver
        .accepted()
        .filter(({ path }) => path === `/${channel}`)
        .map(({ json }) => json);
      const keys = [...new Set(events.map(({ dedup_key }) => dedup_key))];
      return events.map(({ event_action, dedup_key }) => `${event_action} ${keys.indexOf(dedup_key) + 1}`);
    },
  });
}
