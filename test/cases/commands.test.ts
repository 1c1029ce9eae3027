import { userInfo } from 'node:os';
import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { addNote, assign } from '../../src/cases/amend.ts';
import { listFindings } from '../../src/cases/findings.ts';
import { caseSummary, listCases } from '../../src/cases/queries.ts';
import { getCase, saveCase } from '../../src/cases/table.ts';
import { triage } from '../../src/cases/triage.ts';
import { knownOrganisation } from '../../src/findings/filter-words.ts';
import { operator } from '../../src/targets/actor.ts';
import { findingPageData } from '../../src/web/page-data/finding.ts';
import { allFindings } from '../findings/stored.ts';
import { infections, readWhole } from '../support/infections.ts';
import { ACME, startCaseRig } from './support.ts';

/** C-1 is an infection at acme, C-2 a combolist login there, and C-3 one at example.net. */
async function start() {
  const rig = await startCaseRig({ ...ACME, domains: ['example.net'] });
  const { data } = rig.vendor;
  for (const url of ['https://vpn.example.org/', 'https://private.provider.example/'])
    data.addStealer('example.com', { log_id: 7, hostname: '-PC-7', username: 'a.user@example.com', url });
  await rig.sweep();
  for (const domain of ['example.org', 'example.net']) {
    data.addCombolist(domain, { url: 'https://shop.provider.example/' });
    await rig.sweep();
  }
  return rig;
}

