import { existsSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { caseless, normalise, textsIn } from '../base/text/match.ts';
import { count } from '../base/text/wording.ts';
import { createWhole, LOCK_PATIENCE, withConnection } from './files.ts';
import { createLocks, waitForLock } from './locks.ts';
import { type Migration, migrate, refuseUnknownVersion } from './migrate.ts';
import { MIGRATIONS } from './migrations.ts';
import { asStorageError, isBusy, StorageError } from './storage-error.ts';

const SMALLEST_PAGE_BYTES = 512;
/** More than a page of findings writes, or the log would be cut and grown again for each one. */
const LOG_BYTES_KEPT = 64 * 1024 * 1024;
/** About 40 MB. At SQLite's default, every page of a baseline would write the same index pages twice. */
const PAGES_PER_CHECKPOINT = 10_000;
/** A table that exists from the first opening of a restored database until it has been renumbered. */
export const RENUMBERING_DUE = 'renumbering_due';

export interface Database {
  dataDir: string;
  connection: Sqlite.Database;
  /**
   * A prepared statement, kept for the next call with the same text. SQLite compiles one with `LIMIT ?` again at
   * every run, so one that runs often says `LIMIT +?`.
   * A template is joined and hashed at every call, so one that runs for every row is a constant.
   */
  sql<Row = unknown>(text: string): Sqlite.Statement<unknown[], Row>;
  /** One transaction that takes the write lock first, so that it waits for others instead of failing midway. */
  write<Result>(work: () => Result): Result;
  /** Several reads that see the database at one moment. */
  read<Result>(work: () => Result): Result;
  /** Runs `work` under a lock that other processes share, or answers `'busy'` at once if somebody holds it. */
  withLock<Result>(name: string, work: () => Promise<Result>): Promise<Result | 'busy'>;
  close(): void;
}

export function databasePath(dataDir: string): string {
  return join(dataDir, 'leakbell.db');
}

/** @throws StorageError */
export function openDatabase(dataDir: string, migrations: Migration[] = MIGRATIONS): Database {
  const connection = connect(dataDir, migrations);
  const locks = createLocks(dataDir);
  const statements = new Map<string, Sqlite.Statement<unknown[], unknown>>();
  const transaction = connection.transaction((work: () => unknown) => work());
  return {
    dataDir,
    connection,
    sql<Row>(text: string) {
      let statement = statements.get(text);
      if (!statement) {
        statement = connection.prepare(text);
        statements.set(text, statement);
      }
      return statement as Sqlite.Statement<unknown[], Row>;
    },
    write: <Result>(work: () => Result) => transaction.immediate(work) as Result,
    read: <Result>(work: () => Result) => transaction(work) as Result,
    withLock: locks.hold,
    close() {
      locks.close();
      connection.close();
    },
  };
}

function connect(dataDir: string, migrations: Migration[]): Sqlite.Database {
  let connection: Sqlite.Database | undefined;
  try {
    const path = databasePath(dataDir);
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    if (!existsSync(path)) waitForLock(dataDir, 'create', () => createDatabase(path));
    refuseEmptied(path);
    // A connection that can write folds the log that a killed process left into the file when it closes.
    if (existsSync(`${path}-wal`))
      withConnection(path, { readonly: true }, (reader) => refuseUnknownVersion(reader, migrations));
    connection = new Sqlite(path, { timeout: LOCK_PATIENCE });
    refuseUnknownVersion(connection, migrations);
    connection.pragma('synchronous = FULL');
    connection.pragma(`journal_size_limit = ${LOG_BYTES_KEPT}`);
    connection.pragma(`wal_autocheckpoint = ${PAGES_PER_CHECKPOINT}`);
    migrate(connection, migrations);
    // After the migration, or the copy that it keeps would carry the mark into an older version.
    markIfRestored(connection);
    useWriteAheadLog(connection);
    defineFunctions(connection);
    return connection;
  } catch (error) {
    connection?.close();
    throw asStorageError(error, dataDir) ?? error;
  }
}

/** SQLite's own LIKE and lower() know the letter case of ASCII only. */
function defineFunctions(connection: Sqlite.Database): void {
  connection.function(
    'normalised',
    { deterministic: true },
    (text: string | null) => text && normalise(text),
  );
  connection.function(
    'holds_text',
    { deterministic: true },
    (text: string, id: string, subject: string, details: string) =>
      Number(caseless([id, subject, ...textsIn(JSON.parse(details))].join('\0')).includes(text)),
  );
}

/** SQLite takes an empty file for a new database, whose baseline would turn unsent alerts into history. */
export function refuseEmptied(path: string): void {
  const stats = statSync(path);
  if (!stats.isFile() || stats.size >= SMALLEST_PAGE_BYTES) return;
  throw new StorageError(
    `${path} has been cut to ${count(stats.size, 'byte')}, so its findings and unsent alerts are gone. ` +
      'Restore a backup over it: see "Restoring" in docs/operations.md. ' +
      'To start again with a new baseline instead, delete the file.',
  );
}

/** It is never seen empty, by another process or after a crash. */
function createDatabase(path: string): void {
  if (existsSync(path)) return;
  // What a deleted database left would be read into the new one.
  for (const side of ['wal', 'shm']) rmSync(`${path}-${side}`, { force: true });
  createWhole(path, (partial) => withConnection(partial, {}, useWriteAheadLog));
}

/**
 * Marks a database that was restored. One in use always has a write-ahead log, and the copy that `VACUUM INTO`
 * makes never does. So this knows a backup by any release, and the copy from before an upgrade too.
 * Call it just before the log is switched on.
 */
function markIfRestored(connection: Sqlite.Database): void {
  const isCopy = () => connection.pragma('journal_mode', { simple: true }) !== 'wal';
  if (!isCopy()) return;
  connection
    .transaction(() => {
      // Asked again under the write lock: another process may have opened the copy in the meantime.
      if (isCopy()) connection.exec(`CREATE TABLE IF NOT EXISTS ${RENUMBERING_DUE} (unused)`);
    })
    .immediate();
}

// When two processes switch a restored backup at the same moment, SQLite refuses one of them without waiting.
function useWriteAheadLog(connection: Sqlite.Database): void {
  const deadline = performance.now() + LOCK_PATIENCE;
  for (;;) {
    try {
      connection.pragma('journal_mode = WAL');
      return;
    } catch (error) {
      if (!isBusy(error) || performance.now() > deadline) throw error;
    }
  }
}
