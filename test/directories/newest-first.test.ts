import { expect, it } from 'vitest';
import { DAY, MINUTE, SECOND, utcDay } from '../../src/base/time.ts';
import { actionsOf } from '../../src/directories/containment/action-table.ts';
import { newestFindings } from '../../src/findings/search.ts';
import { AUTO, fail, startDirectoryRig } from './support.ts';

const PAGE = 20;
const nameOf = (days, domain = 'example.com') => `aged${days}@${domain}`;

async function start(contain = {}, acme = {}, vendor = {}) {
  const rig = await startDirectoryRig(
    'entra',
    { contain: { ...AUTO, ...contain }, ...acme },
    {},
    undefined,
    vendor,
  );
  /** A critical infection of its own account, which is named after its age. */
  function infectAged(days, domain = 'example.com') {
    const username = rig.directory.addUser({ login: nameOf(days, domain) }).login;
    const log_date = days === null ? null : utcDay(rig.clock.now() - days * DAY);
    rig.vendor.data.addStealer(domain, { username, log_date, url: `https://vpn.${domain}/` });
  }
  /** Makes one request at a time, and gives containment its turn after each, as the worker does. */
  async function work(ms) {
    for (const end = rig.clock.now() + ms; rig.clock.now() < end; ) {
      const ending = await rig.poll(1);
      await rig.app.monitor.deliverDue();
      if (ending === 'idle') rig.clock.advance(20 * SECOND);
    }
  }
  const reasonFor = (days) => {
    const [{ caseId }] = newestFindings(rig.context.db, { account: nameOf(days) }, 1);
    return actionsOf(rig.context.db, caseId)[0].reason;
  };
  return Object.assign(rig, { infectAged, work, reasonFor });
}

it("old infections are left to a person, and take nothing of the limit from today's", async () => {
  const rig = await start();
  for (let days = 900; days < 912; days++) rig.infectAged(days);
  await rig.sweep();
  rig.infectAged(0);
  await rig.sweep();
  expect(rig.changed()).toEqual([nameOf(0)]);
  expect(rig.reasonFor(900)).toBe("the infection is over 90 days old, so it takes a person's confirmation");
  expect(rig.problems()).toEqual([]);
});

it('the date must be known, and within the last 90 days; a person can still contain the rest', async () => {
  const rig = await start();
  for (const days of [null, 91, 90, -30]) rig.infectAged(days);
  await rig.sweep();
  expect(rig.changed()).toEqual([nameOf(90)]);
  const shown = [];
  for (const { id } of await rig.cases()) shown.push((await rig.cli('cases', id)).stdout);
  for (const why of ['has no date', 'is over 90 days old', 'is dated in the future'])
    expect(shown.join()).toContain(`sessions not ended: the infection ${why}`);

  const [{ caseId }] = newestFindings(rig.context.db, { account: nameOf(null) }, 1);
  await rig.cli('contain', `C-${caseId}`, '--yes');
  expect(rig.changed()).toEqual([nameOf(90), nameOf(null)]);
});

it('what several polls found during an outage is taken newest first', async () => {
  const rig = await start({ perHour: 2 });
  const recover = fail(rig.directory, 'server-error');
  for (const days of [20, 3, 25, 9]) {
    rig.infectAged(days);
    await rig.sweep();
  }
  recover();
  await rig.sweep();
  expect(rig.changed()).toEqual([nameOf(3), nameOf(9)]);
  expect(rig.reasonFor(20)).toContain('the limit of 2 accounts an hour');
});

it("the limit goes to the newest, whichever of the organisation's lists is read first", async () => {
  const rig = await start({ perHour: 2 }, { domains: ['example.com', 'example.org'] });
  await rig.work(5 * MINUTE);
  for (const days of [5, 20]) rig.infectAged(days);
  for (const days of [6, 21]) rig.infectAged(days, 'example.org');
  await rig.work(10 * MINUTE);
  expect(rig.changed()).toEqual([nameOf(5), nameOf(6, 'example.org')]);
});

it('the limit goes to the newest, though it is on a later page', async () => {
  const rig = await start({ perHour: 1 }, {}, { quirks: { limitCap: PAGE } });
  await rig.work(5 * MINUTE);
  rig.infectAged(3);
  const log_date = utcDay(rig.clock.now() - 400 * DAY);
  rig.clock.advance(SECOND);
  rig.vendor.data.addInfection('example.com', { logins: PAGE, log_date });
  rig.clock.advance(SECOND);
  rig.infectAged(20);
  await rig.work(10 * MINUTE);
  expect(rig.changed()).toEqual([nameOf(3)]);
});

it('infections of over 30 days ago leave a place for one that a later poll finds', async () => {
  const rig = await start({ perHour: 3 });
  for (const days of [80, 40, 60, 50]) rig.infectAged(days);
  await rig.sweep();
  rig.infectAged(0);
  await rig.sweep();
  expect(rig.changed()).toEqual([nameOf(40), nameOf(50), nameOf(0)]);
  expect(rig.reasonFor(60)).toContain('kept for newer infections');
});
