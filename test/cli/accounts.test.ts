import { parse } from 'csv-parse/sync';
import { describe, expect, it } from 'vitest';
import { ANN, BOB, CYD, SITES, startAccountsRig } from '../accounts/support.ts';

const listed = async (rig, ...args) =>
  JSON.parse((await rig.cli('accounts', '--json', ...args)).stdout).map(({ account }) => account);
const statuses = async (rig) => (await rig.cases()).map(({ id, status }) => `${id} ${status}`);

/** C-1 is Ann's infection. C-2 is a list with her alias, Bob and Cyd. */
async function start(type = 'entra', settings = {}) {
  const rig = await startAccountsRig(type, settings);
  rig.infect(ANN, [SITES.m365, SITES.xero, SITES.shop]);
  await rig.after();
  rig.list('sales@example.com', SITES.vpn);
  rig.list(BOB, SITES.vpn);
  rig.list(CYD, SITES.shop);
  await rig.after();
  return rig;
}

describe('accounts', () => {
  it('lists the exposed, the worst first, and takes filters', async () => {
    const rig = await start();
    rig.changePassword(BOB);
    await rig.after();
    expect([
      await listed(rig),
      await listed(rig, '--state', 'changed'),
      await listed(rig, '--state', 'all', '--org', 'ACME'),
      await listed(rig, '--case', 'c-1'),
      await listed(rig, '--severity', 'critical'),
    ]).toEqual([[ANN, CYD], [BOB], [ANN, CYD, BOB], [ANN], [ANN]]);
    const { stdout } = await rig.cli('accounts');
    expect(stdout).toMatch(
      /ann@example\[\.\]com +acme +critical +exposed .* Xero .* checked (just now|\S+ ago)/,
    );
    expect(stdout).not.toMatch(/shop|verified/);
    expect((await rig.cli('cases')).stdout).toMatch(/C-2 .* 2 of 3 left /);
  });

  it('shows one person by any of their names, and refuses a name that is only a part of one', async () => {
    const rig = await start();
    for (const name of ['Sales@example[.]com', 'CORP\\ann+x@example.com', '<ann[at]example.com>'])
      expect(JSON.parse((await rig.cli('accounts', name, '--json')).stdout), name).toMatchObject({
        account: ANN,
        cases: ['C-1', 'C-2'],
      });
    expect((await rig.cli('accounts', ANN)).stdout).toMatch(/Aliases +sales@.*C-1 +Infostealer/s);
    expect(await rig.cli('accounts', 'nn@example.com')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('There is no account'),
    });
    for (const slip of [
      '--state=open',
      '--state=',
      '--case=12',
      '--case=C-99',
      '--org=other',
      '--format=xml',
    ])
      expect(await rig.cli('accounts', slip), slip).toMatchObject({ status: 2, stdout: '' });
  });

  it('says that nothing was verified, ends a long table, and exports all of it', async () => {
    const rig = await startAccountsRig(null);
    for (let index = 0; index < 205; index += 1) rig.list(`user${index}@example.com`, SITES.vpn);
    await rig.after();
    expect((await rig.cli('accounts')).stdout).toMatch(/worst 50 of 205.*Nothing was verified/s);
    const rows = parse((await rig.cli('accounts', '--format', 'csv')).stdout, { columns: true });
    expect(new Set(rows.map(({ account }) => account)).size).toBe(205);
    expect(rows[0]).toMatchObject({
      exposedSites: 'vpn.example.com',
      verifiedBy: 'nothing',
    });
  });
});

describe('--account', () => {
  it('marks an account in one case or in all, and an unknown one changes nothing', async () => {
    const rig = await start(null);
    const failed = await rig.cli('resolve', 'C-1', 'C-2', '--account', ANN);
    expect([failed.status, failed.stderr, rig.exposed()]).toEqual([1, expect.stringContaining('in C-2'), 4]);
    expect((await rig.cli('dismiss', 'C-2', '--account', BOB, '--account', CYD)).stdout).toMatch(
      /bob.* is dismissed in C-2.*C-2: open · 1 of 3 left/s,
    );
    expect((await rig.cli('resolve', '--account', ANN)).stdout).toContain('C-1: open · ready to close');
    await rig.cli('reopen', '--account', BOB);
    expect(await listed(rig)).toEqual(expect.arrayContaining([BOB, 'sales@example.com']));
    expect(rig.exposed()).toBe(2);
  });

  it('asks which organisation is meant where two have the name', async () => {
    const organisations = { acme: { domains: ['example.com'] }, other: { domains: ['example.org'] } };
    const rig = await startAccountsRig(null, { organisations });
    for (const domain of ['example.com', 'example.org'])
      rig.vendor.data.addCombolist(domain, { username: 'admin', url: `https://vpn.${domain}/` });
    await rig.after();
    expect((await rig.cli('resolve', '--account', 'admin')).stderr).toContain('Choose one with --org');
    await rig.cli('resolve', '--account', 'admin', '--org', 'other');
    expect([await listed(rig, '--org', 'acme'), await listed(rig, '--org', 'other')]).toEqual([
      ['admin'],
      [],
    ]);
  });
});

it.each([[['C-1']], [['--account', ANN]], [['--kind', 'stealer', '--yes']]])(
  'resolve %j warns of a password that the directory shows to be unchanged',
  async (args) => {
    const rig = await start();
    expect((await rig.cli('resolve', ...args)).stdout).toMatch(/Warning: The directory shows .* not changed/);
    expect((await rig.cli('accounts')).stdout).toContain('resolved, but the password is unchanged');
  },
);

describe('triage by filter', () => {
  it('shows what it would change, does it with --yes, and leaves closed cases alone', async () => {
    const rig = await start(null);
    expect((await rig.cli('dismiss', '--kind', 'combolist')).stdout).toMatch(
      /C-2 .*1 case would be dismissed/s,
    );
    expect(await statuses(rig)).toEqual(['C-2 open', 'C-1 open']);
    await rig.cli('dismiss', '--kind', 'combolist', '--yes');
    await rig.cli('ack', '--org', 'acme', '--yes');
    expect(await statuses(rig)).toEqual(['C-2 dismissed', 'C-1 acknowledged']);
    await rig.cli('resolve', '--org', 'acme', '--yes');
    expect([await statuses(rig), rig.exposed()]).toEqual([['C-2 dismissed', 'C-1 resolved'], 0]);
  });

  it('closes no case that came after the preview, and none without a filter', async () => {
    const rig = await start(null);
    await rig.cli('resolve', '--kind', 'stealer');
    rig.infect(BOB, [SITES.m365]);
    await rig.after();
    expect((await rig.cli('resolve', '--kind', 'stealer', '--yes')).status).toBe(1);
    for (const args of [[], ['--text', ' '], ['C-1', '--org', 'acme'], ['--account', ANN, '--overdue']])
      expect((await rig.cli('resolve', ...args, '--yes')).status, `${args}`).toBe(2);
    expect(await statuses(rig)).toEqual(['C-3 open', 'C-2 open', 'C-1 open']);
    expect((await rig.cli('resolve', '--kind', 'stealer', '--yes')).stdout).toContain(
      '2 cases are now resolved',
    );
  });
});
