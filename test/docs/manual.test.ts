import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createProgram } from '../../src/cli/program.ts';
import { GAP_REASONS } from '../../src/health/coverage/state.ts';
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

test('the page of commands has each command under the heading that --help gives it', () => {
  const { commands } = createProgram(capturedIo(ROOT).io);
  const sections = read('docs/commands.md').split(/^## /m);
  const misplaced = commands.filter((command) => {
    const heading = command.helpGroup().replace(/:$/, '\n');
    return !sections.find((text) => text.startsWith(heading))?.includes(`leakbell ${command.name()}`);
  });
  expect(misplaced.map((command) => command.name())).toEqual([]);
});

test('every flag is in the manual', () => {
  const { commands } = createProgram(capturedIo(ROOT).io);
  const manual = DOCS.map(read).join('\n');
  const flags = commands
    .flatMap((command) => [command, ...command.commands])
    .flatMap(({ options }) => options.map(({ long }) => long));
  expect(flags.filter((flag) => !manual.includes(flag))).toEqual([]);
});

test('the page of reports explains each cause of a gap', () => {
  const page = read('docs/report.md');
  expect(Object.keys(GAP_REASONS).filter((cause) => !page.includes(`\`${cause}\``))).toEqual([]);
});
