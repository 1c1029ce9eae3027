import { expect, test } from 'vitest';
import { DAY, HOUR, isoSeconds } from '../../src/base/time.ts';
import { allFindings } from '../findings/stored.ts';
import { onlySources } from '../support/rig.ts';
import { DOMAIN, startFastRig } from '../support/watch.ts';

/** @param others posts about other companies, past which no scan reads */
async function startFeed(others, quirks = {}) {
  const rig = await startFastRig({ sources: onlySources('feed') }, { quirks, quota: { feed: 100 } });
  const daysAgo = (days) => isoSeconds(rig.clock.now() - days * DAY);
  for (let index = 0; index < others; index++) rig.vendor.data.addPost({ published_at: daysAgo(4) });
  const post = (title, days) =>
    rig.vendor.data.addPost({ title, victim_domain: DOMAIN, published_at: daysAgo(days) });
  return { rig, post, alerted: () => rig.alerted().map(({ subject }) => subject) };
}

test('after a wrongly empty first search, an old post is history and one that is listed late is news', async () => {
  const { rig, post, alerted } = await startFeed(150, { emptySearches: true });
  post('Old', 400);
  await rig.sweep();
  expect(allFindings(rig)).toEqual([]);

  rig.vendor.quirks.emptySearches = false;
  post('Late', 5);
  rig.clock.advance(DAY);
  await rig.sweep();
  expect(alerted()).toEqual(['Late']);
  expect(allFindings(rig, { baseline: true })).toMatchObject([{ subject: 'Old' }]);
});

test('once a second search is empty too, a post is news however old its date', async () => {
  const { rig, post, alerted } = await startFeed(150);
  await rig.sweep();
  rig.clock.advance(DAY);
  await rig.sweep();
  post('Old', 400);
  rig.clock.advance(DAY);
  await rig.sweep();
  expect(alerted()).toEqual(['Old']);
});

test('after wrongly empty first scans, an old post is history and a new one is news', async () => {
  const { rig, post, alerted } = await startFeed(5, { alwaysEmpty: true });
  post('Old', 400);
  await rig.run(4 * HOUR, HOUR);
  rig.vendor.quirks.alwaysEmpty = false;
  post('New', 0);
  await rig.sweep();
  expect(alerted()).toEqual(['New']);
  expect(allFindings(rig, { baseline: true })).toMatchObject([{ subject: 'Old' }]);
});
