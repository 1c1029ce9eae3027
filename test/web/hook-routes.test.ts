import { describe, expect, it } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../../src/base/time.ts';
import { planReport } from '../../src/polling/planner/plan-report.ts';
import { webhookCall } from '../../src/simulator/simulator.ts';
import { bytesUnder } from '../e2e/site.ts';
import { onlySources, startRig } from '../support/rig.ts';
import { serve } from './site.ts';

const SECRET = 'vendor-hook-secret-41d9';
const PATH = '/hooks/whiteintel';
const HOOKED = { api: { webhookSecret: SECRET }, http: { listen: 8080 } };
const CHARGED = { quirks: { chargeEmptyReplies: true } };

/** A worker that has read its lists, and would not poll again for hours. */
async function startHooked(settings = {}, vendorOptions = {}) {
  const sources = { ...onlySources(), stealer: { every: '12h', warnAfter: '2d' } };
  const domains = ['example.com', 'example.org'];
  const rig = await startRig({ ...HOOKED, domains, sources, ...settings }, vendorOptions);
  const site = await serve(rig);
  await rig.sweep();
  await rig.run(5 * MINUTE);
  const send = async (call) => (await site.get(PATH, call)).status;
  const callAbout = (match) => webhookCall(SECRET, rig.clock.now(), match);
  return {
    rig,
    send,
    callAbout,
    cue: (match = { value: 'example.com' }) => send(callAbout(match)),
    infect: (username = 'a.user@example.com') => rig.vendor.data.addStealer('example.com', { username }),
    subjects: () => rig.alerted().map(({ subject }) => subject),
  };
}

describe('a signed call', () => {
  it.each([
    { value: 'example.com' },
    { value: 'EU.Example.com.' },
    { type: 'email', value: 'a.user@example.com' },
    { type: 'consumer', value: 'example.com', usernames: ['a.user@example.com'] },
  ])('is answered before any request, and has its list checked next: %j', async (match) => {
    const { rig, cue, infect, subjects } = await startHooked();
    infect();
    await rig.run(5 * MINUTE);
    expect(subjects()).toEqual([]);

    const { requests } = rig.vendor.stats;
    expect(await cue(match)).toBe(204);
    expect(rig.vendor.stats.requests).toBe(requests);
    await rig.run(SECOND, SECOND);
    expect(subjects()).toEqual(['a.user@example.com']);
  });

  it.each([
    [{ type: 'email', value: 'chief@example.net' }, 'chief@example.net'],
    [{ type: 'consumer', value: 'example.com' }, 'vpn.example.com'],
  ])("has a private address's or a staff host's list checked: %j", async (match, asked) => {
    const addresses = [{ address: 'chief@example.net', label: 'Chief' }];
    const acme = { domains: ['example.com'], staffHosts: ['vpn.example.com'], addresses };
    const { rig, cue } = await startHooked({ domains: [], organisations: { acme } });
    const bodies = [];
    rig.vendor.onRequest(({ body }) => void bodies.push(body));
    await cue(match);
    await rig.poll(1);
    expect(JSON.stringify(bodies)).toContain(asked);
  });

  it('is taken when it lists 100,000 usernames', async () => {
    const { rig, cue, infect, subjects } = await startHooked();
    infect();
    const customers = Array.from({ length: 100_000 }, (_, index) => `buyer${index}@example.net`);
    const usernames = [...customers, 'a.user@example.com'];
    expect(await cue({ type: 'consumer', value: 'example.com', usernames })).toBe(204);
    await rig.run(SECOND, SECOND);
    expect(subjects()).toEqual(['a.user@example.com']);
  });

  it('looks again for rows that come late, also after a restart, and then stops', async () => {
    const { rig, cue, infect, subjects } = await startHooked();
    await cue();
    await rig.run(MINUTE, 5 * SECOND);
    infect();
    await rig.restart();
    await rig.run(MINUTE, 5 * SECOND);
    expect(subjects()).toHaveLength(1);

    const reasons = [];
    rig.app.monitor.onPoll((_source, _outcome, reason) => reasons.push(reason));
    await rig.run(15 * MINUTE);
    expect(reasons).not.toContain('cue');
  });

  it.each([
    { value: 'example.com' },
    { type: 'email', value: 'second@example.com' },
    { type: 'consumer', value: 'example.com', usernames: ['second@example.com'] },
  ])('finds an infection that a withdrawn row hides from a probe: %j', async (match) => {
    const { rig, cue, infect, subjects } = await startHooked();
    const withdrawn = infect('first@example.com');
    await cue();
    await rig.run(MINUTE);
    rig.vendor.data.remove(withdrawn);
    infect('second@example.com');
    await cue(match);
    await rig.run(SECOND, SECOND);
    expect(subjects()).toEqual(['first@example.com', 'second@example.com']);
  });

  it('finds an old-dated infection on a list whose window is crowded with customers', async () => {
    const { rig, cue, subjects } = await startHooked({}, { quota: { daily: 50 } });
    for (let index = 0; index < 30; index++) rig.vendor.data.addConsumer('example.com');
    await cue();
    await rig.run(15 * MINUTE);
    expect(planReport(rig.context).sources[0].leads).toMatchObject({ recent: 1 });

    rig.vendor.data.addStealer('example.com', { username: 'old@example.com', log_date: '2024-01-05' });
    await cue();
    await rig.run(SECOND, SECOND);
    expect(subjects()).toEqual(['old@example.com']);
  });

  it('is shown by `status`, and leaves no name behind', async () => {
    const { rig, cue } = await startHooked();
    expect(JSON.parse((await rig.cli('status', '--json')).stdout).lastCue).toBeNull();
    await cue({ value: 'example.com', usernames: ['only-in-the-body@example.com'] });
    await rig.run(MINUTE);
    const at = rig.clock.now();
    await cue({ type: 'email', value: 'only-in-the-body@example.net' });

    expect(JSON.parse((await rig.cli('status', '--json')).stdout).lastCue).toEqual({ at, isWatched: false });
    expect((await rig.cli('status')).stdout).toMatch(/Last cue: .*about nothing that is watched/);
    expect(bytesUnder(`${rig.folder}/data`) + rig.log()).not.toMatch(/only-in-the-body|vendor-hook-secret/);
  });
});

