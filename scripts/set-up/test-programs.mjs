import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { run, say, stop } from './steps.mjs';

/** Each program, and the names by which the tests find it. */
const PROGRAMS = {
  'redis-server': ['redis-server'],
  chromium: ['chromium', 'chromium-browser', 'google-chrome'],
  openssl: ['openssl'],
  curl: ['curl'],
  'named-checkzone': ['named-checkzone'],
  // Only Linux can change the limits of a running process, which is how the tests fill a disk.
  ...(process.platform === 'linux' && { 'util-linux': ['prlimit'] }),
};

/** The package of each program that is not named after it, unless a manager has `packages` of its own. */
const PACKAGES = { 'redis-server': 'redis', 'named-checkzone': 'bind' };

const PACKAGE_MANAGERS = [
  {
    name: 'apt-get',
    refresh: ['update'],
    install: ['install', '-y', '--no-install-recommends'],
    packages: { 'named-checkzone': 'bind9-utils' },
  },
  { name: 'dnf', install: ['install', '-y'] },
  { name: 'apk', install: ['add'] },
  {
    name: 'pacman',
    install: ['-S', '--needed', '--noconfirm'],
    packages: { ...PACKAGES, 'redis-server': 'valkey' },
  },
  { name: 'brew', install: ['install'], refusesRoot: true },
];

export function installTestPrograms() {
  const { CHROMIUM_PATH } = process.env;
  if (CHROMIUM_PATH && !existsSync(CHROMIUM_PATH)) {
    stop(`CHROMIUM_PATH names ${CHROMIUM_PATH}, which does not exist.`);
  }
  const missing = missingPrograms();
  if (missing.length === 0) return;
  say(`The tests need programs that are not on PATH: ${missing.join(', ')}.`);
  if (missing.includes('chromium')) say('CHROMIUM_PATH can name a Chromium or Chrome that is elsewhere.');

  const manager = PACKAGE_MANAGERS.find(({ name }) => isOnPath(name));
  if (!manager) stop('No known package manager was found. Install them, and run the tests again.');

  const sudo = manager.refusesRoot || process.getuid?.() === 0 ? [] : ['sudo'];
  const packages = missing.map((program) => (manager.packages ?? PACKAGES)[program] ?? program);
  const commands = [manager.refresh, [...manager.install, ...packages]]
    .filter(Boolean)
    .map((args) => [...sudo, manager.name, ...args]);
  const typed = commands.map((command) => command.join(' ')).join(' && ');

  say(`Running: ${typed}`);
  // With no terminal, sudo fails at once where it would have asked for a password.
  if (!commands.every((command) => run(command))) {
    stop(`That failed. Run this yourself, and then the tests again:\n\n  ${typed}\n`);
  }
  const left = missingPrograms();
  if (left.length > 0) stop(`Installed, but still not on PATH: ${left.join(', ')}.`);
}

function missingPrograms() {
  return Object.keys(PROGRAMS)
    .filter((program) => !PROGRAMS[program].some(isOnPath))
    .filter((program) => !(program === 'chromium' && process.env.CHROMIUM_PATH));
}

function isOnPath(program) {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, program)));
}
