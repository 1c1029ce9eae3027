import { execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Attribute, Change, Client } from 'ldapts';
import { createCertificates } from '../../test/support/certificates.ts';

export const DOMAIN = 'DC=corp,DC=example';
export const URL = 'ldaps://127.0.0.1';
const START_TRIES = 120;

const exec = promisify(execFile);
export const newPassword = () => `Aa1-${randomBytes(12).toString('hex')}`;
export const asUnicodePwd = (password: string) => Buffer.from(`"${password}"`, 'utf16le');

/** A new domain CORP in a temporary folder. It serves LDAP and nothing else, on loopback, and has no DNS at all. */
export async function startDomainController() {
  const folder = mkdtempSync(join(tmpdir(), 'leakbell-samba-'));
  const certificates = createCertificates();
  const password = newPassword();
  const conf = join(folder, 'etc/smb.conf');
  const options = {
    interfaces: '127.0.0.1',
    'bind interfaces only': 'yes',
    'server services': 'ldap',
    'tls keyfile': certificates.keyFile,
    'tls certfile': certificates.certFile,
    'tls cafile': certificates.caFile,
    'pid directory': folder,
    'log file': join(folder, 'log'),
    'ncalrpc dir': join(folder, 'ncalrpc'),
    // A container may not set the extended attributes that hold Windows permissions.
    'vfs objects': 'dfs_samba4 acl_xattr xattr_tdb',
  };
  const removeFiles = () => {
    certificates.remove();
    rmSync(folder, { recursive: true, force: true });
  };
  await exec('samba-tool', [
    ...'domain provision --realm=CORP.EXAMPLE --domain=CORP --host-name=dc --host-ip=127.0.0.1'.split(' '),
    ...'--server-role=dc --dns-backend=NONE --configfile=/dev/null'.split(' '),
    `--targetdir=${folder}`,
    `--adminpass=${password}`,
    ...Object.entries(options).map(([name, value]) => `--option=${name}=${value}`),
  ]).catch((error) => {
    removeFiles();
    throw error;
  });

  // With -i it ends when its input does, and so never outlives this process.
  const samba = spawn('/usr/sbin/samba', ['-i', '--model=single', `--configfile=${conf}`], {
    stdio: ['pipe', 'ignore', 'inherit'],
  });
  const exited = once(samba, 'exit');
  const admin = new Client({ url: URL, tlsOptions: { ca: await readFile(certificates.caFile) } });
  async function stop(): Promise<void> {
    await admin.unbind();
    samba.kill();
    await exited;
    removeFiles();
  }
  for (let tries = 1; !admin.isBound; tries++) {
    await sleep(500);
    await admin.bind('Administrator@corp.example', password).catch(async (error) => {
      if (tries < START_TRIES && samba.exitCode === null) return;
      await stop();
      throw error;
    });
  }

  return {
    caFile: certificates.caFile,
    admin,
    stop,
    set: (dn: string, type: string, value: string | Buffer) =>
      admin.modify(
        dn,
        new Change({
          operation: 'replace',
          modification: new Attribute({ type, values: [value] as Buffer[] }),
        }),
      ),
    tool: async (...args: string[]) => (await exec('samba-tool', [...args, `--configfile=${conf}`])).stdout,
  };
}
