import type { Context } from '../context.ts';

/** Tells pagers about the groups that have no open or acknowledged finding left. Call it inside `write`. */
export function resolveIncidents({ store, clock }: Pick<Context, 'store' | 'clock'>): void {
  for (const { channel, groupKey } of store.incidents.takeFinished()) {
    store.messages.add(channel, { type: 'resolved', groupKey }, clock.now(), groupKey);
  }
}
