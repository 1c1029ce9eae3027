import assert from 'node:assert/strict';
import { createDelivery } from '../src/alerts/outbox/deliver.ts';
import { FLOOD_WINDOW } from '../src/alerts/outbox/draft.ts';
import { openIncident } from '../src/alerts/outbox/incidents.ts';
import { itemBacklogs } from '../src/alerts/outbox/items.ts';
import { addMessage, messageBacklogs } from '../src/alerts/outbox/messages.ts';
import type { Context } from '../src/app/context.ts';
import { infections, readWhole } from '../test/support/infections.ts';
import { openRig } from '../test/support/rig.ts';
import { atMost, percentile, rounded, show, type Target } from './report.ts';

const SIZES = [200, 20_000];
const WARM_UPS = 10;
const RUNS = 41;
const LESSER = { daysOld: 400, companyLogin: false };
const PAGER = { type: 'pagerduty', routingKey: 'k'.repeat(32) };

interface Queue {
  channel: Record<string, string>;
  fill(context: Context, count: number): void;
}

const QUEUES: Record<string, Queue> = {
  'sealed messages to a pager': {
    channel: PAGER,
    fill(context, count) {
      const { db } = context;
      db.write(() => {
        for (let index = 0; index < count; index++) {
          const incident = `incident-${index}`;
          openIncident(db, { channel: 'out', key: `open-${index}` }, null, [
            { caseId: -index, mildest: null },
          ]);
          addMessage(context, 'out', { type: 'resolved', incident }, incident);
        }
      });
    },
  },
  'unsealed alerts to Slack': {
    channel: { type: 'slack' },
    // Ten to a read, so that each waits by itself and not as part of a summary.
    fill(context, count) {
      context.db.write(() => {
        for (let read = 0; read < count / 10; read++) readWhole(context, infections(context, 10, LESSER));
      });
    },
  },
};

/**
 * The median processor time to choose, seal, send and record one critical alert, while others wait for its
 * channel. Time on the clock would add the waits for the disk, which hide a slow query.
 */
export async function benchOutbox(): Promise<Target[]> {
  const times: [string, number[]][] = [];
  for (const [name, queue] of Object.entries(QUEUES)) {
    const outboxes = [];
    for (const size of SIZES) outboxes.push({ ...(await openOutbox(queue, size)), samples: [] as number[] });
    // They take turns, so that warm-up and other load on the machine touch them alike.
    for (let run = 0; run < WARM_UPS + RUNS; run++) {
      for (const { timeOne, samples } of outboxes) samples.push(await timeOne());
    }
    await Promise.all(outboxes.map(({ close }) => close()));
    times.push([name, outboxes.map(({ samples }) => percentile(samples.slice(WARM_UPS), 0.5))]);
  }
  show(
    `One message, median of ${RUNS}`,
    ['waiting', ...SIZES.map((size) => `CPU ms behind ${size}`)],
    times.map(([name, bySize]) => [name, ...bySize.map(rounded)]),
  );
  return times.map(([name, [few, many]]) => atMost(`${name}, many ÷ few`, many / few, 2, '×'));
}

async function openOutbox({ channel, fill }: Queue, size: number) {
  const rig = await openRig({ channels: { out: channel } });
  const { context, clock } = rig;
  const { db } = context;
  fill(context, size);
  const waiting = () => (itemBacklogs(db)[0]?.count ?? 0) + (messageBacklogs(db)[0]?.pending ?? 0);

  return {
    async timeOne(): Promise<number> {
      clock.advance(FLOOD_WINDOW);
      const [fresh] = infections(context, 1);
      readWhole(context, [fresh]);
      const stop = new AbortController();
      const delivery = createDelivery({ ...context, signal: stop.signal }, rig.app.monitor.faults);
      // A delivery that is told to stop still records the message that it is sending.
      rig.receiver.replyWith(() => {
        stop.abort();
        return 200;
      });
      const before = process.cpuUsage();
      await delivery.deliverDue();
      const { user, system } = process.cpuUsage(before);
      assert.equal(rig.notices('out', 'alert').at(-1)?.groups[0].findings[0].id, fresh.id);
      return (user + system) / 1000;
    },
    async close() {
      assert.equal(waiting(), size);
      await rig.close();
    },
  };
}
