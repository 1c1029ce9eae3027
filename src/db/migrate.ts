import type Sqlite from 'better-sqlite3';
import { copyDatabase, createWhole, emptyLog, withConnection } from './files.ts';
import { StorageError } from './storage-error.ts';

type Change = (connection: Sqlite.Database) => void;

/**
 * SQL, or code for what SQL cannot say. All that are due run in one transaction.
 *
 * One that `wipes` takes out text that no file may keep. The database is rebuilt after it, and it also runs
 * on the copy from before the upgrade. So it changes no table's shape, and works on every earlier schema.
 */
export type Migration = string | Change | { wipes: Change };

/** A table that exists from the commit of a wipe until the files are clean, so that a crash skips nothing. */
const REBUILD_DUE = 'rebuild_due';

export function refuseNewerVersion(connection: Sqlite.Database, migrations: Migration[]): void {
  const version = versionOf(connection);
  if (version <= migrations.length) return;
  throw new StorageError(
    `${connection.name} was written by a newer leakbell (schema ${version}; this one knows ${migrations.length}). ` +
      'It was left untouched. Upgrade leakbell, or restore a backup from before the upgrade.',
  );
}

export function migrate(connection: Sqlite.Database, migrations: Migration[]): void {
  if (versionOf(connection) !== migrations.length)
    connection.transaction(runDue).immediate(connection, migrations);
  if (!connection.prepare('SELECT 1 FROM sqlite_schema WHERE name = ?').get(REBUILD_DUE)) return;
  connection.exec('VACUUM');
  if (emptyLog(connection)) connection.exec(`DROP TABLE IF EXISTS ${REBUILD_DUE}`);
}

function versionOf(connection: Sqlite.Database): number {
  return Number(connection.pragma('user_version', { simple: true }));
}

function runDue(connection: Sqlite.Database, migrations: Migration[]): void {
  // Read again under the write lock: another process may have migrated in the meantime.
  refuseNewerVersion(connection, migrations);
  const version = versionOf(connection);
  const due = migrations.slice(version);
  if (version > 0 && due.length > 0) {
    const wipes = due.flatMap((migration) => (typeof migration === 'object' ? migration.wipes : []));
    keepCopy(connection.name, version, wipes);
    if (wipes.length > 0) connection.exec(`CREATE TABLE IF NOT EXISTS ${REBUILD_DUE} (unused)`);
  }
  for (const migration of due) {
    if (typeof migration === 'string') connection.exec(migration);
    else if (typeof migration === 'function') migration(connection);
    else migration.wipes(connection);
  }
  connection.pragma(`user_version = ${migrations.length}`);
}

function keepCopy(path: string, version: number, wipes: Change[]): void {
  createWhole(`${path}.schema-${version}.bak`, (partial) => {
    copyDatabase(path, partial);
    if (wipes.length === 0) return;
    withConnection(partial, {}, (copy) => {
      for (const wipe of wipes) copy.transaction(wipe)(copy);
      copy.exec('VACUUM');
    });
  });
}
