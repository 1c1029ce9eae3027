import { describe, expect, test } from 'vitest';
import { hasItems } from '../../src/alerts/outbox/items.ts';
import { HOUR, MINUTE, SECOND } from '../../src/base/time.ts';
import { incidentKeyOf } from '../../src/cases/joining.ts';
import { markSeen } from '../../src/findings/seen-set.ts';
import { statusOf } from '../../src/health/status.ts';
import { operator } from '../../src/targets/actor.ts';
import { endRead, infections, readPage, readWhole } from '../support/infections.ts';
import { CHAT, groupsIn, HOOK, PAGER, startOutboxRig } from '../support/outbox-rig.ts';

const OLD = { daysOld: 400 };
const start = () => startOutboxRig({ chat: CHAT, hook: HOOK, pager: PAGER }, { fast: true });
const keysOf = (events) => [...new Set(events.map(({ dedup_key }) => dedup_key))];

describe('old-dated infections', () => {
  test('from the vendor make one summary and one page, stay open, and all reach the webhook', async () => {
    const rig = await start();
    for (let machine = 0; machine < 31; machine++)
      rig.vendor.data.addInfection('example.com', { logins: 2, log_date: '2024-03-01' });
    await rig.sweep();

    expect(rig.alerts()).toMatchObject([{ oldDated: true, omitted: { groups: 21, findings: 42 } }]);
    expect(rig.triggers()).toMatchObject([
      { payload: { summary: 'HIGH · 31 older infections with 62 new findings' } },
    ]);
    expect(rig.alerted()).toHaveLength(62);
    expect(statusOf(rig.context, operator()).findings.needingAction).toBe(62);
  });

  test.each([
    [10, 31, 10],
    [11, 31, 1],
    [11, null, 1],
    [11, 29, 11],
  ])('%i that are %s days old make %i pages', async (count, daysOld, pages) => {
    const rig = await start();
    readWhole(rig.context, infections(rig.context, count, { daysOld }));
    await rig.deliver();
    expect(rig.triggers()).toHaveLength(pages);
  });

  test('make one summary when they come three to a page, and a fresh one among them goes at once', async () => {
    const rig = await start();
    const [fresh] = infections(rig.context, 1);
    for (let page = 0; page < 30; page++) {
      readPage(rig.context, [...(page === 8 ? [fresh] : []), ...infections(rig.context, 3, OLD)]);
      await rig.deliver();
      expect(keysOf(rig.triggers())).toEqual(page < 8 ? [] : [incidentKeyOf(fresh)]);
      rig.clock.advance(6 * SECOND);
    }
    expect(rig.alerted()).toHaveLength(91);
    endRead(rig.context);
    await rig.deliver();

    for (const channel of ['chat', 'pager'])
      expect(rig.alerts(channel).map((alert) => groupsIn([alert]))).toEqual([1, 90]);
  });

  test('do not hold up a lone one, in mid-read or in the read after a summary', async () => {
    const rig = await start();
    readWhole(rig.context, infections(rig.context, 20, OLD));
    await rig.deliver();
    const [known, lone] = infections(rig.context, 2, OLD);
    markSeen(rig.context.db, known.id);
    readPage(rig.context, [lone, known]);
    await rig.deliver();
    expect(keysOf(rig.triggers())).toEqual([expect.any(String), incidentKeyOf(lone)]);
  });

  test('are told within ten minutes when their read pauses, and within a minute if they are few', async () => {
    const rig = await start();
    readPage(rig.context, infections(rig.context, 2, OLD));
    await rig.deliver(MINUTE);
    expect(groupsIn(rig.alerts())).toBe(2);
    readPage(rig.context, infections(rig.context, 20, OLD));
    await rig.deliver(10 * MINUTE);
    expect(groupsIn(rig.alerts())).toBe(22);
    rig.clock.advance(5 * HOUR);
    readPage(rig.context, infections(rig.context, 20, OLD));
    await rig.deliver(10 * MINUTE);
    expect(groupsIn(rig.alerts())).toBe(42);
  });

  test.each(['deliverDue', 'flush'])(
    'of a long read are one incident and an update an hour under %s, which is no problem',
    async (send) => {
      const rig = await start();
      for (let minute = 0; minute < 180; minute += 5) {
        readPage(rig.context, infections(rig.context, 20, OLD));
        if (minute === 90) await rig.restart();
        await rig.app.monitor[send]();
        rig.clock.advance(5 * MINUTE);
        expect(statusOf(rig.context, operator()).problems.map(({ key }) => key)).not.toContain(
          'undelivered/chat',
        );
      }
      endRead(rig.context);
      await rig.deliver();

      expect(rig.alerts().length).toBeLessThanOrEqual(5);
      expect(groupsIn(rig.alerts())).toBe(720);
      expect(keysOf(rig.triggers())).toHaveLength(1);
    },
  );

  test('page again, and soon, only when they get worse', async () => {
    const rig = await start();
    for (const companyLogin of [false, true]) {
      readPage(rig.context, infections(rig.context, 20, { ...OLD, companyLogin }));
      await rig.deliver(10 * MINUTE);
    }
    readWhole(rig.context, infections(rig.context, 20, { ...OLD, companyLogin: false }));
    await rig.deliver();

    const [high, critical] = keysOf(rig.triggers());
    expect(rig.triggers().map(({ dedup_key }) => dedup_key)).toEqual([high, critical, critical]);
  });

  test("resolve their incident when the last is closed, an update's included", async () => {
    const rig = await start();
    const [first, later] = [infections(rig.context, 20, OLD), infections(rig.context, 5, OLD)];
    readPage(rig.context, first);
    await rig.deliver(10 * MINUTE);
    readWhole(rig.context, later);
    await rig.deliver();
    await rig.resolve([...first, ...later.slice(1)]);
    await rig.deliver();
    expect(rig.resolves()).toEqual([]);

    await rig.resolve([later[0]]);
    await rig.deliver();
    expect(rig.resolves().map(({ dedup_key }) => dedup_key)).toEqual(keysOf(rig.triggers()));
  });

  test('page nobody if they were closed while their summary waited', async () => {
    const rig = await start();
    const sightings = infections(rig.context, 20, OLD);
    readWhole(rig.context, sightings);
    await rig.resolve(sightings);
    await rig.deliver();
    expect([rig.triggers(), rig.resolves()]).toEqual([[], []]);
    expect(hasItems(rig.context.db, 'pager')).toBe(false);
  });
});

