import { parse } from 'csv-parse/sync';
import { describe, expect, test, vi } from 'vitest';
import { HOUR, isoSeconds } from '../../src/base/time.ts';
import { addEvent } from '../../src/cases/history.ts';
import { getCase } from '../../src/cases/table.ts';
import { UnknownName } from '../../src/findings/filter-words.ts';
import { reportOf } from '../../src/reports/report/compose.ts';
import { periodOf, startOfDay } from '../../src/reports/report/period.ts';
import { plant } from '../findings/stored.ts';
import { launchChromium } from '../web/chromium.ts';
import { CLIENTS, readerAt, startReportRig } from './support.ts';

// In the past, since a command runs on the real clock.
const START = '2025-01-05T09:00:00Z';
const JANUARY = { month: '2025-01' };

describe('leakbell report', () => {
  test('writes each format, and refuses bad input with its cause', async () => {
    const rig = await startReportRig({ ...CLIENTS, retention: '36500d' }, START);
    rig.infect('a.user@example.com');
    rig.skipTo('2025-02-02T00:00:00Z');
    const words = { ...JANUARY, org: 'acme' };
    const report = async (...args) =>
      (await rig.cli('report', '--org', 'ACME', '--timezone', 'UTC', '--month', '2025-01', ...args)).stdout;
    expect(await report()).toBe(rig.html(words));
    expect(await report('--format', 'csv')).toBe(rig.csv(words));
    expect(JSON.parse(await report('--format', 'json'))).toEqual(rig.json(words));

    for (const [args, message] of [
      ['--org acne', 'org "acne" is unknown. The choices are acme and globex.'],
      ['--since 2025-02-01 --until 2025-01-01', 'the period is reversed'],
      ['--month 2999-01', 'in the future'],
      ['--since 2999-01-01', 'in the future'],
      ['--month 2025-13', 'month "2025-13" must be'],
      ['--since 2025-02-30', 'since "2025-02-30" must be a real day'],
      ['--since 1927-01-01', 'too far in the past'],
      ['--month 2025-01 --until 2025-01-09', '--month cannot be given together'],
      ['--timezone BST', 'must be an IANA time zone'],
      ['--format pdf', 'html, json, csv'],
    ]) {
      const refused = { status: 2, stdout: '', stderr: expect.stringContaining(message) };
      expect(await rig.cli('report', ...args.split(' ')), args).toEqual(refused);
    }
  });
});

describe('a period', () => {
  test.each([
    [{}, '2027-02-28T23:00:00Z 2027-03-31T22:00:00Z 2027-03'],
    [{ month: '2027-04' }, '2027-03-31T22:00:00Z 2027-04-10T12:00:00Z 2027-04'],
    [{ since: '2027-03-01', until: '2027-03-31' }, '2027-02-28T23:00:00Z 2027-03-31T22:00:00Z 2027-03'],
    [{ since: '2027-03-28', until: '2027-03-28' }, '2027-03-27T23:00:00Z 2027-03-28T22:00:00Z null'],
    [{ until: '2027-02-10' }, '2027-01-31T23:00:00Z 2027-02-10T23:00:00Z null'],
    [{ since: '7d' }, '2027-04-03T12:00:00Z 2027-04-10T12:00:00Z null'],
    [
      { since: '2027-04-09T08:00:00+02:00', until: '2027-04-30' },
      '2027-04-09T06:00:00Z 2027-04-10T12:00:00Z null',
    ],
  ])('is read from %j', (words, expected) => {
    const { from, to, month } = periodOf(words, 'Europe/Berlin', Date.parse('2027-04-10T12:00:00Z'));
    expect(`${isoSeconds(from)} ${isoSeconds(to)} ${month}`).toBe(expected);
  });

  test('begins at one in the morning where the clocks skip midnight', () => {
    expect(isoSeconds(startOfDay('2023-10-01', 'America/Asuncion'))).toBe('2023-10-01T04:00:00Z');
  });

  test('begins at the first midnight where the clocks pass it twice', () => {
    expect(isoSeconds(startOfDay('2026-10-25', 'Atlantic/Azores'))).toBe('2026-10-25T00:00:00Z');
  });
});

