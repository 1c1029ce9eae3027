import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, it, onTestFinished } from 'vitest';
import { databasePath } from '../../src/db/database.ts';
import type { Bin } from '../support/bin.ts';
import { bodies, DOMAIN, notices, type Site, startSite } from './site.ts';

// A limit on the size of files stands in for a full disk. Only Linux can change it in a running process.
const onLinux = it.runIf(process.platform === 'linux');

function limitFiles({ pid }: Bin, bytes: number | 'unlimited') {
  execFileSync('prlimit', ['--pid', String(pid), `--fsize=${bytes}:`]);
}

function connect({ dataDir }: Site) {
  const connection = new Sqlite(databasePath(dataDir), { timeout: 60_000 });
  onTestFinished(() => void connection.close());
  return connection;
}

it('waits for a locked database, then reports it, and blames neither the vendor nor Redis', async () => {
  const site = await startSite({ engine: 'bullmq' });
  const worker = await site.run();
  const intruder = connect(site).exec('BEGIN IMMEDIATE');
  expect(await worker.logged(/A task is failing/)).toContain('kept the database locked');
  intruder.exec('ROLLBACK');

  await site.alert('unlocked');
  await worker.logged(/A task works again/);
  expect((await worker.stop()).stderr).not.toMatch(/Poll failed|"task":"redis"/);
  expect(notices(site.hook).filter((notice) => !notice.startsWith('storage'))).toEqual([]);
  expect(bodies(site.hook, 'baseline')).toHaveLength(1);
});

it('fails on a data folder that cannot be made before any credit is spent, naming it and the fix', async () => {
  const site = await startSite();
  writeFileSync(site.dataDir, 'a file, which not even root can put a database in');
  for (const { status, stderr } of await Promise.all([site.start(['run']).exited, site.cli('once')])) {
    expect(status).toBe(1);
    expect(stderr).toContain(`Cannot use the data folder ${site.dataDir}`);
    expect(stderr).toContain('set dataDir');
  }
  expect(site.vendor.stats.requests).toBe(0);
});

it('exits with 1 on a database that was cut to nothing, whatever the command, and spends no credit', async () => {
  const site = await startSite();
  await site.cli('once');
  const { requests } = site.vendor.stats;
  writeFileSync(databasePath(site.dataDir), '');
  for (const args of [
    ['run'],
    ['once'],
    ['status'],
    ['findings'],
    ['backup', join(site.folder, 'copy.db')],
  ]) {
    expect(await site.cli(...args), args[0]).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/cut to 0 bytes.*Restore a backup/),
    });
  }
  expect(site.vendor.stats.requests).toBe(requests);
});

onLinux('spends no credit when the disk is full at the start', async () => {
  const site = await startSite();
  await site.cli('once');
  const { requests } = site.vendor.stats;
  const { status, stderr } = await site.start(['once'], { under: ['prlimit', '--fsize=0'] }).exited;
  expect([status, site.vendor.stats.requests]).toEqual([1, requests]);
  expect(stderr).toMatch(/Cannot use the data folder .*Free some space/);
});

onLinux('announces a full disk and its end, and neither loses nor repeats anything', async () => {
  const site = await startSite({ channels: ['mail', 'hook'] });
  const heartbeats = site.chat;
  site.configure({ heartbeat: heartbeats.url });
  const worker = await site.run();
  await heartbeats.waitFor();
  // It fills while a message is on its way, so the worker cannot store that it arrived.
  site.hook.replyWith(({ body }) => {
    if (body.includes('committed')) limitFiles(worker, 0);
    return 200;
  });
  await site.alert('committed');
  site.hook.replyWith(200);
  expect((await site.told('storage', 'started')).detail).toContain('Free some space');
  await site.mail.waitFor(({ text }) => text.includes('The database cannot be used'));
  const beats = heartbeats.requests.length;
  site.vendor.data.addCombolist(DOMAIN, { username: `meanwhile@${DOMAIN}` });
  await worker.logged(/"task":"poll".*A task is failing/);
  await site.start(['status']).exited;
  expect(heartbeats.requests.length).toBe(beats);

  limitFiles(worker, 'unlimited');
  await site.told('storage', 'ended');
  await site.hook.waitFor(({ body }) => body.includes('meanwhile'));
  await site.mail.waitFor(({ text }) => text.includes('meanwhile'));
  await heartbeats.waitFor((_, index) => index === beats);
  expect((await worker.stop()).status).toBe(0);
  expect(site.subjects()).toEqual([`committed@${DOMAIN}`, `meanwhile@${DOMAIN}`]);
  expect(site.mail.mails.filter(({ text }) => text.includes('committed@'))).toHaveLength(1);
  expect(notices(site.hook)).toEqual(['storage started', 'storage ended']);
  expect(connect(site).pragma('integrity_check', { simple: true })).toBe('ok');
});

onLinux('keeps a page whole or not at all when the disk fills in the middle of it', async () => {
  const site = await startSite();
  const worker = await site.run();
  limitFiles(worker, statSync(`${databasePath(site.dataDir)}-wal`).size + 300_000);
  const rows = Array.from({ length: 2000 }, () => site.vendor.data.addCombolist(DOMAIN));
  await site.told('storage', 'started');
  await worker.stop('SIGKILL');

  expect((await site.cli('once')).status).toBe(0);
  expect(site.subjects().sort()).toEqual(rows.map(({ username }) => username).sort());
});

it('refuses a database from a newer version untouched, and still backs it up', async () => {
  const site = await startSite();
  await site.cli('once');
  connect(site).exec('PRAGMA user_version = 9999').close();
  const bytes = () => readFileSync(databasePath(site.dataDir));
  const [before, { requests }] = [bytes(), { ...site.vendor.stats }];

  expect(await site.cli('run')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('newer leakbell'),
  });
  expect((await site.cli('backup', join(site.folder, 'copy.db'))).status).toBe(0);
  expect(bytes().equals(before)).toBe(true);
  expect(site.vendor.stats.requests).toBe(requests);
});
