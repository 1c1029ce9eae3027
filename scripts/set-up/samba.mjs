import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { run, say, stop } from './steps.mjs';

const PACKAGES = ['samba-ad-dc', 'samba-ad-provision'];
/** Debian starts these on every address as soon as they are installed. */
const SERVICES = ['smbd', 'nmbd', 'winbind', 'samba-ad-dc'];
const NOT_ALLOWED = 101;

/** Installs Debian's Samba without letting its own services start. The check runs a domain controller of its own. */
export function installSamba() {
  if (process.getuid?.() !== 0) stop('Run this as root: Samba serves LDAPS only on port 636.');
  if (!existsSync('/usr/bin/apt-get')) stop('This needs Debian or Ubuntu. A container will do.');
  if (PACKAGES.every(isInstalled)) return;

  // Containers have a policy that starts no service.
  const mayStart = spawnSync('/usr/sbin/policy-rc.d', ['smbd', 'start']).status !== NOT_ALLOWED;
  if (mayStart && isInstalled('samba'))
    stop(`Samba is in use here, so install the rest yourself:\n\n  apt-get install ${PACKAGES.join(' ')}\n`);
  const commands = [
    ...(mayStart ? [['systemctl', 'mask', ...SERVICES]] : []),
    ['apt-get', 'update'],
    ['apt-get', 'install', '-y', '--no-install-recommends', 'openssl', ...PACKAGES],
  ];
  say(`Running: ${commands.map((command) => command.join(' ')).join(' && ')}`);
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  if (!commands.every((command) => run(command, { env }))) stop('That failed, and Samba is not installed.');
}

function isInstalled(name) {
  return /^Status: install ok installed$/m.test(spawnSync('dpkg', ['-s', name], { encoding: 'utf8' }).stdout);
}
