import { expect, it } from 'vitest';
import { SECOND } from '../../src/core/time.ts';
import { DOMAIN, ENGINES, notices, startSite } from './site.ts';

/** The worker's clock and ours are each read in whole milliseconds. */
const ROUNDING_MS = 2;

it.each(ENGINES)('a stalled and a dead channel hold up no other on the %s engine', async (engine) => {
  const site = await startSite({ engine, channels: ['chat', 'mail', 'hook'] });
  site.chat.replyWith('hang');
  site.mail.replyWith(() => 421);
  const worker = await site.run();
  await site.chat.waitFor();
  await worker.logged(/"channel":"mail".*it will be retried/);
  await site.alert('meanwhile');
  expect(worker.output.stderr).not.toContain('"channel":"chat"');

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
  const worker = site.start(['run']);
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
  await site.run();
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
