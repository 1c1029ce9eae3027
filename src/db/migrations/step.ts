import type Sqlite from 'better-sqlite3';

export type Change = (connection: Sqlite.Database) => void;

/**
 * SQL, or code for what SQL cannot say. Foreign keys are off while it runs, so nothing cascades.
 *
 * A step that `wipes` takes out text that no file may keep. The database is rebuilt after it, and it also runs
 * on the copy from before the upgrade. So it changes no table's shape, and works on every released schema.
 */
export type Step = string | Change | { wipes: Change };

export function runStep(connection: Sqlite.Database, step: Step): void {
  if (typeof step === 'string') connection.exec(step);
  else if (typeof step === 'function') step(connection);
  else step.wipes(connection);
}

/** A first step, since a release's triggers would fire during the others. */
export function dropTriggers(connection: Sqlite.Database): void {
  const names = connection.prepare("SELECT name FROM sqlite_schema WHERE type = 'trigger'").pluck().all();
  for (const name of names) connection.exec(`DROP TRIGGER ${name}`);
}

/**
 * Gives a table a definition that `ALTER TABLE` cannot reach. Its indexes, triggers and counter stay, and so does all
 * that refers to it.
 * @param definition what follows `CREATE TABLE name`
 * @param rows a query that reads the former table as `old`
 */
export function rebuildTable(
  connection: Sqlite.Database,
  table: string,
  definition: string,
  rows = 'SELECT * FROM old',
): void {
  const attached = connection
    .prepare<[string], string>(
      "SELECT sql FROM sqlite_schema WHERE tbl_name = ? AND type <> 'table' AND sql IS NOT NULL",
    )
    .pluck()
    .all(table);
  // Without the legacy rule, foreign keys and triggers elsewhere would follow the table to its temporary name.
  connection.exec(`
    PRAGMA legacy_alter_table = ON;
    ALTER TABLE ${table} RENAME TO old;
    PRAGMA legacy_alter_table = OFF;
    CREATE TABLE ${table} ${definition};
    UPDATE sqlite_sequence SET name = '${table}' WHERE name = 'old';
    INSERT INTO ${table} ${rows};
    DROP TABLE old;
    ${attached.join(';')}
  `);
}
