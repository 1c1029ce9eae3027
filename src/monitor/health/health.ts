import { randomUUID } from 'node:crypto';
import type { Message } from '../../channels/channel.ts';
import type { HealthNotice } from '../../core/notice.ts';
import { DAY } from '../../core/time.ts';
import type { Context, Outlet } from '../context.ts';
import { watchedStreams } from '../watched.ts';
import { announce, asHeardBy, markAnnounced } from './announce.ts';
import type { Faults } from './faults.ts';
import type { CurrentProblem } from './problem.ts';
import { currentProblems, faultProblems } from './problems.ts';

export function createHealth(context: Context, faults: Faults, heartbeat: () => Promise<void>) {
  const { store, outlets, clock } = context;
  /** Notices that went around the outbox, by channel. */
  const direct = new Map<Outlet, { message: Message & { notice: HealthNotice }; isDelivered: boolean }>();

  function review(asOf: number): boolean {
    faults.publish();
    // So that their recovery is announced in the usual way, and their start is not repeated.
    for (const [outlet, { message, isDelivered }] of direct) {
      if (isDelivered) markAnnounced(context, outlet, message.notice.problem);
      direct.delete(outlet);
    }
    const streams = watchedStreams(context);
    const problems = currentProblems(context, { asOf, streams });
    announce(context, problems);
    return streams.some(({ checkedAt }) => checkedAt !== null) && !problems.some(({ blocking }) => blocking);
  }

  // The outbox is in the database, so word that the database fails cannot go through it.
  async function tellDirectly(outlet: Outlet, current: CurrentProblem): Promise<void> {
    const problem = asHeardBy(outlet, current);
    if (!problem) return;
    const now = clock.now();
    let told = direct.get(outlet);
    if (!told || now - told.message.createdAt >= DAY) {
      const notice: HealthNotice = { type: 'health', state: told ? 'ongoing' : 'started', problem };
      told = {
        message: { id: `msg_${randomUUID()}`, createdAt: now, notice, settledRecipients: [] },
        isDelivered: false,
      };
      direct.set(outlet, told);
    }
    if (!told.isDelivered) told.isDelivered = (await outlet.channel.send(told.message)).result !== 'retry';
  }

  /** Announces what has changed, and sends the heartbeat if polls and deliveries work. */
  return async function checkHealth(asOf = clock.now()): Promise<void> {
    await store.withLock('health', async () => {
      const isWorking = await faults.guard('health', () => review(asOf));
      if (isWorking === true) await heartbeat();
      const [fault] =
        isWorking === 'failing' ? faultProblems(faults.own().filter(({ cause }) => cause !== 'redis')) : [];
      if (fault) await Promise.all(outlets.map((outlet) => tellDirectly(outlet, fault)));
    });
  };
}
