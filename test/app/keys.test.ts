import { describe, expect, it, vi } from 'vitest';
import { dueJobs } from '../../jobs/list.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../src/base/time.ts';
import { coverageOf } from '../../src/health/coverage/current.ts';
import { statusOf } from '../../src/health/status.ts';
import { webhookCall } from '../../src/simulator/simulator.ts';
import { operator } from '../../src/targets/actor.ts';
import { pinDate } from '../support/pinned-date.ts';
import { onlySources, startRig } from '../support/rig.ts';
import { serve } from '../web/site.ts';

const [ACME_KEY, BETA_KEY] = ['acme-key-7f3a91', 'beta-key-c20d44'];
const ACME = { domains: ['example.com'], api: { key: ACME_KEY } };
const BETA = { domains: ['example.org'], api: { key: BETA_KEY } };
/** The vendor has one list for both. */
const SHARING = {
  acme: { ...ACME, domains: ['eu.example.com'] },
  beta: { ...BETA, domains: ['us.example.com'] },
};
const CHANNELS = {
  hook: { type: 'webhook' },
  acme: { type: 'webhook', health: true, scope: { organisations: ['acme'] } },
  beta: { type: 'webhook', health: true, scope: { organisations: ['beta'] } },
};

/** Two clients with a key each, and no top-level key. */
async function startClients({ sources = ['stealer'], acmePlan = {}, betaPlan = {}, ...settings } = {}) {
  const rig = await startRig(
    {
      api: { key: undefined, throttle: '0s' },
      domains: [],
      organisations: { acme: ACME, beta: BETA },
      sources: onlySources(...sources),
      channels: CHANNELS,
      ...settings,
    },
    { throttleMs: 0 },
    pinDate(),
  );
  const { vendor } = rig;
  const requests = [];
  vendor.onRequest(({ path, body }) => void requests.push({ path, key: body.apikey, query: body.query }));
  return {
    rig,
    vendor,
    requests,
    acme: vendor.addAccount({ key: ACME_KEY, watchlist: ['example.com'], ...acmePlan }),
    beta: vendor.addAccount({
      key: BETA_KEY,
      watchlist: ['example.org'],
      quota: { daily: 300 },
      ...betaPlan,
    }),
    keysFor: (wanted) => [...new Set(requests.filter(wanted).map(({ key }) => key))],
    subjects: (channel = 'hook') => rig.alerted(channel).map(({ subject }) => subject),
    told: (channel) =>
      rig.notices(channel, 'health').map(({ state, problem }) => `${state} ${problem.key.split('/')[0]}`),
    infect: (username) => vendor.data.addStealer(username.split('@')[1], { username }),
    post: (domain) => vendor.data.addPost({ title: `Data of ${domain}`, victim_site: domain }),
  };
}

const isFeed = ({ path }) => path.includes('feed');

