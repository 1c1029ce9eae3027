import Sqlite from 'better-sqlite3';

/** The data folder cannot be used. The message names the path and the fix. */
export class StorageError extends Error {}

const FIXES: [codes: RegExp, fix: string][] = [
  [/^SQLITE_(BUSY|LOCKED)/, 'Another program has kept the database locked; find it and stop it.'],
  [
    /^(SQLITE_FULL|SQLITE_IOERR|ENOSPC|EDQUOT|EFBIG)/,
    'Free some space on that disk, or check it for faults.',
  ],
  [/^SQLITE_(CORRUPT|NOTADB)/, 'The file is damaged or is not a leakbell database; restore a backup.'],
  [
    /^(SQLITE_(READONLY|CANTOPEN|PERM)|EACCES|EPERM|EROFS|ENOTDIR|EEXIST|EISDIR|ENOENT)/,
    'Make it a folder that this user can write to, or set dataDir (or LEAKBELL_DATA_DIR) to one.',
  ],
];

/** Another connection holds a lock that this one needs. */
export function isBusy(error: unknown): boolean {
  return error instanceof Sqlite.SqliteError && error.code.startsWith('SQLITE_BUSY');
}

/** Null when `error` does not come from the database or the disk. */
export function asStorageError(error: unknown, dataDir: string): StorageError | null {
  if (error instanceof StorageError) return error;
  if (!(error instanceof Error && 'code' in error)) return null;
  if (!(error instanceof Sqlite.SqliteError || 'path' in error)) return null;
  const fix = FIXES.find(([codes]) => codes.test(String(error.code)))?.[1];
  return fix ? new StorageError(`Cannot use the data folder ${dataDir}: ${error.message}. ${fix}`) : null;
}
