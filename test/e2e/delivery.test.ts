import { describe, expect, it } from 'vitest';
import { SECOND } from '../../src/base/time.ts';
import { DOMAIN, ENGINES, notices, startSite } from './site.ts';

/** The worker's clock and ours are each read in whole milliseconds. */
const ROUNDING_MS = 2;
const CLOCK_AHEAD = new URL('../support/clock-ahead.mjs', import.meta.url);

it.each(ENGINES)('a stalled and a dead channel hold up no other on the %s engine', async (engine) => {
  const site = await startSite({ engine, channels: ['chat', 'mail', 'hook'] });
  site.chat.replyWith('hang');
  site.mail.replyWith(() => 421);
  const worker = await site.work();
  await site.baseline();
  await site.chat.waitFor();
  await worker.logged(/"channel":"mail".*it will be retried/);
  await site.alert('meanwhile');
  expect(worker.log()).not.toContain('"channel":"chat"');

  site.mail.replyWith(() => 250);
  await site.mail.waitFor(({ text }) => text.includes('meanwhile'));
});

it('waits as long as Retry-After asks, even across a kill, and then sends the same message', async () => {
  const site = await startSite();
  site.hook.replyNext({ status: 429, headers: { 'retry-after': '3' } });
  const worker = site.start(['run']);
  await worker.logged(/it will be retried/);
  await worker.stop('SIGKILL');
  expect((await site.cli('once')).status).toBe(0);

  const [refused, taken] = site.hook.requests;
  expect(taken.at - refused.at).toBeGreaterThanOrEqual(3 * SECOND - ROUNDING_MS);
  expect([taken.headers['webhook-id'], taken.body]).toEqual([refused.headers['webhook-id'], refused.body]);
});

it('gives Slack at most one message a second, between two workers', async () => {
  const site = await startSite({ sources: ['stealer'], channels: ['chat'] });
  for (let infection = 0; infection < 3; infection++) site.vendor.data.addStealer(DOMAIN);
  site.start(['run']);
  site.start(['run']);
  await site.chat.waitFor((_, index) => index === 3);

  const times = site.chat.requests.map(({ at }) => at);
  const gaps = times.slice(1).map((at, index) => at - times[index]);
  expect(Math.min(...gaps)).toBeGreaterThanOrEqual(SECOND - ROUNDING_MS);
});

it('settles each recipient on its own, and `outbox retry` sends only to the one that was refused', async () => {
  const site = await startSite({ channels: ['mail'] });
  const to = ['prompt@example.org', 'later@example.org', 'refused@example.org'];
  site.configure({ channels: { mail: { ...site.config.channels.mail, to, health: false } } });
  site.mail.replyNext('recipient', 250, 450, 550);
  const worker = await site.work();
  await worker.logged(/the message is parked/);
  expect((await site.cli('outbox')).stdout).toMatch(/mail +baseline.*parked.*refused@example\.org/);

  expect((await site.cli('outbox', 'retry')).stdout).toContain('1 parked message');
  await worker.logged(/Delivered/);
  expect(site.mail.mails.map(({ recipients }) => recipients)).toEqual(to.map((address) => [address]));
  expect(new Set(site.mail.mails.map(({ raw }) => raw)).size).toBe(1);
});

it('parks a refused message, blocks nothing behind it, and `outbox drop` ends the problem', async () => {
  const site = await startSite();
  site.hook.replyWith(({ body }) => (body.includes('poison') ? 400 : 200));
  await site.work();
  await site.baseline();
  site.vendor.data.addCombolist(DOMAIN, { username: `poison@${DOMAIN}` });
  await site.told('parked/hook', 'started');
  await site.alert('behind');
  expect(await site.cli('once')).toMatchObject({ status: 1, stderr: expect.stringContaining('HTTP 400') });

  expect((await site.cli('outbox', 'drop', 'hook')).stdout).toContain('Discarded 1 message');
  await site.told('parked/hook', 'ended');
  expect((await site.cli('outbox', 'drop', 'hook')).status).toBe(1);
  expect(site.hook.requests.filter(({ body }) => body.includes('poison'))).toHaveLength(1);
  expect(notices(site.hook)).toEqual(['parked/hook started', 'parked/hook ended']);
});