describe('`cases`', () => {
  test('shows one with its accounts and events, and never a private site', async () => {
    const rig = await start();
    await rig.cli('ack', 'C-1', '--note', 'Ticket 4711');
    const time = expect.stringMatching(/^\d{4}-.*:\d\dZ$/);
    const { username } = userInfo();
    expect(await rig.cases('C-1')).toEqual({
      id: 'C-1',
      organisation: 'acme',
      kind: 'stealer',
      title: 'Infostealer on -PC-7',
      machine: 'read',
      severity: 'critical',
      reasons: expect.arrayContaining(['Login for vpn.example.org, on a watched domain']),
      status: 'acknowledged',
      owner: username,
      history: false,
      count: 2,
      exposed: 1,
      version: 2,
      link: null,
      openedAt: time,
      dueAt: null,
      acknowledgedAt: time,
      closedAt: null,
      accounts: [{ username: 'a.user@example.com', hosts: ['vpn.example.org'] }],
      events: [
        { seq: 1, case: 'C-1', at: time, actor: 'leakbell', type: 'opened' },
        { seq: 2, case: 'C-1', at: time, actor: 'leakbell', type: 'alerted' },
        { seq: 7, case: 'C-1', at: time, actor: username, type: 'acknowledged', note: 'Ticket 4711' },
      ],
    });
    const { stdout } = await rig.cli('cases', 'c-1');
    expect(stdout).toMatch(
      /^C-1 · CRITICAL.*a\.user@example\[\.\]com +exposed +vpn\[\.\]example.*Isolate.*acknowledged +Ticket 4711/s,
    );
    expect(stdout).not.toMatch(/private-\d|private(\.|\[)/);
  });

  test('takes the filters of findings, and its own', async () => {
    const rig = await start();
    await rig.cli('assign', 'C-3', 'Analyst-1');
    await rig.cli('dismiss', 'C-2');
    saveCase(rig.context.db, { ...getCase(rig.context.db, 1), dueAt: 1 });
    for (const [flags, ids] of Object.entries({
      '--org ACME': 'C-2 C-1',
      '--org acme,example.net --kind combolist': 'C-3 C-2',
      '--org acme --domain example.net': '',
      '--domain example.org': 'C-2',
      '--owner analyst-1': 'C-3',
      '--overdue': 'C-1',
      '--status open --severity medium': 'C-3',
      '--text pc-7': 'C-1',
      '--baseline': '',
      '--until 2020-01-01': '',
    }))
      expect((await rig.cases(...flags.split(' '))).map(({ id }) => id).join(' '), flags).toBe(ids);
    const findings = async (...flags) => JSON.parse((await rig.cli('findings', '--json', ...flags)).stdout);
    expect(await findings('--case', 'C-1')).toMatchObject(
      Array(2).fill({ case: 'C-1', organisation: 'acme' }),
    );
    expect(await findings('--org', 'example.net')).toMatchObject([{ case: 'C-3' }]);
  });

  test('exports every case, keeps text inert, and ends a table after fifty', async () => {
    const rig = await startCaseRig();
    readWhole(rig.context, infections(rig.context, 205));
    await rig.cli('assign', 'C-205', '=cmd\u001b[2J');
    const output = async (...flags) => (await rig.cli('cases', ...flags)).stdout;
    const rows = parse(await output('--format', 'csv'), { columns: true });
    expect([rows.length, rows[0].owner[0], Object.keys(rows[0])]).toEqual([
      205,
      "'",
      Object.keys((await rig.cases())[0]),
    ]);
    expect((await output('--format', 'ndjson')).trim().split('\n')).toHaveLength(205);
    expect((await output()).match(/^C-|--all lists/gm)).toHaveLength(51);
    expect((await output('--all')).match(/^C-|--all lists/gm)).toHaveLength(205);
    expect(await output()).not.toContain('\u001b');
  });
});

describe('a command on a case', () => {
  test('changes nothing, and names the cause, if anything about it is wrong', async () => {
    const rig = await start();
    const before = await rig.cases();
    for (const [args, status, cause] of [
      [['resolve', 'C-1', 'C-99'], 1, 'There is no case C-99'],
      [['cases', 'C-99'], 1, 'There is no case C-99'],
      [['assign', 'C-99', 'analyst-1'], 1, 'There is no case C-99'],
      [['note', '12', 'text'], 2, 'looks like C-12'],
      [['ack', 'C-x'], 2, 'looks like C-12'],
      [['cases', '--org', 'acne'], 2, '--org "acne" is unknown. The choices are'],
      [['findings', '--org', ''], 2, 'is unknown'],
      [['note', 'C-1', ' '], 2, 'The note is empty'],
      [['note', 'C-1', 'n'.repeat(1001)], 2, 'the limit is 1,000'],
      [['assign', 'C-1', ''], 2, 'The name is empty'],
      [['ack', 'C-1', '--as', 'n'.repeat(101)], 2, 'longer than 100'],
      [['ack', 'C-1', '--as', 'Leakbell'], 2, 'marks what the worker did'],
    ])
      expect(await rig.cli(...args), args[0]).toMatchObject({
        status,
        stderr: expect.stringContaining(cause),
      });
    expect(await rig.cases()).toEqual(before);
  });

  test('adds one event however often it is given, and never moves closed work back', async () => {
    const rig = await start();
    const said = async (...args) => (await rig.cli(...args, '--as', 'analyst-1')).stdout;
    await said('dismiss', allFindings(rig, { caseId: 1 })[0].id);
    expect(await said('ack', 'C-1', 'C-1')).toBe('C-1 is now acknowledged, with 1 finding.\n');
    expect(await said('ack', 'C-1')).toBe('C-1 is already acknowledged; nothing changed.\n');
    expect(await said('assign', 'C-1', 'analyst-1')).toContain('already assigned');
    await said('resolve', 'C-1');
    expect(await said('ack', 'C-1')).toContain('C-1 is resolved and stays so');
    expect(await said('reopen', 'C-1')).toBe('C-1 is now open, with 1 finding.\n');
    expect(allFindings(rig, { caseId: 1 }).map(({ status }) => status)).toEqual(['dismissed', 'open']);
    const deeds = ['updated', 'acknowledged', 'resolved', 'reopened'].map((type) => `${type} by analyst-1`);
    expect(await rig.history('C-1')).toEqual(['opened', 'alerted', ...deeds]);
  });

  test('is refused to the second of two people with the same view', async () => {
    const rig = await start();
    const change = (name, status) =>
      triage(rig.context, operator(name), { targets: [{ caseId: 1, version: 1 }], status });
    change('analyst-1', 'acknowledged');
    expect(() => change('analyst-2', 'dismissed')).toThrow('changed by analyst-1 since you opened it');
    expect(await rig.cases('C-1')).toMatchObject({ status: 'acknowledged', owner: 'analyst-1' });
  });
});

describe('an actor', () => {
  test('with a scope finds nothing outside it, and a viewer changes nothing', async () => {
    const { context } = await start();
    const client = {
      name: 'client',
      role: 'responder',
      scope: ['example.net'],
      organisations: ['example.net'],
    };
    const [foreign] = listFindings(context, operator(), { caseId: 1 });
    expect([...listCases(context, client, {})].map(({ id }) => id)).toEqual([3]);
    expect([...listFindings(context, client, { domains: ['example.com'] })]).toEqual([]);
    expect([caseSummary(context, client, 1), findingPageData(context, client, foreign.id)]).toEqual([
      null,
      undefined,
    ]);
    expect(() => knownOrganisation(context, client, 'acme')).toThrow('The choices are example.net.');
    expect(() => assign(context, client, { caseId: 1 }, 'client')).toThrow('There is no case C-1.');
    expect(() => addNote(context, { ...client, role: 'viewer' }, { caseId: 3 }, 'text')).toThrow(
      'may not change C-3',
    );
    expect(() => triage(context, client, { targets: [{ finding: foreign }], status: 'resolved' })).toThrow(
      'no case',
    );
  });
});
