import { describe, expect, it, onTestFinished } from 'vitest';
import { CHANNEL_TYPES } from '../../../src/alerts/channels/registry.ts';
import { startProxy } from '../../support/proxy.ts';
import { controlTimeouts, openConsole, openEmail, openHttp, PASSWORD, TOKEN } from './destinations.ts';
import { HOSTILE, noticesWith, OUTSIZED, UNSAFE_CHARACTERS } from './hostile.ts';
import {
  alert,
  baseline,
  finding,
  group,
  health,
  infection,
  LINK,
  message,
  NOW,
  PRIVATE_SITE,
  privateLogin,
} from './notices.ts';

const stringsIn = (value) =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);

async function overHttp(type, checkLimits) {
  const { channel, receiver } = await openHttp(type);
  return {
    channel,
    failOnce: () => receiver.replyNext(503),
    sent: () => receiver.requests.map(({ body }) => body),
    texts: () => receiver.requests.flatMap(({ json }) => stringsIn(json)),
    checkLimits: () => receiver.requests.forEach(checkLimits),
  };
}

/** For each type: `sent` is what went over the wire, and `texts` what a client would decode from it. */
const DESTINATIONS = {
  slack: () =>
    overHttp('slack', ({ json }) => {
      expect(json.text.length).toBeLessThan(4000);
      expect(json.blocks.length).toBeLessThanOrEqual(50);
      expect(JSON.stringify(json.blocks).length).toBeLessThanOrEqual(12_000);
      for (const { text } of json.blocks) expect(text.text.length).toBeLessThanOrEqual(3000);
    }),
  teams: () => overHttp('teams', ({ body }) => expect(Buffer.byteLength(body)).toBeLessThanOrEqual(20_000)),
  pagerduty: () =>
    overHttp('pagerduty', ({ json, body }) => {
      expect(Buffer.byteLength(json.payload.summary)).toBeLessThanOrEqual(1024);
      expect(Buffer.byteLength(body)).toBeLessThan(512_000);
    }),
  webhook: () =>
    overHttp('webhook', ({ json }) =>
      expect(Math.max(...stringsIn(json).map(({ length }) => length))).toBeLessThanOrEqual(2048),
    ),
  async email() {
    const { channel, mailbox } = await openEmail();
    return {
      channel,
      failOnce: () => mailbox.replyNext('data', 451),
      sent: () => mailbox.mails.map(({ raw }) => raw),
      texts: () => mailbox.mails.flatMap(({ subject, text, html }) => [subject, text, html]),
      checkLimits() {
        for (const { raw } of mailbox.mails)
          expect(raw.length - raw.indexOf('Content-Type: text/html')).toBeLessThan(102_000);
      },
    };
  },
  async console() {
    const { channel, printed } = await openConsole();
    return {
      channel,
      failOnce() {},
      sent: () => printed,
      texts: () => printed,
      checkLimits: () =>
        expect(
          Math.max(
            ...printed
              .join('')
              .split('\n')
              .map(({ length }) => length),
          ),
        ).toBeLessThan(1000),
    };
  },
};

