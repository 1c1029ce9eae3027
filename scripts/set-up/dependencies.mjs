import { existsSync, readFileSync } from 'node:fs';
import { NEWER_SQLITE, needsNewerSqlite, replaceUnfitSqlite, SQLITE_FOLDER } from './sqlite.mjs';
import { inRoot, run, say, stop } from './steps.mjs';

/** Judges by what is in node_modules, not by a marker, so an install that was done by hand counts too. */
export function installDependencies() {
  const { packages } = readJson(inRoot('package-lock.json'));
  const isSqliteReplaced = needsNewerSqlite(packages[SQLITE_FOLDER].version);
  const wanted = isSqliteReplaced ? { ...packages, [SQLITE_FOLDER]: { version: NEWER_SQLITE } } : packages;
  if (areInstalled(wanted) && sqliteLoads()) return;

  say('Installing dependencies. If SQLite has to be compiled, that takes about two minutes.');
  // The build needs development dependencies, which NODE_ENV=production would leave out.
  // On Windows npm is a batch file, which only a shell can start.
  // JOBS lets node-gyp compile on every core.
  const env = { JOBS: 'max', ...process.env };
  // No package but the locked better-sqlite3 needs its install script.
  const scripts = isSqliteReplaced ? '--ignore-scripts' : '';
  if (!run([`npm ci --include=dev --no-audit --no-fund ${scripts}`], { shell: true, env })) {
    stop('"npm ci" failed. Where better-sqlite3 cannot download its binary, it needs python3, make and g++.');
  }
  replaceUnfitSqlite();
  if (!sqliteLoads()) {
    stop('better-sqlite3 was not built. Run: npm rebuild better-sqlite3 --ignore-scripts=false');
  }
}

function areInstalled(packages) {
  return Object.entries(packages).every(([folder, { version, optional }]) => {
    const manifest = inRoot(folder, 'package.json');
    if (!existsSync(manifest)) return optional === true;
    return folder === '' || readJson(manifest).version === version;
  });
}

/** In a process of its own, since an addon that was built for another Node may crash it. */
function sqliteLoads() {
  return run([process.execPath, '--eval', "require('better-sqlite3')(':memory:')"], { stdio: 'ignore' });
}

function readJson(path) {
  return JSON.parse(readFileSync(path, 'utf8'));
}
