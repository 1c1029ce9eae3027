import { readFileSync } from 'node:fs';
import type Sqlite from 'better-sqlite3';
import { copyDatabase, createWhole, emptyLog, withConnection } from './files.ts';
import { type Change, runStep, type Step } from './migrations/step.ts';
import { StorageError } from './storage-error.ts';

/** Leads from one schema to another. */
export interface Migration {
  from: number;
  to: number;
  steps: Step[];
}

/** A table that exists from the commit of a wipe until the files are clean, so that a crash skips nothing. */
const REBUILD_DUE = 'rebuild_due';

const latestOf = (migrations: Migration[]) => Math.max(...migrations.map(({ to }) => to));

export function refuseUnknownVersion(connection: Sqlite.Database, migrations: Migration[]): void {
  const [version, latest] = [versionOf(connection), latestOf(migrations)];
  if (version === 0 || version === latest || migrations.some(({ from }) => from === version)) return;
  throw new StorageError(
    version > latest
      ? `${connection.name} was written by a newer leakbell (schema ${version}; this one knows ${latest}). ` +
          'It was left untouched. Upgrade leakbell, or restore a backup from before the upgrade.'
      : `${connection.name} has schema ${version}, which no release of leakbell wrote. ` +
          'It was left untouched. Restore a backup that a release made.',
  );
}

/** All that is due runs in one transaction, so a failure or a kill leaves the database as it was. */
export function migrate(connection: Sqlite.Database, migrations: Migration[]): void {
  if (versionOf(connection) !== latestOf(migrations)) {
    // With them on, dropping a table to rebuild it would delete the rows that belong to it.
    connection.pragma('foreign_keys = OFF');
    connection.transaction(runDue).immediate(connection, migrations);
  }
  connection.pragma('foreign_keys = ON');
  if (!connection.prepare('SELECT 1 FROM sqlite_schema WHERE name = ?').get(REBUILD_DUE)) return;
  connection.exec('VACUUM');
  if (emptyLog(connection)) connection.exec(`DROP TABLE IF EXISTS ${REBUILD_DUE}`);
}

function versionOf(connection: Sqlite.Database): number {
  return Number(connection.pragma('user_version', { simple: true }));
}

function runDue(connection: Sqlite.Database, migrations: Migration[]): void {
  // Read again under the write lock: another process may have migrated in the meantime.
  refuseUnknownVersion(connection, migrations);
  const [version, latest] = [versionOf(connection), latestOf(migrations)];
  if (version === latest) return;
  if (version === 0) connection.exec(readFileSync(new URL('schema.sql', import.meta.url), 'utf8'));
  else {
    const steps = migrations.filter(({ from }) => from >= version).flatMap(({ steps }) => steps);
    upgrade(connection, version, steps);
  }
  connection.pragma(`user_version = ${latest}`);
}

function upgrade(connection: Sqlite.Database, version: number, steps: Step[]): void {
  const wipes = steps.flatMap((step) => (typeof step === 'object' ? step.wipes : []));
  keepCopy(connection.name, version, wipes);
  if (wipes.length > 0) connection.exec(`CREATE TABLE IF NOT EXISTS ${REBUILD_DUE} (unused)`);
  for (const step of steps) runStep(connection, step);

  const orphan = connection.prepare<[], { table: string; parent: string }>('PRAGMA foreign_key_check').get();
  if (orphan)
    throw new StorageError(
      `${connection.name} was left as it was, since the upgrade found a row in "${orphan.table}" ` +
        `whose row in "${orphan.parent}" is missing. Go on with the earlier release, and report this.`,
    );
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
