import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { openDatabase } from '../../src/db/database.ts';
import { dropTriggers, rebuildTable } from '../../src/db/migrations/step.ts';
import { MIGRATIONS } from '../../src/db/migrations.ts';
import { SCHEMA_1, SCHEMA_10 } from '../support/released.ts';
import { newFolder } from './support.ts';

/** SQL without its comments, quoted names and layout. */
const tokens = (sql) =>
  sql
    .replace(/--.*|"/g, '')
    .match(/'[^']*'|\w+|\S/g)
    .join(' ');

/** A table's checks and generated columns, which no pragma shows. */
function expressionsIn(sql) {
  return [...sql.matchAll(/\b(?:CHECK|AS) \(/g)].map(({ index }) => {
    let [end, depth] = [sql.indexOf('(', index) + 1, 1];
    for (; depth > 0; end++) depth += Number(sql[end] === '(') - Number(sql[end] === ')');
    return sql.slice(index, end);
  });
}

/** Columns are in order, since many inserts name none. */
function structureOf(connection) {
  const all = (query, ...values) => connection.prepare(query).all(...values);
  const tableOf = (name, sql) => ({
    form: all('SELECT wr, strict FROM pragma_table_list(?)', name),
    columns: all('SELECT name, type, "notnull", dflt_value, pk, hidden FROM pragma_table_xinfo(?)', name),
    references: all(
      'SELECT "from", "table", "to", on_update, on_delete FROM pragma_foreign_key_list(?) ORDER BY 1',
      name,
    ),
    unique: all(
      `SELECT group_concat(info.name) FROM pragma_index_list(?) AS list, pragma_index_info(list.name) AS info
       WHERE origin = 'u' GROUP BY list.name ORDER BY 1`,
      name,
    ),
    neverReusesIds: sql.includes('AUTOINCREMENT'),
    expressions: expressionsIn(sql),
  });
  const objects = all("SELECT type, name, sql FROM sqlite_schema WHERE name NOT GLOB 'sqlite_*'");
  return Object.fromEntries(
    objects.map(({ type, name, sql }) => [name, type === 'table' ? tableOf(name, tokens(sql)) : tokens(sql)]),
  );
}

function structureIn(folder, migrations = MIGRATIONS) {
  const db = openDatabase(folder, migrations);
  const structure = structureOf(db.connection);
  db.close();
  return structure;
}

test.each([
  [1, SCHEMA_1],
  [10, SCHEMA_10],
])('an upgrade from schema %i leads to schema.sql', (_, release) => {
  const folder = newFolder();
  release.putDatabase(folder);
  expect(structureIn(folder)).toEqual(structureIn(newFolder()));
});

test('the steps to schema 11 start from the same tables, whichever release the database came from', () => {
  const [first, second] = [SCHEMA_1, SCHEMA_10].map((release) => {
    const folder = newFolder();
    release.putDatabase(folder);
    return structureIn(folder, [...MIGRATIONS.slice(0, 1), { from: 10, to: 11, steps: [dropTriggers] }]);
  });
  expect(first).toEqual(second);
});

test('a rebuilt table keeps its rows, its counter and all that is tied to it', () => {
  const connection = new Sqlite(':memory:').exec(`
    PRAGMA foreign_keys = OFF;
    CREATE TABLE parents (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT);
    CREATE INDEX parents_by_name ON parents (name);
    CREATE TABLE children (parent INTEGER REFERENCES parents ON DELETE CASCADE);
    CREATE TRIGGER adopt AFTER INSERT ON parents BEGIN INSERT INTO children VALUES (new.id); END;
    CREATE TRIGGER leave AFTER DELETE ON children BEGIN DELETE FROM parents WHERE id = old.parent; END;
    INSERT INTO parents (name) VALUES ('kept'), ('gone');
    DELETE FROM children WHERE parent = 2;
  `);
  const before = structureOf(connection);
  connection.transaction(rebuildTable)(
    connection,
    'parents',
    '(id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT)',
  );
  connection.exec("INSERT INTO parents (name) VALUES ('new')");

  expect(structureOf(connection)).toEqual(before);
  expect(connection.prepare('SELECT id, name FROM children JOIN parents ON id = parent').raw().all()).toEqual(
    [
      [1, 'kept'],
      [3, 'new'],
    ],
  );
});
