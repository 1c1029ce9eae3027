import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inRoot, run, say, stop } from './steps.mjs';

// The lockfile has better-sqlite3 12, since 13 does not run on Node 20. But 12 aborts in garbage collection if it
// was compiled for Node 24.19 to 24.21, and Node keeps such a build through its minor upgrades. So from Node 24 on,
// 13 takes its place, as it does in an install of the package.

export const SQLITE_FOLDER = 'node_modules/better-sqlite3';
export const NEWER_SQLITE = '13.2.0';

/** @param locked the version of better-sqlite3 in the lockfile */
export function needsNewerSqlite(locked) {
  return parseInt(process.versions.node, 10) >= 24 && parseInt(locked, 10) === 12;
}

/** It is installed elsewhere and copied in, so that npm changes no other package and not the lockfile. */
export function replaceUnfitSqlite() {
  const { version } = JSON.parse(readFileSync(inRoot(SQLITE_FOLDER, 'package.json'), 'utf8'));
  if (!needsNewerSqlite(version)) return;

  say(`Installing better-sqlite3 ${NEWER_SQLITE}, for Node ${process.versions.node}.`);
  const folder = mkdtempSync(join(tmpdir(), 'leakbell-sqlite-'));
  // The package holds its binaries. An npm that runs this script passes on its own --global and --dry-run.
  const flags = '--ignore-scripts --install-strategy=nested --no-global --no-dry-run --no-audit --no-fund';
  const isInstalled = run([`npm install --prefix "${folder}" ${flags} better-sqlite3@${NEWER_SQLITE}`], {
    shell: true,
  });
  if (isInstalled) {
    rmSync(inRoot(SQLITE_FOLDER), { recursive: true });
    cpSync(join(folder, SQLITE_FOLDER), inRoot(SQLITE_FOLDER), { recursive: true });
  }
  rmSync(folder, { recursive: true });
  if (!isInstalled) stop(`better-sqlite3 ${NEWER_SQLITE} could not be installed.`);
}
