import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { folderWith } from '../config/workspace.ts';

const ROOT = join(import.meta.dirname, '../..');
const SQLITE = 'node_modules/better-sqlite3';
const PROGRAMS = {
  prlimit: '',
  'redis-server': '',
  chromium: '',
  openssl: '',
  curl: '',
  'named-checkzone': '',
};
const lockOf = (version) => JSON.stringify({ packages: { [SQLITE]: { version } } });

/** A tiny project with the real scripts and compiler. Its PATH holds only `programs`, which are shell scripts. */
function projectWith(programs = {}) {
  const folder = folderWith({
    'package-lock.json': lockOf('1.0.0'),
    'tsconfig.json': JSON.stringify({
      compilerOptions: { rootDir: '.', outDir: 'dist', lib: ['es5'] },
      include: ['src', 'jobs'],
    }),
    'src/main.ts': 'export const word = "first";',
    'src/db/schema.sql': '',
    'src/db/database.ts': 'export {};',
    'jobs/job.ts': 'export {};',
    'bin/.keep': '',
    [`${SQLITE}/package.json`]: '{ "version": "1.0.0" }',
    [`${SQLITE}/index.js`]: 'module.exports = () => {};',
  });
  const path = (file) => join(folder, file);
  cpSync(join(ROOT, 'scripts'), path('scripts'), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules/typescript'), path('node_modules/typescript'));
  for (const [name, script] of Object.entries({ npm: '', sudo: '"$@"', ...programs })) {
    const announce = name === 'sudo' ? '' : `echo "ran ${name} $*"`;
    writeFileSync(path(`bin/${name}`), `#!/bin/sh\n${announce}\n${script}`, { mode: 0o755 });
  }
  return {
    path,
    write: (file, content) => writeFileSync(path(file), content),
    setUp(args = [], env = {}) {
      const options = { env: { PATH: path('bin'), ...env }, encoding: 'utf8' };
      const { status, stdout, stderr } = spawnSync(
        process.execPath,
        [path('scripts/set-up.mjs'), ...args],
        options,
      );
      return { status, stdout, stderr };
    },
  };
}

const QUIET = { status: 0, stdout: '', stderr: '' };

describe('the build', () => {
  it('happens only when a source has changed, and drops the output of a deleted one', () => {
    const { path, write, setUp } = projectWith();
    expect(setUp()).toEqual(QUIET);
    write('dist/src/main.js', 'untouched');
    expect(setUp()).toEqual(QUIET);
    expect(readFileSync(path('dist/src/main.js'), 'utf8')).toBe('untouched');

    write('src/main.ts', 'export const word = "second";');
    rmSync(path('jobs/job.ts'));
    expect(setUp()).toEqual(QUIET);
    expect(readFileSync(path('dist/src/main.js'), 'utf8')).toContain('second');
    expect(existsSync(path('dist/jobs/job.js'))).toBe(false);
  });

  it('stops at a type error, and happens again once that is undone', () => {
    const { path, write, setUp } = projectWith();
    setUp();
    write('src/main.ts', 'export const word: number = "wrong";');
    expect(setUp()).toMatchObject({ status: 1, stderr: expect.stringContaining('TS2322') });
    write('src/main.ts', 'export const word = "first";');
    expect(setUp()).toEqual(QUIET);
    expect(readFileSync(path('dist/src/main.js'), 'utf8')).toContain('first');
  });
});

describe('the dependencies', () => {
  it.each([
    ['one is missing', ({ path }) => rmSync(path(SQLITE), { recursive: true })],
    ['the lockfile has changed', ({ write }) => write('package-lock.json', lockOf('1.0.1'))],
    ['SQLite was built for another Node', ({ write }) => write(`${SQLITE}/index.js`, 'throw new Error();')],
  ])('are installed when %s', (_when, change) => {
    const project = projectWith();
    change(project);
    expect(project.setUp()).toMatchObject({
      stdout: '',
      stderr: expect.stringContaining('ran npm ci --include=dev'),
    });
  });

  describe('with better-sqlite3 12 in the lockfile', () => {
    // It installs what is asked for by name, under --prefix.
    const npm = `[ "$1" = install ] || exit 0
      /bin/mkdir -p "$3/${SQLITE}" && cd "$3/${SQLITE}"
      for last; do :; done
      echo "{ \\"version\\": \\"\${last#*@}\\" }" > package.json
      echo 'module.exports = () => {};' > index.js`;

    function onNode(version) {
      const { path, write, setUp } = projectWith({ npm });
      write('package-lock.json', lockOf('12.11.1'));
      write(`${SQLITE}/package.json`, '{ "version": "12.11.1" }');
      write('node.cjs', `Object.defineProperty(process.versions, 'node', { value: '${version}' });`);
      return {
        setUp: () => setUp([], { NODE_OPTIONS: `--require "${path('node.cjs')}"` }),
        installed: () => JSON.parse(readFileSync(path(`${SQLITE}/package.json`), 'utf8')).version,
      };
    }

    it('keep it on Node 20', () => {
      expect(onNode('20.20.0').setUp()).toEqual(QUIET);
    });

    it('have 13 in its place on Node 24.20, and are then left alone', () => {
      const { setUp, installed } = onNode('24.20.0');
      expect(setUp().status).toBe(0);
      expect(installed()).toMatch(/^13\./);
      expect(setUp()).toEqual(QUIET);
    });
  });

  it('stop the command when they cannot be installed', () => {
    const { write, setUp } = projectWith({ npm: 'exit 1' });
    write('package-lock.json', lockOf('1.0.1'));
    expect(setUp()).toMatchObject({ status: 1, stderr: expect.stringContaining('"npm ci" failed') });
  });
});

describe('the programs that the tests need', () => {
  const { chromium, ...allButChromium } = PROGRAMS;

  it('are left alone when they are there', () => {
    expect(projectWith(PROGRAMS).setUp(['--tests'])).toEqual(QUIET);
  });

  it('may include a browser that CHROMIUM_PATH names, if it exists', () => {
    const { path, setUp } = projectWith({ ...allButChromium, chrome: '' });
    expect(setUp(['--tests'], { CHROMIUM_PATH: path('bin/chrome') })).toEqual(QUIET);
    expect(setUp(['--tests'], { CHROMIUM_PATH: path('bin/absent') }).status).toBe(1);
  });

  it('are installed when they are missing', () => {
    const { status, stderr } = projectWith({ ...allButChromium, 'apt-get': ': > bin/chromium' }).setUp([
      '--tests',
    ]);
    expect(stderr).toMatch(/ran apt-get update\nran apt-get install -y --no-install-recommends chromium\n/);
    expect(status).toBe(0);
  });

  it('stop the tests with the exact command when that fails', () => {
    const { status, stderr } = projectWith({ openssl: '', prlimit: '', curl: '', dnf: 'exit 1' }).setUp([
      '--tests',
    ]);
    expect(stderr).toMatch(/\n {2}(sudo )?dnf install -y redis chromium bind\n/);
    expect(status).toBe(1);
  });

  it('stop the tests when there is no package manager', () => {
    const { status, stderr } = projectWith().setUp(['--tests']);
    expect(stderr).toContain('redis-server, chromium, openssl');
    expect(status).toBe(1);
  });
});
