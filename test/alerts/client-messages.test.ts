import { expect, test } from 'vitest';
import { renderEmail } from '../../src/alerts/channels/email/render.ts';
import { DAY } from '../../src/base/time.ts';
import { announce } from '../../src/health/announce.ts';
import { queueAllDigests } from '../../src/reports/digest/digests.ts';
import { startRig } from '../support/rig.ts';
import { baseline, busyDigest, contentOf, NOW, times } from './channels/notices.ts';

const COMMAND = /leakbell (accounts|cases|findings|status|outbox|plan)/;

test("a client's messages name no command, while the operator's and a scoped webhook's do", async () => {
  const scope = { domains: ['example.com'] };
  const channels = {
    own: { type: 'slack', digest: true },
    client: { type: 'slack', digest: true, health: true, scope },
    hook: { type: 'webhook', health: true, scope },
  };
  const rig = await startRig({ channels });
  rig.vendor.data.addHistory('example.com', { stealer: 5 });
  await rig.sweep();
  rig.clock.advance(DAY);
  for (let machine = 0; machine < 20; machine++)
    rig.vendor.data.addStealer('example.com', { log_date: '2024-03-01' });
  await rig.sweep();
  queueAllDigests(rig.context);
  const advice = 'See "leakbell plan".';
  const problem = {
    key: 'slow',
    title: 'Slow',
    advice,
    since: rig.clock.now(),
    domains: [],
    blocking: false,
  };
  announce(rig.context, () => [problem]);
  await rig.app.monitor.flush();

  const bodiesTo = (name) =>
    rig.receiver.requests.filter(({ path }) => path === `/${name}`).map(({ body }) => body);
  for (const [name, wording] of [
    ['own', COMMAND],
    ['client', /ask whoever runs leakbell/],
  ]) {
    const types = rig.attempts.filter(({ channel }) => channel === name).map(({ notice }) => notice.type);
    expect(types.sort()).toEqual(['alert', 'baseline', 'digest', 'health']);
    for (const body of bodiesTo(name)) expect(body).toMatch(wording);
  }
  expect(bodiesTo('client').join()).not.toMatch(COMMAND);
  expect(rig.notices('hook', 'health')).toMatchObject([{ problem: { advice } }]);
});

test("a client's mail counts the gaps that it leaves out, without a command", () => {
  const gaps = times(8, () => ({ source: 'feed', domains: [], reason: 'refused', checkedAt: null }));
  const coverage = { ...busyDigest().coverage, gaps };
  for (const notice of [baseline({ unread: gaps }), busyDigest({ coverage, operations: undefined })]) {
    const { html, text } = renderEmail(contentOf({ ...notice, forClient: true }, NOW));
    expect(text).toContain('and 2 more');
    expect(html + text).not.toMatch(COMMAND);
  }
});
