import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { folderWith } from '../config/workspace.ts';

const ROOT = join(import.meta.dirname, '../..');
const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const manifest = JSON.parse(read('package.json'));
const BIN = join(ROOT, manifest.bin.leakbell);
const exec = promisify(execFile);

const sources = ['src', 'jobs']
  .flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true }).map((file) => `${folder}/${file}`),
  )
  .filter((file) => file.endsWith('.ts'));

describe('the package', () => {
  it('holds the compiled sources, the examples and the schema, and nothing else', async () => {
    // Packed from a copy without scripts, since npm 10 would build again under the other tests.
    const copy = folderWith({ 'package.json': JSON.stringify({ ...manifest, scripts: {} }) });
    const rest = readdirSync(ROOT).filter(
      (name) => !['.git', '.vitest', 'data', 'node_modules', 'package.json'].includes(name),
    );
    for (const name of rest) cpSync(join(ROOT, name), join(copy, name), { recursive: true });
    const { stdout } = await exec('npm', ['pack', '--dry-run', '--json', copy], { cwd: copy });
    const [{ files }] = Object.values(JSON.parse(stdout));

    const packed = files.map(({ path }) => path).filter((path) => path !== 'README.md');
    const expected = [
      'CHANGELOG.md',
      'LICENSE',
      'package.json',
      'config/example.env',
      'config/leakbell.example.yaml',
      'config/leakbell.schema.json',
      'config/people.example.csv',
      'config/slack-app.json',
      'dist/src/db/schema.sql',
      ...sources.map((file) => `dist/${file.replace(/\.ts$/, '.js')}`),
    ];
    expect(packed.sort()).toEqual(expected.sort());
  });

  it('depends on just the packages that its code imports', () => {
    const importOfPackage =
      /(?:^(?:import (?!type )[^;]*?from |import )|\bimport\(\s*)'((?:@[\w-]+\/)?[\w-]+)['/]/gm;
    const imported = sources.flatMap((file) =>
      [...read(file).matchAll(importOfPackage)].map(([, name]) => name),
    );
    expect([...new Set(imported)].sort()).toEqual(Object.keys(manifest.dependencies).sort());
  });

  it('locks a better-sqlite3 that runs on Node 20, and names no registry', () => {
    const { packages } = JSON.parse(read('package-lock.json'));
    expect(packages['node_modules/better-sqlite3'].engines.node).toContain('20.x');
    expect(Object.values(packages).flatMap(({ resolved }) => resolved ?? [])).toEqual([]);
  });
});

describe('the bin', () => {
  it('is executable and prints its version', async () => {
    expect((await exec(BIN, ['--version'])).stdout).toBe(`${manifest.version}\n`);
  });

  it('has examples in its help, of commands that exist', async () => {
    const [commands, examples] = (await exec(BIN, ['--help'])).stdout.split('Examples:');
    const shown = [...examples.matchAll(/^ {2}leakbell ([\w-]+)/gm)].map(([, command]) => command);
    expect(shown).toContain('demo');
    expect(shown.filter((command) => !commands.includes(`\n  ${command} `))).toEqual([]);
  });

  it('colours a terminal, unless NO_COLOR is set', async () => {
    // Node cannot open a terminal, so the pipe is given a terminal's own methods.
    const terminal = `import { WriteStream } from 'node:tty';
      const { isTTY, hasColors, getColorDepth } = WriteStream.prototype;
      Object.assign(process.stdout, { isTTY, hasColors, getColorDepth });`;
    const cwd = folderWith({
      'terminal.mjs': terminal,
      'leakbell.yaml': `api: { key: the-api-key, url: "http://127.0.0.1:1" }
domains: [example.com]
channels: { screen: { type: console } }`,
    });
    const printed = async (env) => {
      const args = ['--import', './terminal.mjs', BIN, 'test-channel', 'screen'];
      return (await exec(process.execPath, args, { cwd, env: { TERM: 'xterm', ...env } })).stdout;
    };
    const [colored, plain] = await Promise.all([printed({}), printed({ NO_COLOR: '1' })]);
    expect(colored).toContain('\x1b[');
    expect(plain).toContain('SAMPLE');
    expect(plain).not.toContain('\x1b[');
  });

  it('ends quietly when its reader has gone', async () => {
    const child = spawn(BIN, ['--help']);
    child.stdout.destroy();
    const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
    expect({ stderr, status }).toEqual({ stderr: '', status: 0 });
  });
});