describe('organisations with keys of their own', () => {
  it('have their lists, lookalikes and watchlist read with that key', async () => {
    const { rig, vendor, keysFor, infect, subjects, told } = await startClients({
      sources: ['stealer', 'lookalikes'],
    });
    expect(await rig.sweep()).toEqual([]);
    infect('a.user@example.com');
    infect('b.user@example.org');
    vendor.data.addLookalike('example.org', { domain: 'examp1e.org' });
    expect(await rig.sweep()).toEqual([]);

    expect(subjects('acme')).toEqual(['a.user@example.com']);
    expect(subjects('beta')).toHaveLength(2);
    expect(keysFor(({ query }) => query === 'example.com')).toEqual([ACME_KEY]);
    expect(keysFor(({ query }) => query === 'example.org')).toEqual([BETA_KEY]);
    expect(told('hook')).toEqual([]);
    expect(rig.notices('hook', 'baseline')).toHaveLength(1);
  });

  it('are polled while the request of another key hangs, also by a job on Redis', async () => {
    const { rig, vendor, infect, subjects } = await startClients();
    await rig.sweep();
    let hasStalled = false;
    vendor.onRequest(({ body }) => {
      hasStalled ||= body.apikey === ACME_KEY;
      return body.apikey === ACME_KEY ? 'stall' : undefined;
    });
    rig.clock.advance(HOUR);
    const [acme] = rig.context.settings.keys;
    const hanging = rig.app.monitor.pollDue(acme);
    await vi.waitUntil(() => hasStalled);
    infect('b.user@example.org');

    expect(await dueJobs(rig.context, rig.app.monitor)).toEqual(['stealer/example.org']);
    await rig.app.monitor.pollDue();
    await rig.app.monitor.flush();
    expect(subjects()).toEqual(['b.user@example.org']);
    rig.app.stop();
    await hanging;
  });

  it('have machines read with their own key, whatever the plan of another', async () => {
    const { rig, vendor, keysFor, infect } = await startClients();
    await rig.sweep();
    const stop = vendor.onRequest(({ path }) => (path.includes('by_id') ? 'server-error' : undefined));
    infect('b.user@example.org');
    await rig.sweep();
    stop();
    await rig.run(20 * MINUTE, 5 * MINUTE);
    expect(keysFor(({ path }) => path.includes('by_id'))).toEqual([BETA_KEY]);
    expect(rig.context.db.sql('SELECT state FROM machines').pluck().all()).toEqual(['read']);
  });

  it('share one gate and one quota if the key is the same', async () => {
    const { rig } = await startClients({ organisations: { acme: ACME, beta: { ...BETA, api: ACME.api } } });
    await rig.sweep();
    expect(statusOf(rig.context, operator()).credits).toEqual([
      { quota: 'daily', remaining: expect.any(Number), size: 500 },
    ]);
  });
});

describe('a refused key', () => {
  it('is a problem of its own clients alone, and the worker stays ready until all are refused', async () => {
    const { rig, acme, beta, infect, subjects, told } = await startClients({ sources: ['stealer', 'feed'] });
    const site = await serve(rig);
    await rig.sweep();
    acme.account.key = 'revoked';
    infect('b.user@example.org');
    rig.clock.advance(MINUTE);
    expect((await rig.sweep()).map(({ domains }) => domains)).toEqual([['example.com']]);

    expect(subjects()).toEqual(['b.user@example.org']);
    expect(rig.notices('hook', 'health')).toMatchObject([{ problem: { domains: ['example.com'] } }]);
    expect([told('acme'), told('beta')]).toEqual([['started key'], []]);
    expect(coverageOf(rig.context, ['example.com']).gaps).toMatchObject([{ source: 'stealer' }]);
    expect(coverageOf(rig.context, ['example.org']).gaps).toEqual([]);
    expect((await site.get('/readyz')).status).toBe(200);

    beta.account.key = 'revoked too';
    await rig.sweep();
    rig.clock.advance(MINUTE);
    expect((await site.get('/readyz')).status).toBe(503);
    acme.account.key = ACME_KEY;
    await rig.sweep();
    expect([told('acme'), told('beta')]).toEqual([['started key', 'ended key'], ['started key']]);
    expect(rig.log()).not.toMatch(new RegExp(`${ACME_KEY}|${BETA_KEY}`));
  });

  it("does not hold up the others' baseline summary", async () => {
    const { rig, acme } = await startClients();
    acme.account.key = 'revoked';
    await rig.run(5 * MINUTE);
    expect(rig.notices('beta', 'baseline')).toHaveLength(1);
  });

  it('leaves a list that it shares to the other key, and each row goes to its owner', async () => {
    const { rig, vendor, acme, keysFor, subjects } = await startClients({ organisations: SHARING });
    await rig.sweep();
    expect(keysFor(({ query }) => query === 'example.com')).toEqual([ACME_KEY]);
    acme.account.key = 'revoked';
    vendor.data.addStealer('example.com', { username: 'b.user@us.example.com' });
    expect(await rig.sweep()).toEqual([]);
    expect([subjects('acme'), subjects('beta')]).toEqual([[], ['b.user@us.example.com']]);
  });
});

