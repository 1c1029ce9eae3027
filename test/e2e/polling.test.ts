import { describe, expect, it } from 'vitest';
import { DAY, utcDay } from '../../src/base/time.ts';
import { bodies, DOMAIN, notices, type Site, startSite } from './site.ts';

const PAGE = 100;
/** More than an infection adds, so that the list is shorter after both. */
const REMOVED = 10;

/** A stealer list of several pages, on which one machine already has logins under two paths. */
async function startRoughSite(): Promise<Site> {
  const site = await startSite({ sources: ['stealer'], vendor: { quirks: { limitCap: PAGE } } });
  const indexedAt = Date.now() - 400 * DAY;
  site.vendor.data.addHistory(DOMAIN, { stealer: 4.5 * PAGE });
  site.vendor.data.addInfection(DOMAIN, { logins: 4, repeats: 3, log_date: utcDay(indexedAt), indexedAt });
  return site;
}

/** Three logins in four rows. Answers the three alerts that are due. */
function infect({ vendor }: Site, name: string, daysOld: number): string[] {
  const rows = vendor.data.addInfection(DOMAIN, {
    username: `${name}@${DOMAIN}`,
    log_date: utcDay(Date.now() - daysOld * DAY),
    logins: 3,
    repeats: 1,
  });
  return [...new Set(rows.map(({ username, url }) => `${username} ${new URL(url).host}`))];
}

function removeOldRows({ vendor }: Site): void {
  expect(vendor.data.removeRandomOld(DOMAIN, 'stealer', REMOVED)).toHaveLength(REMOVED);
}

const alertsOf = (site: Site) => site.alerted().map(({ subject, details }) => `${subject} ${details.site}`);

/** With this quota a worker could find anything by reading the list again and again. This shows that it does not. */
async function untilPollsAreFree({ vendor, polls }: Site): Promise<void> {
  for (let spent = -1; spent < vendor.stats.spent.daily; await polls(10)) spent = vendor.stats.spent.daily;
}

async function untilAlerted(site: Site, due: string[]): Promise<string[]> {
  await site.hook.waitFor(() => due.every((alert) => alertsOf(site).includes(alert)));
  await untilPollsAreFree(site);
  return due;
}

/** `once` sends whatever the worker has queued, so that a repeat would show. */
async function expectEachOnce(site: Site, due: string[]): Promise<void> {
  expect((await site.cli('once')).status).toBe(0);
  expect(alertsOf(site).sort()).toEqual(due.toSorted());
  expect(bodies(site.hook, 'baseline')).toHaveLength(1);
  expect(notices(site.hook)).toEqual([]);
  expect(site.vendor.stats).toMatchObject({ throttled: 0, invalid: 0 });
}

describe('a worker', () => {
  it('alerts once on a login that is listed under two paths, and finds the next infection', async () => {
    const site = await startRoughSite();
    await site.work();
    await site.baseline();
    await untilPollsAreFree(site);
    const first = await untilAlerted(site, infect(site, 'first', 0));
    const second = await untilAlerted(site, infect(site, 'second', 700));
    await expectEachOnce(site, [...first, ...second]);
  });

  it('finds an infection of any date after old rows were removed, also while it was stopped', async () => {
    const site = await startRoughSite();
    const worker = await site.work();
    await site.baseline();
    await untilPollsAreFree(site);
    removeOldRows(site);
    const fresh = await untilAlerted(site, infect(site, 'fresh', 0));
    removeOldRows(site);
    const oldDated = await untilAlerted(site, infect(site, 'old-dated', 700));

    await worker.stop();
    removeOldRows(site);
    const meanwhile = infect(site, 'meanwhile', 300);
    await site.work();
    await site.baseline();
    await untilAlerted(site, meanwhile);
    await expectEachOnce(site, [...fresh, ...oldDated, ...meanwhile]);
  });
});