describe('a pager in a flood', () => {
  test('gets ten incidents and one summary for 6,000 infections, and a fresh one next', async () => {
    const rig = await startOutboxRig({ pager: PAGER }, { fast: true });
    for (const rows of [5000, 400, 300, 300]) {
      readPage(rig.context, infections(rig.context, rows));
      await rig.deliver();
    }
    endRead(rig.context);
    await rig.deliver();
    expect(rig.alerts('pager').map((alert) => groupsIn([alert]))).toEqual([...Array(10).fill(1), 5990]);

    const [fresh] = infections(rig.context, 1);
    readWhole(rig.context, [fresh]);
    await rig.deliver();
    expect(keysOf(rig.triggers()).slice(11)).toEqual([incidentKeyOf(fresh)]);
  });

  test('gets ten incidents and one summary from a read that brings three to a page', async () => {
    const rig = await startOutboxRig({ pager: PAGER }, { fast: true });
    for (let page = 0; page < 8; page++) {
      readPage(rig.context, infections(rig.context, 3));
      await rig.deliver();
    }
    endRead(rig.context);
    await rig.deliver();
    expect(rig.alerts('pager').map((alert) => groupsIn([alert]))).toEqual([...Array(10).fill(1), 14]);
  });

  test('gets twenty incidents from many reads, then one for the rest, and each resolves', async () => {
    const rig = await startOutboxRig({ pager: PAGER }, { fast: true });
    const reads = Array.from({ length: 30 }, (_, read) => infections(rig.context, read < 25 ? 2 : 12, OLD));
    for (const sightings of reads) readWhole(rig.context, sightings);
    await rig.deliver();
    expect(rig.alerts('pager').map((alert) => groupsIn([alert]))).toEqual([...Array(20).fill(1), 90]);

    await rig.resolve(reads.flat());
    await rig.deliver();
    expect(keysOf(rig.resolves()).sort()).toEqual(keysOf(rig.triggers()).sort());
  });
});
