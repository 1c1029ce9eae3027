import { copyFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE, utcDay } from '../../src/base/time.ts';
import { addNote } from '../../src/cases/amend.ts';
import { lastEventSeq } from '../../src/cases/history.ts';
import { casesPage, eventsPage } from '../../src/cases/queries.ts';
import { lastCaseId } from '../../src/cases/table.ts';
import { databasePath } from '../../src/db/database.ts';
import { operator } from '../../src/targets/actor.ts';
import { AUTO, fail, isChange, startDirectoryRig, USER } from '../directories/support.ts';
import { SCHEMA_10 } from '../support/released.ts';

const ANALYST = operator('analyst-1');
const CHANNELS = {
  hook: { type: 'webhook' },
  chat: { type: 'slack' },
  pager: {
    type: 'pagerduty',
    routingKey: 'pager-key-0123456789',
    health: false,
    alerts: [{}, { overdue: true }],
  },
  tickets: { type: 'slack', bundle: false },
};

/** Does what the manual says, and forgets what was sent before. */
async function restore(rig, backup = join(rig.folder, 'backup.db')) {
  const path = databasePath(rig.context.db.dataDir);
  rig.context.db.close();
  for (const side of ['wal', 'shm']) rmSync(`${path}-${side}`, { force: true });
  copyFileSync(backup, path);
  rig.attempts.length = 0;
  await rig.restart();
}

async function start(settings = {}) {
  const rig = await startDirectoryRig('entra', { contain: AUTO }, { channels: CHANNELS, ...settings });
  const reading = () => ({ ...rig.context, pause: async () => {} });
  return Object.assign(rig, {
    backUp: async () => expect((await rig.cli('backup', 'backup.db')).status).toBe(0),
    infectNew: (name) => rig.infect(rig.directory.addUser({ login: `${name}@example.com` }).login),
    listed: async () => (await casesPage(reading(), ANALYST, {}, 500)).items,
    events: (after = 0) => eventsPage(reading(), ANALYST, {}, 500, after),
    /** How many cases each alert stood for, and whether it was the summary of a restore. */
    alerts: (channel) =>
      rig
        .notices(channel, 'alert')
        .map(
          ({ groups, omitted, restored }) =>
            `${groups.length + omitted.groups}${restored ? ' restored' : ''}`,
        ),
  });
}

