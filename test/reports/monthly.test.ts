import { describe, expect, onTestFinished, test } from 'vitest';
import { openApp } from '../../src/app/wiring.ts';
import { DAY, MINUTE } from '../../src/base/time.ts';
import { loadYaml, MINIMAL, refusal } from '../config/workspace.ts';
import { startMailbox } from '../support/mailbox.ts';
import { CHAT, HOOK } from '../support/outbox-rig.ts';
import { capturedIo } from '../support/rig.ts';
import { CLIENTS, startReportRig } from './support.ts';

const IN_UTC = { ...HOOK, report: { timezone: 'UTC' } };
const months = (rig, channel = 'hook') =>
  rig.notices(channel, 'report').map(({ report }) => report.period.month);

async function sendAt(rig, time) {
  rig.skipTo(time);
  await rig.app.monitor.queueDueDigests();
  await rig.app.monitor.flush();
}

describe('the monthly report', () => {
  test('is a summary with the file for mail, a summary for chat, and the JSON for a webhook', async () => {
    const mailbox = await startMailbox();
    onTestFinished(mailbox.close);
    const own = { report: 'monthly', scope: { organisations: ['acme'] }, digest: { timezone: 'UTC' } };
    const mail = { type: 'email', smtp: mailbox.url, from: 'leakbell@example.com', to: 'it@example.org' };
    const channels = { mail: { ...mail, ...own }, chat: { ...CHAT, ...own }, hook: { ...HOOK, ...own } };
    const rig = await startReportRig({ ...CLIENTS, channels });
    rig.infect('a.user@example.com');
    rig.infect('g.user@globex.example', { domain: 'globex.example' });
    await sendAt(rig, '2027-02-01T00:00:30Z');

    const january = { org: 'acme', month: '2027-01' };
    const { subject, text, parsed } = mailbox.mails.at(-1);
    const bodyFor = (name) => rig.receiver.requests.findLast(({ path }) => path === `/${name}`);
    expect(subject).toMatch(
      /^Report for January 2027 · Acme Ltd: 1 critical or high case still open; coverage was/,
    );
    expect(parsed.attachments).toMatchObject([
      { filename: 'leakbell-acme-2027-01.html', contentType: 'text/html' },
    ]);
    expect(parsed.attachments[0].content.toString()).toBe(rig.html(january));
    for (const summary of [text, bodyFor('chat').body]) expect(summary).toContain('1 case was opened');
    expect(bodyFor('hook').json).toEqual({
      type: 'report',
      timestamp: expect.any(String),
      data: rig.json(january),
    });
    expect(text + bodyFor('chat').body + bodyFor('hook').body).not.toMatch(/globex/i);
  });

  test("goes out when the month ends in the channel's zone, and once", async () => {
    const channels = {
      east: { ...HOOK, report: 'monthly', digest: { timezone: 'Pacific/Auckland' } },
      west: { ...HOOK, report: { timezone: 'America/Los_Angeles' } },
    };
    const rig = await startReportRig({ channels });
    const sent = [];
    for (const time of ['01-31T10:59', '01-31T11:00', '02-01T07:59', '02-01T08:00', '02-02T00:00']) {
      await sendAt(rig, `2027-${time}:00Z`);
      await rig.restart();
      sent.push(`${months(rig, 'east')}|${months(rig, 'west')}`);
    }
    expect(sent).toEqual(['|', '2027-01|', '2027-01|', '2027-01|2027-01', '2027-01|2027-01']);
  });

  test('goes out for each month that was missed, in order, from one of two processes', async () => {
    const rig = await startReportRig({ channels: { hook: IN_UTC } });
    rig.skipTo('2027-04-10T00:00:00Z');
    await rig.restart();
    const other = await openApp(rig.app.config, capturedIo(rig.folder).io, { clock: rig.clock });
    await Promise.all([other.monitor.queueDueDigests(), rig.app.monitor.queueDueDigests()]);
    await other.close();
    await rig.app.monitor.flush();
    expect(months(rig)).toEqual(['2027-01', '2027-02', '2027-03']);
    expect(rig.notices('hook', 'report')[1].report.coverage).toMatchObject({
      percent: 0,
      gaps: [{ cause: 'no-worker' }],
    });
  });

  test('says the same when it is retried', async () => {
    const rig = await startReportRig({ channels: { hook: IN_UTC } });
    rig.infect('a.user@example.com');
    rig.receiver.replyWith(503);
    await sendAt(rig, '2027-02-01T00:01:00Z');
    await rig.decide(1, 'resolved');
    rig.receiver.replyWith(200);
    await rig.run(30 * MINUTE, 10 * MINUTE);
    const tries = rig.receiver.requests.filter(({ json }) => json.type === 'report');
    expect(tries.map(({ status }) => status)).toEqual([503, 200]);
    expect(tries[1].body).toBe(tries[0].body);
  });

  test('is not sent for the months in which it was switched off', async () => {
    const rig = await startReportRig({ channels: { hook: IN_UTC } });
    await rig.restart({ channels: { hook: HOOK } });
    rig.skipTo('2027-04-10T00:00:00Z');
    await rig.restart({ channels: { hook: IN_UTC } });
    await sendAt(rig, '2027-05-01T00:01:00Z');
    expect(months(rig)).toEqual(['2027-04']);
  });

  test('is not silenced by a clock that ran ahead', async () => {
    const rig = await startReportRig({ channels: { hook: IN_UTC } });
    await sendAt(rig, new Date(rig.clock.now() + 40 * DAY).toISOString());
    await sendAt(rig, '2027-01-06T00:00:00Z');
    await sendAt(rig, '2027-02-01T00:01:00Z');
    await sendAt(rig, '2027-02-20T00:00:00Z');
    expect(months(rig)).toEqual(['2027-01', '2027-01']);
  });

  test.each([
    ['type: console, report: weekly', 'channels.out.report must be one of monthly'],
    ['type: console, report: { timezone: Berlin }', 'channels.out.report.timezone must be an IANA time zone'],
    ['type: pagerduty, routingKey: k, report: monthly', 'a pager takes no report'],
  ])('refuses %s', (keys, message) => {
    expect(refusal(() => loadYaml(`${MINIMAL}channels: { out: { ${keys} } }`))).toContain(message);
  });
});
