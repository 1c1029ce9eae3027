import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { runCli } from '../../src/cli/program.ts';
import { capturedIo } from '../support/rig.ts';
import { plant, watchingRig } from './stored.ts';

const DOMAINS = ['example.com', { name: 'bücher.example', tags: ['Client-B'] }];
const lines = (output) => output.trimEnd().split('\n');

describe('filters', () => {
  async function filled() {
    const rig = await watchingRig({ domains: DOMAINS });
    const at = (time) => ({ firstSeenAt: Date.parse(time) });
    plant(
      rig,
      { id: 'a000000000000000', baseline: true, subject: '100%_sure', ...at('2020-01-01T23:59:59Z') },
      {
        id: 'b000000000000000',
        severity: 'high',
        subject: 'ÜSER@example.com',
        ...at('2020-01-02T00:00:00Z'),
      },
      {
        id: 'c000000000000000',
        kind: 'stealer',
        domain: 'xn--bcher-kva.example',
        details: { password: 'plaintext', malwarePath: 'C:\\Temp\\x.exe', logId: 4091 },
        ignored: true,
        firstSeenAt: Date.now(),
      },
    );
    return rig;
  }

  test('each selects what it names, and none selects everything, newest first', async () => {
    const rig = await filled();
    const cases = {
      '': 'cba',
      '--domain https://WWW.Example.com/': 'ba',
      '--domain BÜCHER[.]example': 'c',
      '--tag client-b': 'c',
      '--tag client-b --domain example.com': '',
      '--kind Stealer': 'c',
      '--severity high,critical': 'b',
      '--severity high --severity medium --status open': 'ba',
      '--until 2020-01-01': 'a',
      '--since 2020-01-02 --until 2020-01-02': 'b',
      '--since 2020-01-02T01:00:00+01:00': 'cb',
      '--since 7d': 'c',
      '--baseline': 'a',
      '--no-baseline': 'cb',
      '--text %': 'a',
      '--text _': 'a',
      '--text üser': 'b',
      '--text üser@example[.]com': 'b',
      '--text c:\\temp': 'c',
      '--text 4091': 'c',
      '--text B0000': 'b',
      '--text malwarePath': '',
    };
    for (const [args, expected] of Object.entries(cases)) {
      const { stdout } = await rig.cli('findings', '--format', 'json', ...args.split(' ').filter(Boolean));
      const found = JSON.parse(stdout).map(({ id }) => id[0]);
      expect(found.join(''), args).toBe(expected);
    }
  });

  test('a slip is refused, and does not pass for an empty result', async () => {
    const rig = await filled();
    const cases = {
      '--domain exmaple.com': 'not a watched domain',
      '--domain a.user@example.com': 'is an address',
      '--tag client-c': 'The choices are Client-B',
      '--kind ,': 'The choices are stealer',
      '--status closed': 'The choices are open',
      '--since 01/02/2027': 'year first',
      '--since 2027-02-30': 'a real day',
      '--since 2027-01-02 --until 2027-01-01': 'later than',
      '--format xml': 'The choices are table',
      'a0 --kind stealer': 'not both',
    };
    for (const [args, cause] of Object.entries(cases)) {
      const result = await rig.cli('findings', ...args.split(' '));
      expect(result, args).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(cause) });
    }
  });
});