describe('a restored backup', () => {
  test('reuses no case id, event number or version, even when it is restored twice', async () => {
    const rig = await start();
    rig.infect();
    await rig.sweep();
    await rig.backUp();
    const [kept] = await rig.listed();
    let cursor = (await rig.events()).next;
    const [ids, versions] = [[], []];

    for (const name of ['first', 'second', 'third']) {
      addNote(rig.context, ANALYST, { caseId: kept.id }, name);
      rig.infectNew(name);
      await rig.sweep();
      const cases = await rig.listed();
      ids.push(...cases.slice(0, -1).map(({ id }) => id));
      versions.push(cases.at(-1).version);
      // A poller that goes on from its old cursor misses nothing.
      const { items, next } = await rig.events(cursor);
      expect(items[0]).toMatchObject({ caseId: kept.id, type: 'noted', note: name });
      cursor = next;
      await restore(rig);
    }
    expect(new Set([kept.id, ...ids]).size).toBe(1 + 1 + 2 + 3);
    expect(new Set(versions).size).toBe(3);
  });

  test('is renumbered by a command too, once, and a restart is no restore', async () => {
    const rig = await start();
    rig.infect();
    await rig.sweep();
    await rig.backUp();
    await rig.restart();
    expect(lastCaseId(rig.context.db)).toBe(1);

    const { db } = rig.context;
    db.close();
    copyFileSync(join(rig.folder, 'backup.db'), databasePath(db.dataDir));
    await rig.cli('note', 'C-1', 'Restored');
    const { seq } = (await rig.cases('C-1')).events.at(-1);
    expect(seq).toBeGreaterThan(1_000_000);
    await rig.restart();
    expect(lastEventSeq(rig.context.db)).toBe(seq);
  });

  test.each(['sweep', 'run'])(
    'makes one summary of what a %s finds again, contains nobody for it, and then works as before',
    async (way) => {
      const rig = await start();
      const work = () => (way === 'sweep' ? rig.sweep() : rig.run(8 * MINUTE));
      await rig.backUp();
      for (const name of ['one', 'two']) rig.infectNew(name);
      rig.vendor.data.addCombolist('example.com', {
        username: rig.directory.users[0].login,
        log_date: utcDay(rig.clock.now() - 400 * DAY),
      });
      await rig.sweep();
      // Only a catch-up finds the infections above, and the window finds this one.
      rig.clock.advance(3 * DAY);
      rig.infectNew('three');
      await rig.sweep();
      for (const { id } of await rig.listed()) await rig.decide(id, 'resolved');
      await rig.sweep();
      const signedOut = rig.changed();
      expect(signedOut).toHaveLength(3);

      await restore(rig);
      await work();
      expect(rig.changed()).toEqual(signedOut);
      expect([rig.alerts('chat'), rig.alerts('pager')]).toEqual([['4 restored'], ['4 restored']]);
      for (const channel of ['chat', 'pager'])
        expect(rig.said(channel).join()).toContain('nobody was contained');
      expect(rig.alerts('tickets')).toEqual(['1', '1', '1', '1']);
      expect(rig.alerted()).toHaveLength(4);
      const cases = await rig.listed();
      expect(cases.map(({ status }) => status)).toEqual(['open', 'open', 'open', 'open']);

      rig.infectNew('later');
      await work();
      expect(rig.changed()).toEqual([...signedOut, 'later@example.com']);
      expect(rig.alerts('pager')).toEqual(['4 restored', '1']);

      for (const { id } of cases) await rig.decide(id, 'resolved');
      await work();
      const [{ incident }] = rig.notices('pager', 'alert');
      expect(rig.notices('pager', 'resolved')).toEqual([{ type: 'resolved', incident }]);
    },
  );

  test('contains nobody when an infection that was found again grows', async () => {
    const rig = await start();
    await rig.backUp();
    const { log_id } = rig.infect();
    await rig.sweep();
    await restore(rig);
    await rig.sweep();
    const { login: username } = rig.directory.addUser({ login: 'second@example.com' });
    rig.vendor.data.addStealer('example.com', { log_id, username, url: 'https://vpn.example.com/login' });
    await rig.sweep();
    expect(await rig.listed()).toMatchObject([{ count: 2 }]);
    expect(rig.changed()).toEqual([USER]);
  });

  test('drops its waiting actions, and puts its waiting alerts and passed deadlines in the summary', async () => {
    const rig = await start({ deadlines: { critical: '1h' } });
    rig.infectNew('told');
    await rig.sweep();
    const mend = fail(rig.directory, 'server-error', isChange);
    rig.receiver.replyWith(503);
    rig.infect();
    await rig.sweep();
    await rig.backUp();
    const waiting = rig.attempts.findLast(
      ({ channel, notice }) => channel === 'hook' && notice.type === 'findings',
    );
    mend();
    rig.receiver.replyWith(200);
    await rig.run(30 * MINUTE);
    expect(rig.changed()).toEqual(['told@example.com', USER]);
    for (const { id } of await rig.listed()) await rig.decide(id, 'resolved');
    rig.clock.advance(2 * HOUR);

    await restore(rig);
    await rig.run(30 * MINUTE);
    expect(rig.changed()).toEqual(['told@example.com', USER]);
    expect(rig.outcomes(2)).toEqual([expect.stringContaining('a backup was restored')]);
    expect([rig.alerts('chat'), rig.alerts('pager')]).toEqual([['1 restored'], ['2 restored']]);
    expect(rig.attempts.map(({ id }) => id)).toContain(waiting.id);
  });

  test('is known for one when it is the copy from before an upgrade', async () => {
    const rig = await SCHEMA_10.startRig();
    await restore(rig, `${databasePath(rig.context.db.dataDir)}.schema-10.bak`);
    await rig.sweep();
    expect(rig.directory.changes).toEqual([]);
    expect(rig.notices('chat', 'alert')).toMatchObject([{ restored: true }]);
    expect(rig.alerted().filter(({ subject }) => subject.startsWith('dump'))).toHaveLength(8);
  });
});