describe('a list that two keys share', () => {
  it('makes the worker unready once both are refused', async () => {
    const { rig, acme, beta } = await startClients({ organisations: SHARING });
    await rig.sweep();
    acme.account.key = 'revoked';
    beta.account.key = 'revoked too';
    await rig.sweep();
    expect((await (await serve(rig)).get('/readyz')).status).toBe(503);
  });

  it('is a problem for both clients when it stops together with the feed', async () => {
    const { rig, told } = await startClients({ organisations: SHARING, sources: ['stealer', 'feed'] });
    await rig.sweep();
    rig.clock.advance(2 * DAY);
    await rig.app.monitor.checkHealth();
    await rig.app.monitor.flush();
    expect([told('acme'), told('beta')]).toEqual([['started stale'], ['started stale']]);
  });
});

describe('the feed', () => {
  it('is read for everybody with the key that has it, and nobody hears of the other', async () => {
    const { rig, post, requests, keysFor, subjects, told } = await startClients({
      sources: ['feed'],
      acmePlan: { feedAddOn: false },
    });
    expect(await rig.sweep()).toEqual([]);
    requests.length = 0;
    post('example.com');
    await rig.run(DAY, 2 * HOUR);
    expect(subjects('acme')).toEqual(['Data of example.com']);
    expect(keysFor(isFeed)).toEqual([BETA_KEY]);
    expect(told('hook')).toEqual([]);
  });

  it('costs the other keys no more work for each search that waits for credits', async () => {
    const keywords = Array.from({ length: 60 }, (_, index) => `Product ${index}`);
    const organisations = { acme: { ...ACME, keywords }, beta: BETA };
    const { rig } = await startClients({ sources: ['feed'], organisations });
    await rig.sweep();
    const [, beta] = rig.context.settings.keys;
    await rig.app.monitor.pollDue(beta);
    const queries = vi.spyOn(rig.context.db, 'sql');
    await rig.app.monitor.pollDue(beta);
    expect(queries.mock.calls.length).toBeLessThan(keywords.length);
  });

  it('goes to another key when its own keeps failing', async () => {
    const { rig, vendor, post, subjects } = await startClients({ sources: ['feed'] });
    await rig.sweep();
    vendor.onRequest(({ body }) => (body.apikey === ACME_KEY ? 'server-error' : undefined));
    post('example.org');
    await rig.run(6 * HOUR, 30 * MINUTE);
    expect(subjects('beta')).toEqual(['Data of example.org']);
  });

  it('goes to another key when somebody has spent the credits of its own', async () => {
    const { rig, acme, post, subjects } = await startClients({ sources: ['feed'] });
    await rig.sweep();
    acme.spend('feed', acme.remaining('feed'));
    post('example.org');
    await rig.run(6 * HOUR, 30 * MINUTE);
    expect(subjects('beta')).toEqual(['Data of example.org']);
  });

  it('is said once to be off when no key has it, and is found when one gets it', async () => {
    const without = { feedAddOn: false };
    const { rig, beta, requests, post, subjects, told } = await startClients({
      sources: ['lookalikes', 'feed'],
      acmePlan: without,
      betaPlan: without,
    });
    await rig.run(6 * HOUR, HOUR);
    expect(told('hook')).toEqual(['note off']);
    const asked = requests.filter(isFeed).length;
    await rig.run(12 * HOUR, 2 * HOUR);
    expect(requests.filter(isFeed)).toHaveLength(asked);
    beta.account.feedAddOn = true;
    await rig.run(DAY, 2 * HOUR);
    post('example.com');
    await rig.sweep();
    expect(subjects('acme')).toEqual(['Data of example.com']);
  });
});

