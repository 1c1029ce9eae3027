import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import Sqlite from 'better-sqlite3';
import { expect, it } from 'vitest';

import { databasePath, openDatabase } from '../../src/db/database.ts';
import { createLocks } from '../../src/db/locks.ts';
import { newFolder } from './support.ts';

const FIRST = "CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('kept')";
const SECOND = 'ALTER TABLE notes ADD COLUMN at INTEGER';

/** Opens a database whose schema 1 is one table of notes, and whose schema 2 follows from `steps`, if there are any. */
function open(folder, ...steps) {
  const path = databasePath(folder);
  if (!existsSync(path))
    new Sqlite(path).exec(`PRAGMA journal_mode = WAL; ${FIRST}; PRAGMA user_version = 1`).close();
  return openDatabase(folder, [{ from: 1, to: steps.length > 0 ? 2 : 1, steps }]);
}

function contentsOf(path) {
  const connection = new Sqlite(path);
  const version = connection.pragma('user_version', { simple: true });
  const rows = connection.prepare('SELECT * FROM notes').all();
  connection.close();
  return { version, rows };
}

it('makes a private backup before a migration, and none of a new or current database', () => {
  const folder = newFolder();
  const current = newFolder();
  openDatabase(current).close();
  openDatabase(current).close();
  expect(readdirSync(current)).toEqual(['leakbell.db', 'locks']);

  open(folder, SECOND).connection.close();
  const backup = join(folder, 'leakbell.db.schema-1.bak');
  expect(statSync(backup).mode & 0o077).toBe(0);
  expect(contentsOf(backup)).toEqual({ version: 1, rows: [{ text: 'kept' }] });
  expect(contentsOf(databasePath(folder))).toEqual({ version: 2, rows: [{ text: 'kept', at: null }] });
});

it('leaves the database as it was when a migration fails, or its backup does', () => {
  const folder = newFolder();
  open(folder).connection.close();
  expect(() => open(folder, SECOND, 'no SQL')).toThrow('syntax error');

  const backup = join(folder, 'leakbell.db.schema-1.bak');
  rmSync(backup);
  mkdirSync(backup);
  expect(() => open(folder, SECOND)).toThrow('EISDIR');
  expect(contentsOf(databasePath(folder))).toEqual({ version: 1, rows: [{ text: 'kept' }] });
});

it('leaves the database as it was when a migration would leave a row without its parent', () => {
  const folder = newFolder();
  const orphan =
    'CREATE TABLE tags (id INTEGER PRIMARY KEY, parent REFERENCES tags); INSERT INTO tags VALUES (1, 2)';
  expect(() => open(folder, SECOND, orphan)).toThrow('a row in "tags" whose row in "tags" is missing');
  expect(contentsOf(databasePath(folder))).toEqual({ version: 1, rows: [{ text: 'kept' }] });
});

it('refuses a schema that no release wrote', () => {
  const folder = newFolder();
  open(folder, SECOND).close();
  expect(() => openDatabase(folder)).toThrow('has schema 2, which no release of leakbell wrote');
});

it('leaves a newer database untouched even when its process was killed before a checkpoint', () => {
  const [live, killed] = [newFolder(), newFolder()];
  const { connection } = open(live, SECOND);
  const names = ['leakbell.db', 'leakbell.db-wal'];
  for (const name of names) copyFileSync(join(live, name), join(killed, name));
  connection.close();
  const bytes = () => names.map((name) => readFileSync(join(killed, name), 'hex'));
  const before = bytes();

  expect(() => open(killed)).toThrow(/newer leakbell \(schema 2; this one knows 1\)/);
  expect(bytes()).toEqual(before);
});

it('waits for another that is opening the same restored backup', async () => {
  const folder = newFolder();
  new Sqlite(databasePath(folder)).exec(`${FIRST}; PRAGMA user_version = 1`).close();
  const hold = `
    const { parentPort, workerData } = require('node:worker_threads');
    const connection = new (require('better-sqlite3'))(workerData).exec('BEGIN IMMEDIATE');
    parentPort.postMessage('held');
    setTimeout(() => connection.close(), 200);`;
  const other = new Worker(hold, { eval: true, workerData: databasePath(folder) });
  await once(other, 'message');

  const { connection } = open(folder);
  expect(connection.pragma('journal_mode', { simple: true })).toBe('wal');
  connection.close();
  await once(other, 'exit');
});

it.each([0, 1, 100, 4096, 20_000])(
  'takes a database cut to %i bytes for no new install, and leaves it alone',
  (size) => {
    const folder = newFolder();
    openDatabase(folder).close();
    truncateSync(databasePath(folder), size);
    expect(() => openDatabase(folder)).toThrow(/restore a backup/i);
    expect(statSync(databasePath(folder)).size).toBe(size);
  },
);

it('starts afresh once a cut database is deleted, whatever lies beside it', () => {
  const [live, folder] = [newFolder(), newFolder()];
  const { connection } = open(live, SECOND);
  copyFileSync(join(live, 'leakbell.db-wal'), join(folder, 'leakbell.db-wal'));
  connection.close();
  writeFileSync(join(folder, 'leakbell.db.partial'), 'left by a crash');
  writeFileSync(databasePath(folder), '');
  expect(() => openDatabase(folder)).toThrow('cut to 0 bytes');
  expect(statSync(join(folder, 'leakbell.db-wal')).size).toBeGreaterThan(0);

  rmSync(databasePath(folder));
  const db = openDatabase(folder);
  expect(db.sql("SELECT name FROM sqlite_schema WHERE name IN ('notes', 'seen')").pluck().all()).toEqual([
    'seen',
  ]);
  db.close();
});

it('finishes a wipe at the next start, if a reader kept the text in the files', () => {
  const folder = newFolder();
  const wipe = { wipes: (connection) => connection.exec("UPDATE notes SET text = ''") };
  const holdsText = () => execFileSync('cat', [databasePath(folder)]).includes('kept');
  open(folder).connection.close();
  const reader = new Sqlite(databasePath(folder)).exec('BEGIN; SELECT * FROM notes');
  open(folder, wipe).connection.close();
  expect(holdsText()).toBe(true);

  reader.exec('COMMIT');
  open(folder, wipe).connection.close();
  expect(holdsText()).toBe(false);
  reader.close();
});

it('says that a file which is no database needs a restore, and leaves it alone', () => {
  const folder = newFolder();
  const text = 'not a database\n'.repeat(100);
  writeFileSync(databasePath(folder), text);
  expect(() => openDatabase(folder)).toThrow(/Cannot use the data folder .* restore a backup/);
  expect(readFileSync(databasePath(folder), 'utf8')).toBe(text);
});

it('gives a lock to one holder at a time, and frees it when the work fails', async () => {
  const folder = newFolder();
  const [ours, theirs] = [createLocks(folder), createLocks(folder)];
  const take = (locks, name) => locks.hold(name, async () => 'taken');

  const during = await ours.hold('a', () =>
    Promise.all([take(ours, 'a'), take(theirs, 'a'), take(theirs, 'b')]),
  );
  expect(during).toEqual(['busy', 'busy', 'taken']);
  await expect(ours.hold('a', () => Promise.reject(new Error('failed')))).rejects.toThrow('failed');
  expect(await take(theirs, 'a')).toBe('taken');
  ours.close();
  theirs.close();
});
