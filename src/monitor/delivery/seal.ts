import { type Bundle, bundle, FLOOD_WINDOW } from '../../core/bundling.ts';
import type { GroupSize } from '../../store/groups.ts';
import type { Context, Outlet } from '../context.ts';
import { describeSome, tagged } from '../groups.ts';
import { resolveIncidents } from './incidents.ts';

const FINDINGS_PER_REQUEST = 100;
const GROUPS_PER_SUMMARY = 10;

/**
 * Turns waiting items into messages, in one transaction. Call it under the channel's lock.
 * @param flush nothing is left waiting for a read or a flood to end, since the process is about to exit
 */
export function seal(context: Context, outlet: Outlet, flush: boolean): void {
  const { store, settings, clock } = context;
  const { name, channel } = outlet;
  if (!store.items.any(name)) return;
  store.write(() => {
    if (channel.audience !== 'machines') return sealGroups(context, outlet, flush);
    // One request's worth at a time, so that a critical finding can still overtake a long queue.
    const findings = store.items
      .takeWorst(name, FINDINGS_PER_REQUEST)
      .map((finding) => tagged(settings, finding));
    if (findings.length > 0) store.messages.add(name, { type: 'findings', findings }, clock.now());
  });
}

function sealGroups(context: Context, outlet: Outlet, flush: boolean): void {
  const { store, clock } = context;
  const { name, routing, channel } = outlet;
  const now = clock.now();
  const ready = store.items.readyGroups(name, flush ? Number.MAX_SAFE_INTEGER : now);
  const isPager = channel.audience === 'pager';
  const bundles = isPager
    ? ready.map((group) => ({ groups: [group], folded: false }))
    : bundleForPeople(context, name, ready, flush);

  for (const { groups, folded } of bundles) {
    const shown = describeSome(
      context,
      groups,
      GROUPS_PER_SUMMARY,
      { waitingFor: name },
      routing.scope === null,
    );
    const incident = isPager ? groups[0]?.key : undefined;
    if (shown.groups.length > 0) {
      store.messages.add(
        name,
        { type: 'alert', ...shown, folded: folded && groups.length > 1 },
        now,
        incident,
      );
    }
    if (incident) store.incidents.open({ channel: name, groupKey: incident });
    for (const { key } of groups) store.items.removeGroup(name, key);
  }
  // A group may have been closed while its alert was still waiting.
  if (isPager && bundles.length > 0) resolveIncidents(context);
}

function bundleForPeople(
  { store, clock }: Context,
  channel: string,
  ready: GroupSize[],
  flush: boolean,
): Bundle<GroupSize>[] {
  const now = clock.now();
  const lastFold = store.slot(`last-fold/${channel}`, { at: 0 });
  const bundles = bundle(ready, {
    messages: store.messages.countAlertsSince(channel, now - FLOOD_WINDOW),
    msSinceFold: flush ? Infinity : Math.abs(now - lastFold.get().at),
  });
  if (bundles.some(({ folded }) => folded)) lastFold.set({ at: now });
  return bundles;
}