describe.each(CHANNEL_TYPES)('every channel: $type', ({ type, audience }) => {
  const news =
    audience === 'machines' ? { type: 'findings', findings: [finding('stealer')] } : alert([infection]);

  async function sendAll(notices) {
    const destination = await DESTINATIONS[type]();
    // In turn, or laying out the later ones would count against the timeout of the first.
    const outcomes = [];
    for (const notice of notices) outcomes.push(await destination.channel.send(message(notice)));
    expect(outcomes).toMatchObject(notices.map(() => ({ result: 'delivered' })));
    expect(destination.sent()).toHaveLength(notices.length);
    return destination;
  }

  it('says the same on a retry', async () => {
    const { channel, failOnce, sent } = await DESTINATIONS[type]();
    await channel.send(message(news));
    failOnce();
    await channel.send(message(news));
    // As the outbox does, through JSON.
    expect(await channel.send(JSON.parse(JSON.stringify(message(news))))).toMatchObject({
      result: 'delivered',
    });
    expect(sent().length).toBeGreaterThan(1);
    expect(new Set(sent()).size).toBe(1);
  });

  it('refuses a notice meant for another audience, and one it cannot read, without throwing', async () => {
    const { channel, sent } = await DESTINATIONS[type]();
    const foreign = audience === 'pager' ? baseline() : { type: 'resolved', incident: 'key' };
    expect(await channel.send(message(foreign))).toMatchObject({
      result: 'refused',
      reason: expect.stringContaining('takes no'),
    });
    expect(await channel.send(message({ type: news.type }))).toMatchObject({ result: 'refused' });
    expect(sent()).toEqual([]);
  });

  it.each(OUTSIZED.map((text) => [text.slice(0, 4), text]))(
    'stays within its limits with far too much %s in every field',
    async (_, text) => {
      (await sendAll(noticesWith(text, audience))).checkLimits();
    },
  );

  it('stays within its limits with hundreds of groups', async () => {
    (await sendAll(noticesWith('short', audience, 25))).checkLimits();
  });

  if (audience === 'machines') {
    it('passes hostile values on as they are, in JSON that is safe to print', async () => {
      const { sent, texts } = await sendAll(HOSTILE.flatMap((text) => noticesWith(text, audience)));
      expect(texts()).toEqual(expect.arrayContaining(HOSTILE));
      expect(sent().join('')).not.toMatch(UNSAFE_CHARACTERS);
    });
    return;
  }

  it.each(HOSTILE.map((text, index) => [index, text]))('keeps hostile text %i inert', async (_, text) => {
    const { texts } = await sendAll(noticesWith(text, audience));
    const all = texts().join('\n').replaceAll(LINK, '');
    expect(all).not.toMatch(UNSAFE_CHARACTERS);
    expect(all).not.toMatch(/evil\.example|https?:\/\/|^(FORGED|Bcc)/m);
    // A terminal, plain-text mail and PagerDuty have no markup.
    const markup = {
      slack: all,
      teams: all,
      email: texts()
        .filter((part) => part.startsWith('<!doctype'))
        .join(''),
    };
    expect(markup[type] ?? '').not.toMatch(/<(!channel|@U|at>|img|script|https)/);
  });

  it('never names the host of a private login', async () => {
    const groups = ['stealer', 'combolist'].flatMap((kind) => [
      group([privateLogin(kind)]),
      group([finding(kind), privateLogin(kind)]),
    ]);
    const { texts } = await sendAll(groups.map((one) => alert([one])));
    expect(texts().join('\n')).toMatch(/private logins.*vpn\.example\.com.*a private site/s);
    expect(texts().join('\n')).not.toContain(PRIVATE_SITE.split('.')[0]);
  });
});

