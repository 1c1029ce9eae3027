import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export function inRoot(...parts) {
  return join(ROOT, ...parts);
}

export function say(message) {
  console.error(`set-up: ${message}`);
}

export function stop(message) {
  say(message);
  process.exit(1);
}

/** Answers whether it succeeded. All that it prints goes to stderr, since stdout belongs to the command that follows. */
export function run([program, ...args], options = {}) {
  return spawnSync(program, args, { cwd: ROOT, stdio: ['inherit', 2, 2], ...options }).status === 0;
}