it('keeps a message that a sign-in page answered, says what to check, and sends it when Slack answers', async () => {
  const site = await startSite({ channels: ['chat'] });
  site.chat.replyWith({ status: 200, body: '<!DOCTYPE html><title>Sign in</title>' });
  const advice = /sign-in page; check url/;
  const { status, stdout, stderr } = await site.cli('test-channel');
  expect([status, stdout + stderr]).toEqual([1, expect.stringMatching(advice)]);
  expect(await site.cli('once')).toMatchObject({ status: 1, stderr: expect.stringMatching(advice) });
  expect((await site.cli('outbox')).stdout).toMatch(advice);

  const unconfirmed = site.chat.requests.at(-1);
  site.chat.replyWith(200);
  expect((await site.cli('once')).status).toBe(0);
  expect(site.chat.requests.at(-1)).not.toBe(unconfirmed);
  expect(site.chat.requests.at(-1).body).toBe(unconfirmed.body);
  expect((await site.cli('outbox')).stdout).toBe('Nothing waits.\n');
});

it.each([
  [429, 'it will be retried'],
  [413, 'the message is parked'],
])('goes by error %i in the 200 of an older Teams connector', async (error, result) => {
  const site = await startSite();
  site.configure({ channels: { teams: { type: 'teams', url: site.chat.url, health: false } } });
  const body = `Webhook message delivery failed with error: Microsoft Teams endpoint returned HTTP error ${error}`;
  site.chat.replyWith({ status: 200, body });
  const worker = await site.work();
  expect(await worker.logged(/Deliver/)).toContain(result);
  expect((await site.cli('outbox')).stdout).toMatch(new RegExp(`teams +baseline.*HTTP ${error}`));
});

it.each(ENGINES)('retries on the %s engine when a clock that ran ahead is corrected', async (engine) => {
  const site = await startSite({ engine });
  const worker = await site.run({ env: { NODE_OPTIONS: `--import=${CLOCK_AHEAD}` } });
  site.hook.replyNext({ status: 429, headers: { 'retry-after': '600' } });
  const retried = site.alert('during');
  await worker.logged(/it will be retried/);
  process.kill(worker.pid, 'SIGUSR2');
  await worker.logged(/The clock was corrected/);
  await retried;
  await site.alert('after');
});

describe('a pager', () => {
  async function startPaged() {
    const site = await startSite({ sources: ['stealer'] });
    const pager = { type: 'pagerduty', url: site.chat.url, routingKey: 'k'.repeat(32), health: false };
    site.configure({ channels: { ...site.config.channels, pager } });
    site.chat.replyWith(202);
    expect((await site.cli('once')).status).toBe(0);
    const infect = (fields = {}) =>
      site.vendor.data.addStealer(DOMAIN, { url: `https://vpn.${DOMAIN}/`, ...fields });
    const paged = () => site.chat.accepted().map(({ json }) => json.payload?.summary);
    return { site, infect, paged };
  }

  it.each([
    ['recent', {}, 11],
    ['old-dated', { log_date: '2024-03-01' }, 1],
  ])('gets few incidents for many %s infections, and a fresh one next', async (_, date, incidents) => {
    const { site, infect, paged } = await startPaged();
    for (let machine = 0; machine < 120; machine++) infect(date);
    expect((await site.cli('once')).status).toBe(0);
    expect(paged()).toHaveLength(incidents);
    expect(site.alerted()).toHaveLength(120);

    infect({ hostname: 'FRESH-PC' });
    await site.cli('once');
    expect(paged().slice(incidents)).toEqual([expect.stringContaining('FRESH-PC')]);
  });

  it('is not told to resolve an incident that `outbox drop` discarded', async () => {
    const { site, infect, paged } = await startPaged();
    site.chat.replyNext(400);
    infect();
    await site.cli('once');
    expect((await site.cli('outbox', 'drop', 'pager')).stdout).toContain('Forgot 1 incident');

    expect((await site.cli('resolve', site.alerted()[0].id)).status).toBe(0);
    expect((await site.cli('once')).status).toBe(0);
    expect(paged()).toEqual([]);
  });
});
