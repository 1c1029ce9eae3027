import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { maskNames } from '../../src/db/migrations/to-11/mask-names.ts';

/** What the migration makes of a stored subject, without its tag. */
function migrated(subject) {
  const connection = new Sqlite(':memory:');
  connection.exec('CREATE TABLE findings (seq INTEGER PRIMARY KEY, kind, subject, account, details)');
  connection.prepare("INSERT INTO findings VALUES (1, 'stealer', ?, '', '{}')").run(subject);
  maskNames.wipes(connection);
  const kept = connection.prepare('SELECT subject FROM findings').pluck().get();
  connection.close();
  return kept.replace(/ [\da-f]{12}\]/, ']');
}

// biome-ignore format: several cases a line
test.each([
  'j.doe+shop@example.com', "o'neil@example.com", 'josé@example.com', 'j.doe@bücher.example', 'j***@example.com',
  '"jane doe"@example.com', 'CORP\\jdoe@example.com', 'j_example.com#EXT#@tenant.example', 'root@192.0.2.1', 'jdoe@CORP',
  'JSmith01', 'svc_backup2', 'CORP\\jdoe', 'NT AUTHORITY\\SYSTEM', 'Doe, Jane', '見本 太郎', '+44 20 7946 0000',
  'CN=Jane Doe,OU=Staff,DC=example,DC=com', 'https://id.example.com/jdoe', '[removed]', '[erased]', '[erased]@example.com',
])('a stored name stays: %s', (name) => {
  expect(migrated(name)).toBe(name);
});

test.each([
  ["'ann@example.com", 'ann@example.com'],
  ['\u200bann@example.com', 'ann@example.com'],
  ['CORP/ann@example.com', 'CORP\\ann@example.com'],
  ['"jdoe"', 'jdoe'],
  ['sunshine jdoe@example.com', '[masked] jdoe@example.com'],
  ['Winter2026!x@example.com', '[masked]@example.com'],
  ['jdoe sunshine', 'jdoe [masked]'],
  ['Sunshine@123', '[masked]'],
  ['P@ssw0rd.x1', '[masked]'],
  ['https://vpn.example.com/Sunshine7', '[masked]'],
])('the stored %s becomes %s, and a second upgrade leaves that', (stored, kept) => {
  expect(migrated(stored)).toBe(kept);
  expect(migrated(kept)).toBe(kept);
});