it.each([
  ['a key is replaced', { acme: { ...ACME, api: { key: 'next-key-91b2' } }, beta: BETA }],
  ["a domain moves to another's key", { acme: { ...ACME, api: BETA.api }, beta: BETA }],
  ['a domain moves to the top-level key', { acme: { domains: ACME.domains }, beta: BETA }],
])('begins no baseline and repeats no alert when %s', async (_, organisations) => {
  const { rig, vendor, beta, requests, keysFor, infect, subjects, told } = await startClients({
    sources: ['stealer', 'lookalikes'],
  });
  vendor.data.addHistory('example.com', { stealer: 30, lookalikes: 2 });
  await rig.sweep();
  infect('before@example.com');
  await rig.sweep();

  vendor.addAccount({ key: 'next-key-91b2' });
  beta.account.watchlist.push('example.com');
  vendor.data.addStealer('example.com', { username: 'meanwhile@example.com', log_date: '2025-03-01' });
  await rig.restart({ api: { throttle: '0s' }, organisations });
  requests.length = 0;
  expect(await rig.sweep()).toEqual([]);

  expect(subjects()).toEqual(['before@example.com', 'meanwhile@example.com']);
  expect(keysFor(({ query }) => query === 'example.com')).toEqual([
    organisations.acme.api?.key ?? vendor.key,
  ]);
  expect(rig.notices('hook', 'baseline')).toHaveLength(1);
  expect(told('hook')).toEqual([]);
});

it("takes a cue that an organisation's secret signed for that key's lists only", async () => {
  const { rig, infect, subjects } = await startClients({
    organisations: { acme: ACME, beta: { ...BETA, api: { ...BETA.api, webhookSecret: 'beta-secret-55e1' } } },
    http: { listen: 8080 },
  });
  const site = await serve(rig);
  await rig.sweep();
  infect('a.user@example.com');
  infect('b.user@example.org');
  for (const value of ['example.com', 'example.org'])
    await site.get('/hooks/whiteintel', webhookCall('beta-secret-55e1', rig.clock.now(), { value }));
  await rig.poll(SECOND);
  await rig.app.monitor.flush();
  expect(subjects()).toEqual(['b.user@example.org']);
});

describe('with several keys', () => {
  it('status, plan and the overview name each key, and the metrics, which any client can read, number them', async () => {
    const { rig } = await startClients({ sources: ['stealer', 'lookalikes'] });
    const site = await serve(rig);
    await rig.sweep();
    const json = async (command) => JSON.parse((await rig.cli(command, '--json')).stdout);
    expect((await json('status')).credits).toMatchObject([
      { key: 'acme', size: 500 },
      { key: 'beta', size: 300 },
    ]);
    expect((await json('plan')).keys.map(({ key }) => key)).toEqual(['acme', 'beta']);
    expect((await rig.cli('plan')).stdout).toContain('The key of beta:');
    const metrics = (await site.get('/metrics')).text;
    expect(metrics).toContain('leakbell_credits_limit{key="2",quota="daily"} 300');
    expect(metrics).not.toMatch(/acme|beta/);
    await site.signIn();
    expect((await site.get('/')).text).toContain('Credits left, daily (beta)');
  });

  it('check --live and watchlist go on past a key that is refused', async () => {
    const { rig, acme } = await startClients({ sources: ['lookalikes'] });
    acme.account.key = 'revoked';
    const check = await rig.cli('check', '--live');
    expect(check).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/FAILED +acme vendor.*ok +beta watchlist/s),
    });
    const watchlist = await rig.cli('watchlist');
    expect(watchlist.stdout).toMatch(/The key of beta:.*Every domain is on the watchlist/s);
    expect(watchlist).toMatchObject({ status: 1, stderr: expect.stringContaining('The key of acme:') });
  });

  it('lookup and doctor spend the credits of whose it is, and never guess', async () => {
    const { rig, requests, keysFor } = await startClients();
    const keysOf = async (...args) => {
      requests.length = 0;
      await rig.cli(...args);
      return keysFor(() => true);
    };
    expect(await keysOf('lookup', 'corporate', 'example.org')).toEqual([BETA_KEY]);
    expect(await keysOf('lookup', 'username', 'a.user@eu.example.com')).toEqual([ACME_KEY]);
    expect(await keysOf('lookup', 'corporate', 'example.net', '--org', 'beta')).toEqual([BETA_KEY]);
    expect(await keysOf('doctor', '--org', 'beta')).toEqual([BETA_KEY]);
    for (const args of [['lookup', 'corporate', 'example.net'], ['doctor']])
      expect(await rig.cli(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining('--org') });
  });
});