describe.each(['slack', 'teams', 'pagerduty', 'webhook'])('every HTTP channel: %s', (type) => {
  const note = message(health('started'));

  it.each([
    ['delivered', [200, 202, 204]],
    ['retry', [408, 429, 500, 502, 503, 504]],
    ['refused', [301, 307, 400, 401, 403, 404, 410, 413]],
  ])('answers %s to %j, after one request', async (result, statuses) => {
    const { channel, receiver } = await openHttp(type);
    for (const status of statuses) {
      receiver.replyNext({ status, headers: { location: `${receiver.url}/elsewhere` } });
      const outcome = await channel.send(note);
      expect(outcome.result, String(status)).toBe(result);
      if (result !== 'delivered') expect(outcome.reason).toContain(`HTTP ${status}: `);
    }
    expect(receiver.requests).toHaveLength(statuses.length);
  });

  it.each([
    ['7', 7000],
    [new Date(NOW + 90_000).toUTCString(), 90_000],
    ['-5', 0],
    ['99999999999', 3_600_000],
    ['soon', undefined],
  ])('reads Retry-After: %s', async (header, retryAfterMs) => {
    const { channel, receiver } = await openHttp(type, {}, { clock: { now: () => NOW } });
    receiver.replyNext({ status: 429, headers: { 'retry-after': header } });
    expect(await channel.send(note)).toEqual({
      result: 'retry',
      isUnsent: true,
      reason: expect.any(String),
      retryAfterMs,
    });
  });

  it.each([200, 100_000])('takes a sign-in page of %i bytes for success only as a webhook', async (size) => {
    const { channel, receiver } = await openHttp(type);
    receiver.replyNext({ status: 200, body: `\n<!DOCTYPE html><title>Sign in</title>${' '.repeat(size)}.` });
    expect(await channel.send(note)).toEqual(
      type === 'webhook'
        ? { result: 'delivered' }
        : { result: 'retry', reason: expect.stringMatching(/sign-in page; check url/) },
    );
  });

  it.each([
    [200, 'Authentication required', 'refused'],
    [200, '{"success":false,"error":"blocked"}', 'refused'],
    [200, 'x'.repeat(3000), 'retry'],
    [200, '{"status":"success"}', 'delivered'],
    [202, 'Accepted', 'delivered'],
  ])('goes by the body of a 200, unless it is a webhook (%#)', async (status, body, result) => {
    const { channel, receiver } = await openHttp(type);
    receiver.replyNext({ status, body });
    expect((await channel.send(note)).result).toBe(type === 'webhook' ? 'delivered' : result);
  });

  it('retries after a cut connection, an endless reply and a closed port', async () => {
    const { channel, receiver } = await openHttp(type);
    receiver.replyNext('reset', 'endless');
    expect(await channel.send(note)).toEqual({
      result: 'retry',
      isUnsent: false,
      reason: 'the connection was cut off',
    });
    expect(await channel.send(note)).toMatchObject({
      result: 'retry',
      reason: 'HTTP 500: the destination is failing',
    });
    await receiver.close();
    expect(await channel.send(note)).toEqual({
      result: 'retry',
      isUnsent: true,
      reason: expect.stringContaining('connection was'),
    });
  });

  it('gives up on a destination that never answers', async () => {
    const expire = controlTimeouts();
    const { channel, receiver } = await openHttp(type);
    receiver.replyNext('hang');
    const attempt = channel.send(note);
    await receiver.waitFor();
    expire();
    expect(await attempt).toEqual({
      result: 'retry',
      isUnsent: false,
      reason: expect.stringContaining('in time'),
    });
  });

  it('quotes a short reply, without secrets or terminal escapes, wherever the secret falls', async () => {
    const { channel, receiver, url } = await openHttp(type);
    for (const padding of [0, 250, 280, 300, 320, 2030]) {
      receiver.replyNext({ status: 400, body: `no_service \x1b[2J${'x'.repeat(padding)}${TOKEN} ${url}` });
      const { reason } = await channel.send(note);
      expect(reason.includes('no_service')).toBe(padding < 2000);
      expect(reason).not.toMatch(new RegExp(`${TOKEN.slice(0, 4)}|127\\.0`));
      expect(reason).not.toMatch(UNSAFE_CHARACTERS);
    }
  });

  it('goes through the proxy, and retries when the proxy refuses', async () => {
    const [proxy, refusing] = await Promise.all([startProxy(), startProxy({ refuseWith: 403 })]);
    onTestFinished(() => Promise.all([proxy.close(), refusing.close()]));
    const through = await openHttp(type, {}, {}, { HTTP_PROXY: proxy.url });
    expect(await through.channel.send(note)).toEqual({ result: 'delivered' });
    expect(proxy.forwarded).toEqual([`127.0.0.1:${through.receiver.port}`]);
    const blocked = await openHttp(type, {}, {}, { HTTP_PROXY: refusing.url });
    expect(await blocked.channel.send(note)).toEqual({
      result: 'retry',
      isUnsent: false,
      reason: expect.stringContaining('proxy'),
    });
  });
});

describe('email, against the same contract', () => {
  it.each([
    ['connect', 421, 'retry'],
    ['connect', 554, 'retry'],
    ['auth', 454, 'retry'],
    ['auth', 535, 'refused'],
    ['from', 451, 'retry'],
    ['from', 550, 'refused'],
    ['recipient', 450, 'retry'],
    ['recipient', 550, 'refused'],
    ['data', 451, 'retry'],
    ['data', 554, 'refused'],
  ])('at %s, answers %i with %s and no secret', async (stage, code, result) => {
    const { channel, mailbox } = await openEmail();
    const onTheWire = Buffer.from(`\0mailer\0${PASSWORD}`).toString('base64');
    mailbox.replyNext(stage, { code, text: `${PASSWORD} ${onTheWire} ${mailbox.url}` });
    const outcome = await channel.send(message(health('started')));
    expect(outcome).toMatchObject({
      result,
      reason: expect.stringContaining(`${code} [secret] [secret] [secret]`),
    });
    expect(mailbox.mails).toEqual([]);
  });
});
