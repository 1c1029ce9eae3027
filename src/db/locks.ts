import { hash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { createPrivateFile, withConnection } from './files.ts';
import { isBusy } from './storage-error.ts';

// With no journal, taking the lock writes nothing, so it works on a full disk.
const TAKE = 'PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE';

/**
 * Locks between processes, and between tasks in one. Each is an exclusive transaction on an empty
 * SQLite file. Unlike a lease it needs no renewal, cannot lapse under a holder that is merely slow,
 * and is freed by the kernel the moment that its holder dies.
 */
export function createLocks(dataDir: string) {
  const files = new Map<string, Sqlite.Database>();

  function fileOf(name: string): Sqlite.Database {
    const open = files.get(name);
    if (open) return open;
    const file = new Sqlite(lockFile(dataDir, name), { timeout: 0 });
    files.set(name, file);
    return file;
  }

  function take(file: Sqlite.Database): boolean {
    if (file.inTransaction) return false;
    try {
      file.exec(TAKE);
      return true;
    } catch (error) {
      if (isBusy(error)) return false;
      throw error;
    }
  }

  return {
    /** Runs `work` under the lock, or answers `'busy'` at once if somebody holds it. */
    async hold<Result>(name: string, work: () => Promise<Result>): Promise<Result | 'busy'> {
      const file = fileOf(name);
      if (!take(file)) return 'busy';
      try {
        return await work();
      } finally {
        if (file.open) file.exec('ROLLBACK');
      }
    },

    close(): void {
      for (const file of files.values()) file.close();
    },
  };
}

/** Blocks the process until the lock is free, so it is for short work at the start. */
export function waitForLock(dataDir: string, name: string, work: () => void): void {
  withConnection(lockFile(dataDir, name), {}, (file) => {
    file.exec(TAKE);
    work();
  });
}

function lockFile(dataDir: string, name: string): string {
  const folder = join(dataDir, 'locks');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const path = join(folder, hash('sha256', name).slice(0, 16));
  createPrivateFile(path);
  return path;
}
