import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, posix, relative, sep } from 'node:path';
import { expect, test } from 'vitest';

const ROOT = join(import.meta.dirname, '..');
/** Each imports only from those before it. */
const FOLDERS = [
  'base',
  'db',
  'targets',
  'findings',
  'cases',
  'accounts',
  'alerts',
  'directories',
  'tell',
  'slack',
  'vendor',
  'polling',
  'health',
  'reports',
  'config',
  'app',
  'web',
  'jobs',
  'simulator',
  'cli',
  'main.ts',
];

const folderOf = (file) => file.replace(/^src\//, '').split('/')[0];

const imports = ['src', 'jobs']
  .flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true }).map((name) => join(ROOT, folder, name)),
  )
  .filter((path) => path.endsWith('.ts'))
  .flatMap((path) => {
    const file = relative(ROOT, path).replaceAll(sep, '/');
    const found = readFileSync(path, 'utf8').matchAll(
      /(?:^|\s|\()(?:from |import\(|import )'([\w@.][\w@./:-]*)'/gm,
    );
    return [...found].map(([, name]) => {
      const target = name.startsWith('.') ? posix.join(dirname(file), name) : null;
      return { file, name, target, from: folderOf(file), to: target && folderOf(target) };
    });
  });
const inner = imports.filter(({ target }) => target);

const described = (some) => [...new Set(some.map(({ file, target }) => `${file} imports ${target}`))];

function reachableFrom(file) {
  const reached = new Set([file]);
  for (const next of reached) for (const { target } of byFile.get(next) ?? []) reached.add(target);
  return reached;
}
const byFile = new Map(inner.map(({ file }) => [file, inner.filter((one) => one.file === file)]));

test('every folder has its place in the order', () => {
  expect([...new Set(imports.map(({ from }) => from))].sort()).toEqual(FOLDERS.toSorted());
});

test('no folder imports from one that comes after it', () => {
  expect(described(inner.filter(({ from, to }) => FOLDERS.indexOf(to) > FOLDERS.indexOf(from)))).toEqual([]);
});

test('no file imports itself through others', () => {
  const reached = new Map([...byFile.keys()].map((file) => [file, reachableFrom(file)]));
  expect(described(inner.filter(({ file, target }) => reached.get(target)?.has(file)))).toEqual([]);
});

test('a migration imports nothing that can change', () => {
  const isMigration = (file) => file.startsWith('src/db/migrations/');
  expect(described(inner.filter(({ file, target }) => isMigration(file) && !isMigration(target)))).toEqual(
    [],
  );
});

test('the simulator shares nothing with the client but units of time', () => {
  const shared = inner.filter(({ from, to }) => from === 'simulator' && to !== from);
  expect([...new Set(shared.map(({ target }) => target))]).toEqual(['src/base/time.ts']);
});

test.each([
  ['bullmq', 'jobs'],
  ['ioredis', 'jobs'],
  ['better-sqlite3', 'db'],
  ['nodemailer', 'alerts'],
  ['@slack/webhook', 'alerts'],
  ['@slack/socket-mode', 'slack'],
])('only one folder imports %s', (library, folder) => {
  expect([...new Set(imports.filter(({ name }) => name === library).map(({ from }) => from))]).toEqual([
    folder,
  ]);
});
