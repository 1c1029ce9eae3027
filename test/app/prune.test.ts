import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { DAY } from '../../src/base/time.ts';
import { databasePath } from '../../src/db/database.ts';
import { newestFindings } from '../../src/findings/search.ts';
import { statusOf } from '../../src/health/status.ts';
import { operator } from '../../src/targets/actor.ts';
import { ANN, BOB, SITES, startAccountsRig } from '../accounts/support.ts';
import { startRig } from '../support/rig.ts';

async function startWithFinding(settings) {
  const rig = await startRig(settings);
  await rig.sweep();
  rig.vendor.data.addStealer('example.com');
  return rig;
}

test('pruning removes findings past their retention, and they do not come back', async () => {
  const rig = await startWithFinding({ retention: '10d' });
  await rig.sweep();
  rig.clock.advance(9 * DAY);
  const young = rig.vendor.data.addStealer('example.com');
  await rig.sweep();
  rig.clock.advance(2 * DAY);
  await rig.app.monitor.prune();
  await rig.restart({ api: { probe: false } });
  await rig.sweep();

  expect(newestFindings(rig.context.db, {}, 10).map(({ subject }) => subject)).toEqual([young.username]);
  expect(statusOf(rig.context, operator()).findings).toEqual({ total: 1, needingAction: 1 });
  expect(rig.alerted()).toHaveLength(2);
});

test('pruning spares a finding that a channel still waits for', async () => {
  const rig = await startWithFinding({ retention: '1d' });
  await rig.app.monitor.sweep('everything');
  rig.clock.advance(2 * DAY);
  await rig.app.monitor.prune();
  await rig.app.monitor.flush();
  expect(rig.alerted()).toHaveLength(1);
});

test('pruning drops delivered messages after 30 days, and undelivered ones never', async () => {
  const rig = await startWithFinding({
    retention: '1d',
    channels: { hook: { type: 'webhook', health: false } },
  });
  rig.receiver.replyWith(503);
  await rig.sweep();
  async function statesAfter(days) {
    rig.clock.advance(days * DAY);
    await rig.app.monitor.prune();
    const database = new Sqlite(databasePath(rig.context.db.dataDir), { readonly: true });
    const states = database.prepare('SELECT state FROM messages ORDER BY seq').pluck().all();
    database.close();
    return states;
  }
  expect(await statesAfter(29)).toEqual(['delivered', 'pending']);
  expect(await statesAfter(2)).toEqual(['pending']);

  rig.receiver.replyWith(200);
  await rig.app.monitor.flush();
  expect(rig.alerted()).toHaveLength(1);
});

test('pruning forgets what the directory said of somebody who has no leak', async () => {
  const rig = await startAccountsRig('entra');
  rig.infect(BOB, [SITES.shop], 1, {
    extraCredentials: [{ url: SITES.shop, username: 'sales@example.com' }],
  });
  await rig.after();
  const names = rig.context.db
    .sql('SELECT name FROM account_answers UNION SELECT name FROM account_names')
    .pluck();
  await rig.app.monitor.prune();
  expect(names.all()).toEqual([ANN, BOB, 'sales@example.com']);
  rig.clock.advance(2 * DAY);
  await rig.app.monitor.prune();
  expect(names.all()).toEqual([BOB]);
});
