import { createHmac } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import { describe, expect, it } from 'vitest';
import { openHttp } from './destinations.ts';
import { baseline, busyDigest, finding, group, health, LINK, message, NOW, quietDigest } from './notices.ts';

const findings = { type: 'findings', findings: [finding('combolist', { tags: ['clïent-b'] })] };

async function posted(notice, settings = {}) {
  const { channel, receiver } = await openHttp('webhook', settings);
  await channel.send(message(notice));
  return receiver.waitFor();
}

describe('a request', () => {
  it('passes the Standard Webhooks verifier', async () => {
    const secret = `whsec_${Buffer.from('a key of thirty-two bytes, or so').toString('base64')}`;
    const { body, headers } = await posted(findings, { secret });
    expect(new Webhook(secret).verify(body, headers)).toMatchObject({ type: 'findings' });
    expect(() => new Webhook(secret).verify(body.replace('high', 'low'), headers)).toThrow();
  });

  it('is signed with the text itself when the secret has no whsec_', async () => {
    const { body, headers } = await posted(findings, { secret: 'pass phräse' });
    const signed = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`;
    expect(headers['webhook-signature']).toBe(
      `v1,${createHmac('sha256', 'pass phräse').update(signed).digest('base64')}`,
    );
  });

  it('keeps its id on a retry, and takes a new timestamp', async () => {
    let now = NOW;
    const { channel, receiver } = await openHttp('webhook', {}, { clock: { now: () => now } });
    await channel.send(message(findings));
    now += 60_000;
    await channel.send(message(findings));
    expect(
      receiver.requests.map(({ headers }) => [headers['webhook-id'], Number(headers['webhook-timestamp'])]),
    ).toEqual([
      ['msg-5d1c0e77', NOW / 1000],
      ['msg-5d1c0e77', NOW / 1000 + 60],
    ]);
  });

  it('carries custom headers, and no signature without a secret', async () => {
    const { headers } = await posted(findings, { headers: { 'X-Team': 7, 'User-Agent': 'soc' } });
    expect(headers).toMatchObject({ 'x-team': '7', 'user-agent': 'soc', 'content-type': 'application/json' });
    expect(headers).not.toHaveProperty('webhook-signature');
  });
});

// Receivers depend on these shapes. Fields may be added, but never renamed or removed.
describe('the body', () => {
  const publicFinding = {
    id: '9f2c41d07ab35e68',
    kind: 'combolist',
    domain: 'example.com',
    tags: ['clïent-b'],
    subject: 'user17@example.com',
    severity: 'high',
    reasons: ['Login for Okta, an identity provider', 'First sighting of this username and site'],
    occurredAt: '2027-01-02T07:00:00Z',
    firstSeenAt: '2027-01-05T06:00:00Z',
    details: {
      url: 'https://sso.example.com/',
      site: 'sso.example.com',
      companyLogin: true,
      password: 'plaintext',
    },
  };
  const groups = [group(findings.findings)];
  const publicGroup = {
    key: 'C-2',
    kind: 'combolist',
    domain: 'example.com',
    severity: 'high',
    count: 1,
    subjects: 1,
    newSubjects: 0,
    link: LINK,
    findings: [publicFinding],
  };
  const gap = { source: 'feed', domains: ['example.com'], reason: 'outside your plan', checkedAt: null };
  const trend = [{ day: '2027-01-05', count: 47 }];

  it.each([
    ['findings', findings, { findings: [publicFinding] }],
    [
      'baseline',
      baseline({ counts: { combolist: 1 }, worst: groups, unread: [gap] }),
      {
        domains: ['example.com', 'example.org'],
        counts: { combolist: 1 },
        worst: [publicGroup],
        gaps: [gap],
      },
    ],
    [
      'digest',
      busyDigest({ groups, needAction: { total: 2, groups }, trend }),
      {
        summary: '2 need action, coverage OK',
        from: '2027-01-04T07:00:00Z',
        to: '2027-01-05T07:00:00Z',
        coverage: {
          ok: true,
          domains: ['example.com', 'example.org'],
          checkedAt: '2027-01-05T06:12:00Z',
          gaps: [],
          outsidePlan: [],
        },
        needAction: { total: 2, groups: [publicGroup] },
        new: {
          counts: { critical: 14, high: 0, medium: 2, low: 31 },
          groups: [publicGroup],
          omitted: { groups: 0, findings: 0 },
          repeats: 28,
        },
        cases: { toDo: 2, inProgress: 0, new: 3, closed: 0 },
        ignored: 2,
        history: { added: 0, open: 6 },
        trend,
        operations: {
          credits: [
            { quota: 'daily', remaining: 412, size: 500 },
            { quota: 'feed', remaining: 6, size: 20 },
          ],
          undelivered: 0,
        },
      },
    ],
    [
      'health',
      health('ended', { detail: undefined, advice: 'Check api.key.' }),
      {
        state: 'ended',
        key: 'api-key',
        title: 'The API key was refused',
        detail: null,
        advice: 'Check api.key.',
        since: '2027-01-05T04:00:00Z',
        domains: [],
      },
    ],
    [
      'test',
      { type: 'test' },
      {
        message: expect.stringContaining('Nothing has leaked'),
        sample: expect.objectContaining({ id: '0000000000000000' }),
      },
    ],
  ])('of type %s', async (type, notice, data) => {
    expect((await posted(notice)).json).toEqual({ type, timestamp: '2027-01-05T07:00:00Z', data });
  });

  it('of a scoped digest says nothing of operations', async () => {
    expect((await posted(quietDigest())).json.data.operations).toBeNull();
  });
});