describe('formats', () => {
  test("json and ndjson hold the webhook's objects, with their status", async () => {
    const rig = await watchingRig();
    rig.vendor.data.addInfection('example.com', { logins: 2 });
    rig.vendor.data.addBreachAccount('example.com');
    await rig.sweep();
    const posted = rig.receiver.requests.flatMap(({ json }) => json.data?.findings ?? []);
    const listed = JSON.parse((await rig.cli('findings', '--format', 'json')).stdout);

    expect(listed).toHaveLength(3);
    expect(listed).toEqual(expect.arrayContaining(posted.map((finding) => ({ ...finding, status: 'open' }))));
    expect(posted).toHaveLength(3);
    const { stdout } = await rig.cli('findings', '--format', 'ndjson');
    expect(lines(stdout).map((line) => JSON.parse(line))).toEqual(listed);
  });

  test('an empty result is still well formed', async () => {
    const rig = await watchingRig();
    const output = async (format) => (await rig.cli('findings', '--format', format)).stdout;
    expect(await output('json')).toBe('[]\n');
    expect(await output('ndjson')).toBe('');
    expect(lines(await output('csv'))).toEqual([expect.stringMatching(/^id,kind,/)]);
    expect(await output('table')).toBe('No findings are stored.\n');
  });

  test('--json is --format json, and a format may be in any letter case', async () => {
    const rig = await watchingRig();
    plant(rig, {});
    expect(await rig.cli('findings', '--json')).toEqual(await rig.cli('findings', '--format', 'json'));
    expect((await rig.cli('findings', '--format', 'CSV')).stdout).toMatch(/^id,kind,/);
  });

  test('the table has the short ids that alerts show, and days', async () => {
    const rig = await watchingRig();
    plant(rig, { id: '9f2c41d07ab35e68', firstSeenAt: Date.parse('2027-01-05T09:14:03Z') });
    expect(lines((await rig.cli('findings')).stdout)[1]).toMatch(/^9f2c41d0 {2}2027-01-05 {2}medium/);
  });

  test('no csv cell starts a formula', async () => {
    const rig = await watchingRig();
    const subjects = [
      '=1+1',
      '+1',
      '-1',
      '@SUM(1)',
      '  =1',
      '\t\r\n=1',
      '\0\u200b =1',
      '＝1',
      'a;=1',
      'a,"b"',
    ];
    plant(rig, ...subjects.map((subject) => ({ subject })));
    const rows = parse((await rig.cli('findings', '--format', 'csv')).stdout, { columns: true });
    expect(rows.map(({ subject }) => subject).reverse()).toEqual([
      ...["'=1+1", "'+1", "'-1", "'@SUM(1)", "'=1", "'=1", "'=1", "'＝1"],
      ...["a;'=1", 'a,"b"'],
    ]);
  });

  test('ocsf gives one Detection Finding a line', async () => {
    const rig = await watchingRig();
    const [{ id, firstSeenAt }] = plant(rig, { severity: 'critical' });
    await rig.cli('resolve', id);
    expect(JSON.parse((await rig.cli('findings', '--format', 'ocsf')).stdout)).toMatchObject({
      class_uid: 2004,
      category_uid: 2,
      activity_id: 1,
      type_uid: 200401,
      severity_id: 5,
      status_id: 4,
      time: firstSeenAt,
      metadata: { version: '1.8.0', product: { name: 'leakbell' } },
      finding_info: { uid: id, title: 'Combolist: user0@example.com' },
    });
  });

  test.each(['table', 'json', 'ndjson', 'csv', 'ocsf'])('%s cannot steer a terminal', async (format) => {
    const rig = await watchingRig();
    const hostile = 'marker\x1b[2J\x9b\u202e\r\x07';
    const details = { site: hostile, url: hostile, password: 'none' };
    const [{ id }] = plant(rig, { subject: hostile, reasons: [hostile], details });
    await rig.cli('ack', id, '--note', hostile);
    for (const args of [[], [id]]) {
      const { stdout } = await rig.cli('findings', ...args, '--format', format);
      expect(stdout).toContain('marker');
      expect(stdout.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}]/u);
    }
  });
});

test('one finding is shown with its facts, next steps and history', async () => {
  const rig = await watchingRig();
  rig.vendor.data.addInfection('example.com', { logins: 2, privateLogins: 3, hostname: 'FIN-LAPTOP-07' });
  await rig.sweep();
  const [{ id }] = rig.alerted();
  await rig.cli('ack', id, '--note', 'Ticket 4711');
  const { stdout } = await rig.cli('findings', id.slice(0, 8));
  for (const part of [
    /Machine +FIN-LAPTOP-07/,
    /Case +2 findings: leakbell cases C-1/,
    /Private logins +\d+ on this machine/,
    /- Revoke/,
    /Z +\S+ +acknowledged +Ticket 4711/,
  ])
    expect(stdout).toMatch(part);
});

test('an export waits for a slow reader, and meanwhile holds up nobody', async () => {
  const rig = await watchingRig();
  const [oldest] = plant(rig, ...Array.from({ length: 2000 }, () => ({})));
  const stdout = new PassThrough();
  const exporting = runCli(['findings', '--format', 'json'], { ...capturedIo(rig.folder).io, stdout });
  await once(stdout, 'readable');

  rig.vendor.data.addStealer('example.com');
  await rig.sweep();
  expect(rig.alerted()).toHaveLength(1);
  expect((await rig.cli('ack', oldest.id)).status).toBe(0);
  expect((await rig.cli('purge', '--subject', 'user1@example.com', '--yes')).status).toBe(0);

  const output = text(stdout);
  expect(await exporting).toBe(0);
  stdout.end();
  const findings = JSON.parse(await output);
  // The oldest had not been read yet when it was acknowledged.
  expect(findings.at(-1)).toMatchObject({ id: oldest.id, status: 'acknowledged' });
  expect(new Set(findings.map(({ id }) => id)).size).toBe(1999);
});
