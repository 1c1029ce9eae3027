import { closeSync, existsSync, openSync, renameSync, rmSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { SECOND } from '../base/time.ts';

export const LOCK_PATIENCE = 10 * SECOND;
/** While it waits for readers, a checkpoint keeps writers out. */
const CHECKPOINT_PATIENCE_MS = 200;

/** SQLite gives its side files the mode of the main one. */
export function createPrivateFile(path: string): void {
  // Not opened if it exists: closing any handle to a file drops this process's locks on it.
  if (!existsSync(path)) closeSync(openSync(path, 'a', 0o600));
}

/** `target` appears only once `fill` has made it whole. */
export function createWhole(target: string, fill: (partial: string) => void): void {
  const partial = `${target}.partial`;
  rmSync(partial, { force: true });
  createPrivateFile(partial);
  try {
    fill(partial);
    renameSync(partial, target);
  } finally {
    rmSync(partial, { force: true });
  }
}

/** A consistent, compact copy into an empty file, made while others read and write, of any version. */
export function copyDatabase(path: string, target: string): void {
  withConnection(path, { readonly: true }, (reader) => {
    // The copy is synced to disk as this connection's own file would be.
    reader.pragma('synchronous = FULL');
    reader.prepare('VACUUM INTO ?').run(target);
  });
}

export function withConnection(
  path: string,
  options: Sqlite.Options,
  use: (connection: Sqlite.Database) => void,
): void {
  const connection = new Sqlite(path, { timeout: LOCK_PATIENCE, ...options });
  try {
    use(connection);
  } finally {
    connection.close();
  }
}

/** Moves the write-ahead log into the main file and empties it. False if somebody is still reading it. */
export function emptyLog(connection: Sqlite.Database): boolean {
  connection.pragma(`busy_timeout = ${CHECKPOINT_PATIENCE_MS}`);
  try {
    return connection.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) === 0;
  } finally {
    connection.pragma(`busy_timeout = ${LOCK_PATIENCE}`);
  }
}