describe('a scope', () => {
  test('hides other clients, also from errors, and has the cases that reach into it', async () => {
    const rig = await startReportRig(CLIENTS, START);
    const shared = { details: { hostname: 'SHARED', logId: 99 } };
    rig.infect('admin', shared);
    rig.infect('b.user@example.org', { ...shared, domain: 'example.org' });
    rig.infect('a.user@example.com');
    rig.infect('admin', { domain: 'globex.example' });
    rig.clock.advance(HOUR);

    const scope = ['example.org'];
    expect(rig.json(JANUARY, scope)).toMatchObject({
      organisation: 'acme',
      domains: scope,
      cases: { opened: 1 },
    });
    for (const render of [rig.html, rig.csv])
      expect(render(JANUARY, scope)).not.toMatch(/globex|example\.com|\bC-[23]/i);
    expect(() => rig.json({ org: 'globex' }, scope)).toThrow(
      'org "globex" is unknown. The choices are acme.',
    );
    const reading = { ...rig.context, pause: vi.fn() };
    await expect(reportOf(reading, readerAt(rig, scope), { org: 'globex' })).rejects.toThrow(UnknownName);
    expect((await reportOf(reading, readerAt(rig, null), JANUARY)).cases.opened).toBe(3);
    expect(reading.pause).toHaveBeenCalledTimes(2);
    expect(rig.json(JANUARY, []).cases.opened).toBe(0);
    expect(rig.json(JANUARY)).toMatchObject({ cases: { opened: 3 }, repeatedAccounts: { total: 0 } });
  });
});

test('any type of event is shown, with the note that leakbell wrote for it', async () => {
  const rig = await startReportRig({}, START);
  const event = { at: rig.clock.now(), actor: 'analyst-1', type: 'contained', note: 'Sessions ended' };
  addEvent(rig.context.db, getCase(rig.context.db, rig.infect('a.user@example.com')), event);
  rig.clock.advance(HOUR);
  expect(rig.html(JANUARY)).toContain('Containment by analyst-1: Sessions ended');
});

test('a private address goes by its label', async () => {
  const rig = await startReportRig({}, START);
  const details = { label: 'CFO', password: 'unknown' };
  for (const breach of ['One', 'Two'])
    plant(rig, {
      kind: 'breach',
      subject: 'cfo.home@example.net',
      details: { ...details, breach },
      severity: 'high',
    });
  rig.clock.advance(HOUR);
  expect(rig.json(JANUARY).repeatedAccounts.accounts).toMatchObject([{ account: 'CFO', cases: 2 }]);
  expect(rig.csv(JANUARY)).not.toContain('cfo.home');
});

test('in a browser, hostile text stays text and nothing is fetched, and an empty period is one page of A4', async () => {
  const rig = await startReportRig({}, START);
  await rig.runTo('2025-01-07T01:00:00Z');
  const hostile = '=cmd|</h3><img src="http://127.0.0.1:9/x"><script>alert(1)</script>\u202e\u001b[2J;=1+1';
  for (const logId of [1, 2]) rig.infect(hostile, { details: { hostname: hostile, logId } });
  await rig.decide(1, 'acknowledged', '<b>@analyst</b>');
  rig.clock.advance(HOUR);

  const cells = parse(rig.csv(JANUARY)).flat();
  expect(cells.filter((text) => text.includes('cmd'))).toHaveLength(3);
  expect(cells.filter((text) => /^[=+\-@]|;=|\p{C}/u.test(text))).toEqual([]);

  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    const requests = [];
    page.on('request', (request) => requests.push(request.url()));
    await page.setContent(rig.html(JANUARY));
    expect(await page.locator('script, img, a, b, link, [style]').count()).toBe(0);
    expect(await page.locator('.case h3').first().innerText()).toContain('<script>alert(1)</script>[2J');
    expect(await page.locator('svg').count()).toBe(2);
    expect(requests).toEqual([]);

    await page.setContent(rig.html({ since: '2025-01-06', until: '2025-01-06' }));
    expect(await page.locator('.verdict').innerText()).toBe('Nothing new was found; coverage had no gap');
    const pdf = (await page.pdf({ preferCSSPageSize: true })).toString('latin1');
    expect(pdf.match(/\/MediaBox \[0 0 59\d[.\d]* 84\d/g)).toHaveLength(1);
  } finally {
    await browser.close();
  }
});
