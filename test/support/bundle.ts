import { copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, type Plugin } from 'esbuild';

const ROOT = join(import.meta.dirname, '../..');
const DIST = join(ROOT, 'dist');
const FOLDER = join(ROOT, '.vitest/bundle');
const BUILT_FROM = '.built-from';

/** The built command and its libraries in a few files. Node starts it in half the time that it takes for 800. */
export const BUNDLED_MAIN = join(FOLDER, 'main.js');

/** A CommonJS library that is bundled behind `import()` would lose its named exports. */
const leaveLazyLibraries: Plugin = {
  name: 'leave lazy libraries',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^[^./]/ }, ({ kind }) => (kind === 'dynamic-import' ? { external: true } : null)),
};

function sourcesOf(folder: string): string | null {
  const file = join(folder, BUILT_FROM);
  return existsSync(file) ? readFileSync(file, 'utf8') : null;
}

/** Vitest's global set-up. It bundles `dist` whenever that has been built anew. */
export async function setup(): Promise<void> {
  const sources = sourcesOf(DIST);
  if (sources === null || sources === sourcesOf(FOLDER)) return;
  rmSync(FOLDER, { recursive: true, force: true });
  await build({
    entryPoints: [join(DIST, 'src/main.js')],
    outdir: FOLDER,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    // They load native code from their own folders.
    external: ['better-sqlite3', 'msgpackr-extract'],
    plugins: [leaveLazyLibraries],
    banner: { js: `const require = process.getBuiltinModule('module').createRequire(import.meta.url);` },
    logLevel: 'error',
  });
  copyFileSync(join(DIST, 'src/db/schema.sql'), join(FOLDER, 'schema.sql'));
  writeFileSync(join(FOLDER, BUILT_FROM), sources);
}
