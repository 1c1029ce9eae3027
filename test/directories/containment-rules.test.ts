import { describe, expect, it } from 'vitest';
import { planErasure } from '../../src/app/erase.ts';
import { DAY, utcDay } from '../../src/base/time.ts';
import { actionsOf } from '../../src/directories/containment/action-table.ts';
import { VIRTUAL_START } from '../support/virtual-clock.ts';
import { ADMIN, AUTO, PRODUCTS, startDirectoryRig, USER } from './support.ts';

describe.each(PRODUCTS)('with %s', (type) => {
  it("another organisation's account is neither touched nor named for an alias at ours", async () => {
    const rig = await startDirectoryRig(type);
    rig.directory.addUser({ login: 'ceo@globex.example', aliases: ['info@example.com'] });
    await rig.reconfigure({ contain: AUTO }, { globex: { domains: ['globex.example'] } });
    rig.infect('info@example.com');
    await rig.sweep();
    expect(rig.changed()).toEqual([]);
    expect(rig.outcomes()).toEqual([
      "End sessions for info@example.com: refused: it is an alias of an account that is not the organisation's",
    ]);
    expect(actionsOf(rig.context.db, 1)).toMatchObject([{ accountId: null, signInName: null }]);
    expect(rig.rated('info@example.com').details.directory).toEqual({ account: 'missing', sure: false });
  });
});

describe('after an erasure', () => {
  it('the hourly limit still counts the account, though its case has gone', async () => {
    const rig = await startDirectoryRig('entra', { contain: { ...AUTO, perHour: 1 } });
    rig.infect();
    await rig.sweep();
    await planErasure(rig.context, { subject: USER }).carryOut();
    await rig.app.monitor.prune();
    rig.infect(ADMIN);
    await rig.sweep();
    expect(rig.changed()).toEqual([USER]);
    expect(rig.outcomes(2)).toEqual([expect.stringContaining('the limit of 1 account an hour')]);
  });

  it('an alias is not contained again, and so does not bring the name back', async () => {
    const rig = await startDirectoryRig('entra', { contain: AUTO });
    const { log_id, hostname, username } = rig.infect('sales@example.com');
    await rig.sweep();
    await planErasure(rig.context, { subject: USER }).carryOut();
    rig.vendor.data.addStealer('example.com', {
      log_id,
      hostname,
      username,
      url: 'https://mail.example.com/',
    });
    await rig.sweep();
    expect([rig.changed(), rig.outcomes(2)]).toEqual([
      [USER],
      [expect.stringContaining('before an erasure')],
    ]);
    expect(actionsOf(rig.context.db, 2)).toMatchObject([{ username, accountId: null, signInName: null }]);
  });
});

it('an account that only history shows is left to people when a new row joins its infection', async () => {
  const log_date = utcDay(VIRTUAL_START - 60 * DAY);
  let row = {};
  const rig = await startDirectoryRig('entra', { contain: AUTO }, {}, (data) => {
    [row] = data.addInfection('example.com', {
      logins: 1,
      url: 'https://vpn.example.com/',
      log_date,
      username: USER,
      indexedAt: Date.parse(log_date),
    });
  });
  rig.vendor.data.addStealer('example.com', { ...row, id: undefined, username: ADMIN });
  await rig.sweep();
  expect(rig.changed()).toEqual([ADMIN]);
  expect(rig.outcomes(2)).toContainEqual(
    expect.stringContaining(`${USER}: refused: it is known only from history`),
  );
});

it('except takes a pattern with a Windows domain', async () => {
  const rig = await startDirectoryRig('entra', { contain: { ...AUTO, except: ['CORP\\svc-*'] } });
  rig.directory.addUser({ login: 'svc-backup@example.com', samName: 'svc-backup' });
  rig.infect(USER, 'CORP\\svc-backup');
  await rig.sweep();
  await rig.cli('contain', 'C-1', '--yes');
  expect(rig.changed()).toEqual([USER, USER]);
  expect(rig.outcomes()).toContainEqual(
    expect.stringContaining('svc-backup: refused: it is in contain.except'),
  );
});

it('Okta can expire a password in Active Directory, and not one in LDAP', async () => {
  const rig = await startDirectoryRig('okta');
  let type = '';
  rig.directory.onRequest(() => ({
    status: 200,
    body: { id: '00u1', status: 'ACTIVE', profile: { login: USER }, credentials: { provider: { type } } },
  }));
  const elsewhere = [];
  for (type of ['ACTIVE_DIRECTORY', 'LDAP']) {
    const [account] = await rig.context.directories.get('acme').find(USER, AbortSignal.timeout(5000));
    elsewhere.push(account.resetObjection !== null);
  }
  expect(elsewhere).toEqual([false, true]);
});
