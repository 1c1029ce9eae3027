import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createProgram } from '../../src/cli/program.ts';
import { capturedIo } from '../support/rig.ts';

const ROOT = join(import.meta.dirname, '..', '..');
const DOCS = readdirSync(join(ROOT, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);
const PAGES = ['README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', ...DOCS];
const read = (page) => readFileSync(join(ROOT, page), 'utf8');

function anchorsOf(page) {
  const headings = [...read(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) => heading);
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test.each(PAGES)('every link and source path in %s leads somewhere', (page) => {
  const links = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)];
  const brokenLinks = links.filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  const paths = [...read(page).matchAll(/`((?:src|jobs|test|bench|scripts|docs)\/[a-z./-]+)`/g)];
  const brokenPaths = paths.filter(([, path]) => !existsSync(join(ROOT, path)));
  expect([...brokenLinks, ...brokenPaths].map(([text]) => text)).toEqual([]);
});

test('the README lists every page', () => {
  expect(DOCS.filter((page) => !read('README.md').includes(`](${page})`))).toEqual([]);
});

test('every command is on the page of commands, and every flag is in the manual', () => {
  const { commands } = createProgram(capturedIo(ROOT).io);
  const manual = DOCS.map(read).join('\n');
  const flags = commands
    .flatMap((command) => [command, ...command.commands])
    .flatMap(({ options }) => options.map(({ long }) => long));
  expect(
    commands
      .map((command) => command.name())
      .filter((name) => !read('docs/commands.md').includes(`leakbell ${name}`)),
  ).toEqual([]);
  expect(flags.filter((flag) => !manual.includes(flag))).toEqual([]);
});
