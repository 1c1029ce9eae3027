import { createHash } from 'node:crypto';
import {
  chmodSync,
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { inRoot, run, stop } from './steps.mjs';

const SOURCE_FOLDERS = ['src', 'jobs'];
const COMPILER = inRoot('node_modules/typescript/bin/tsc');
const SCHEMA = 'src/db/schema.sql';
const BUILT_FROM = inRoot('dist/.built-from');

export function canBuild() {
  return existsSync(COMPILER);
}

export function build() {
  const inputs = fingerprint();
  // A build that fails still writes files, which belong to neither the old sources nor the new.
  rmSync(BUILT_FROM, { force: true });
  if (!run([process.execPath, COMPILER])) stop('The build failed.');

  // tsc leaves the output of a deleted source behind, and "npm pack" would ship it.
  for (const output of filesIn('dist', '.js')) {
    if (!existsSync(inRoot(output.replace(/\.js$/, '.ts')))) rmSync(inRoot('dist', output));
  }
  copyFileSync(inRoot(SCHEMA), inRoot('dist', SCHEMA));
  chmodSync(inRoot('dist/src/main.js'), 0o755);
  writeFileSync(BUILT_FROM, inputs);
}

export function buildIfStale() {
  if (!existsSync(BUILT_FROM) || readFileSync(BUILT_FROM, 'utf8') !== fingerprint()) build();
}

/** Of content, since modification times miss a deleted file and mislead after a copy. */
function fingerprint() {
  const hash = createHash('sha256');
  for (const file of ['tsconfig.json', SCHEMA, ...filesIn('.', '.ts')]) {
    hash.update(`${file}\0`).update(readFileSync(inRoot(file)));
  }
  return hash.digest('hex');
}

function filesIn(base, extension) {
  return SOURCE_FOLDERS.flatMap((folder) =>
    readdirSync(inRoot(base, folder), { recursive: true }).map((file) => join(folder, file)),
  )
    .filter((file) => file.endsWith(extension))
    .sort();
}