it('makes no request for a call that is forged, old, unreadable or about something else', async () => {
  const { rig, send, cue, callAbout } = await startHooked();
  const { requests } = rig.vendor.stats;
  const match = { value: 'example.com' };
  const good = callAbout(match);
  for (const call of [
    webhookCall('another-secret', rig.clock.now(), match),
    webhookCall(SECRET, rig.clock.now() - 6 * MINUTE, match),
    webhookCall(SECRET, rig.clock.now() + 6 * MINUTE, match),
    { ...good, headers: { ...good.headers, 'x-signature': 'é' } },
    { ...good, headers: {} },
  ])
    expect(await send(call)).toBe(401);
  for (const body of ['', '{', 'null', '{"type":"corporate","value":7}'])
    expect(await send({ ...good, body })).toBe(204);
  expect(await cue({ value: 'example.net' })).toBe(204);
  expect(await cue({ type: 'consumer', value: 'example.com', usernames: ['buyer@example.net'] })).toBe(204);
  await rig.run(10 * MINUTE);
  expect(rig.vendor.stats.requests).toBe(requests);
});

it('refuses every call while no secret is set, and a secret with no listener', async () => {
  const rig = await startRig();
  const call = webhookCall('', rig.clock.now(), { value: 'example.com' });
  expect((await (await serve(rig)).get(PATH, call)).status).toBe(401);
  await expect(startRig({ api: HOOKED.api })).rejects.toThrow(/webhookSecret needs http/);
});

describe('where empty replies are charged', () => {
  it('looks four times at most for one call, however often it is replayed', async () => {
    const { rig, send, callAbout } = await startHooked({}, CHARGED);
    const reasons = [];
    rig.app.monitor.onPoll((_source, _outcome, reason) => reasons.push(reason));
    const call = callAbout({ value: 'example.com' });
    for (let round = 0; round < 40; round++) {
      await send(call);
      await rig.run(15 * SECOND, 15 * SECOND);
    }
    expect(reasons.filter((reason) => reason === 'cue')).toHaveLength(4);
  });

  it('spends a tenth of the credits at most on calls that bring nothing, and more on true ones', async () => {
    const api = { ...HOOKED.api, quota: { daily: 100 } };
    const { rig, cue, infect, subjects } = await startHooked({ api }, { ...CHARGED, quota: { daily: 100 } });
    for (let index = 0; index < 12; index++) {
      infect(`user${index}@example.com`);
      for (const _call of [1, 2, 3]) {
        await cue();
        rig.clock.advance(SECOND);
      }
      await rig.run(MINUTE);
    }
    expect(subjects()).toHaveLength(12);

    const reasons = [];
    rig.app.monitor.onPoll((_source, _outcome, reason) => reasons.push(reason));
    for (let minutes = 0; minutes < 30; minutes++) {
      await cue();
      await rig.run(MINUTE);
    }
    expect(reasons.filter((reason) => reason === 'cue')).toHaveLength(9);
  });

  it('plans fewer polls once cues come, to keep credits for them', async () => {
    const { rig, cue } = await startHooked(
      { sources: onlySources('stealer') },
      { ...CHARGED, quota: { daily: 50 } },
    );
    await rig.run(HOUR, 10 * MINUTE);
    const delay = () => planReport(rig.context).sources[0].delayMs;
    const before = delay();
    await cue({ value: 'example.net' });
    expect(delay()).toBeGreaterThan(before);
  });
});
