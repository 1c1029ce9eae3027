// Has the built command read and act on a real Samba domain controller on loopback: npm run check:active-directory
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Attribute } from 'ldapts';
import { DAY, SECOND } from '../src/base/time.ts';
import { startSimulator } from '../src/simulator/simulator.ts';
import { startReceiver } from '../test/support/receiver.ts';
import { asUnicodePwd, DOMAIN, newPassword, startDomainController, URL } from './samba/domain-controller.ts';

const BIN = join(import.meta.dirname, '../dist/src/main.js');
const STAFF = `OU=Staff,${DOMAIN}`;
const [NORMAL, DISABLED, NEVER_EXPIRES] = [0x200, 0x2, 0x10000];
/** The schema's ids of `pwdLastSet` and of the class `user`. */
const [PWD_LAST_SET, USER_CLASS] = [
  'bf967a0a-0de6-11d0-a285-00aa003049e2',
  'bf967aba-0de6-11d0-a285-00aa003049e2',
];
/** A password that is set sooner after the account was made counts as its first. */
const PAST_CREATION = 12 * SECOND;

const passed = (what: string) => console.log(`ok  ${what}`);
const dnOf = (name: string) => `CN=${name} (staff),${STAFF}`;
const password = newPassword();

console.log('Making a domain');
const dc = await startDomainController();
const vendor = await startSimulator({ throttleMs: 0 });
const receiver = await startReceiver();
const folder = mkdtempSync(join(tmpdir(), 'leakbell-check-'));

function addUser(name: string, more: Record<string, string> = {}): Promise<void> {
  const values = {
    objectClass: 'user',
    sAMAccountName: name,
    userPrincipalName: `${name}@corp.example`,
    mail: `${name}@example.com`,
    userAccountControl: String(NORMAL),
    unicodePwd: asUnicodePwd(password),
    ...more,
  };
  const attributes = Object.entries(values).map(
    ([type, value]) => new Attribute({ type, values: [value] as Buffer[] }),
  );
  return dc.admin.add(dnOf(name), attributes);
}

async function addStaff(): Promise<void> {
  await dc.admin.add(STAFF, { objectClass: 'organizationalUnit' });
  for (const name of ['leakbell', 'nested', 'changed', 'stamped', 'short']) await addUser(name);
  await addUser('plain', {
    userPrincipalName: 'sign.in@example.com',
    proxyAddresses: 'smtp:Sales@example.com',
  });
  await addUser('left', { userAccountControl: String(NORMAL | DISABLED) });
  await addUser('expired', { accountExpires: '130000000000000000' });
  await addUser('service', { userAccountControl: String(NORMAL | NEVER_EXPIRES) });
  for (const name of ['twin1', 'twin2']) await addUser(name, { mail: 'twin@example.com' });
  await dc.admin.add(`CN=Contact,${STAFF}`, { objectClass: 'contact', mail: 'contact@example.com' });
  await dc.admin.add(`CN=Tier 0,${STAFF}`, { objectClass: 'group', member: dnOf('nested') });
  await dc.tool('group', 'addmembers', 'Domain Admins', `--member-dn=CN=Tier 0,${STAFF}`);

  await sleep(PAST_CREATION);
  await dc.set(dnOf('changed'), 'unicodePwd', asUnicodePwd(newPassword()));
  for (const value of ['0', '-1']) await dc.set(dnOf('stamped'), 'pwdLastSet', value);
}

/** The one right that docs/directories.md asks for. */
async function delegateReset(): Promise<void> {
  const sid = /objectSid: (\S+)/.exec(await dc.tool('user', 'show', 'leakbell'))?.[1];
  await dc.tool(
    'dsacl',
    'set',
    `--objectdn=${STAFF}`,
    `--sddl=(OA;CIIO;WP;${PWD_LAST_SET};${USER_CLASS};${sid})`,
  );
}

/** Answers all that it printed with defanging undone. */
function leakbell(args: string, changes = {}, env: NodeJS.ProcessEnv = { NODE_EXTRA_CA_CERTS: dc.caFile }) {
  const directory = {
    type: 'active-directory',
    url: URL,
    user: 'leakbell@corp.example',
    password,
    ...changes,
  };
  const config = {
    dataDir: 'data',
    api: { key: vendor.key, url: vendor.url, throttle: '1ms' },
    organisations: { acme: { domains: ['example.com'], directory, contain: {} } },
    channels: { receiver: { type: 'webhook', url: receiver.url } },
  };
  writeFileSync(join(folder, 'leakbell.yaml'), JSON.stringify(config));
  return new Promise<string>((resolve) =>
    execFile(process.execPath, [BIN, ...args.split(' ')], { cwd: folder, env }, (_error, stdout, stderr) => {
      const text = (stdout + stderr).replaceAll('[.]', '.');
      resolve(text.includes(password) ? 'It printed the password' : text);
    }),
  );
}

async function checkSignIn(): Promise<void> {
  const refusal = async (...how: [object, NodeJS.ProcessEnv?]) => await leakbell('check --live', ...how);
  assert.match(await refusal({}, {}), /FAILED +acme directory +the server's certificate is not trusted/);
  assert.match(
    await refusal({ password: newPassword() }),
    /FAILED +acme directory +.*check user and password/,
  );
  assert.match(await refusal({ url: 'ldap://127.0.0.1' }), /FAILED +acme directory +.*use ldaps:\/\//);
  assert.match(await refusal({ baseDn: `OU=Nobody,${DOMAIN}` }), /FAILED +acme directory +.*check baseDn/);
  passed('an unknown CA, a wrong password, a bind in clear and a wrong baseDn are each named');

  assert.match(await refusal({}), /FAILED +acme directory +Write pwdLastSet, .* is missing/);
  await delegateReset();
  const text = await leakbell('check --live');
  assert.deepEqual(text.match(/^\w+(?= +acme directory)/gm), ['ok', 'ok', 'ok', 'ok'], text);
  passed('check --live names the missing right, and passes once that alone is delegated');
}

async function checkLookups(): Promise<void> {
  const expected = {
    'plain@example.com': 'enabled',
    'sales@example.com': 'enabled',
    'sign.in@example.com': 'enabled',
    'nested@example.com': 'enabled admin',
    'changed@example.com': 'enabled changed',
    'stamped@example.com': 'enabled',
    'left@example.com': 'disabled',
    'expired@example.com': 'disabled',
    'twin@example.com': 'ambiguous',
    'contact@example.com': 'missing',
  };
  await leakbell('once');
  const log_date = new Date(Date.now() - 2 * DAY).toISOString().slice(0, 10);
  for (const username of Object.keys(expected))
    vendor.data.addCombolist('example.com', { username, log_date });
  await leakbell('once');
  const findings = receiver.requests.flatMap(({ json }) => json.data.findings ?? []);
  const told = findings.map(({ subject, details: { directory } }) => [
    subject,
    [directory.account, directory.admin && 'admin', directory.passwordChangedAt && 'changed']
      .filter(Boolean)
      .join(' '),
  ]);
  assert.deepEqual(Object.fromEntries(told), expected);
  passed(
    'accounts match by mail, alias and sign-in name, with nested admins, leavers and real changes of password',
  );
}

async function checkReset(): Promise<void> {
  const url = 'https://vpn.example.com/login';
  const extraCredentials = ['CORP\\short', 'OTHER\\stamped', 'service@example.com'].map((username) => ({
    url,
    username,
  }));
  vendor.data.addInfection('example.com', {
    logins: 1,
    url,
    username: 'changed@example.com',
    extraCredentials,
  });
  await leakbell('once');
  const id = /C-\d+/.exec(await leakbell('cases --kind stealer'))?.[0];
  assert.match(await leakbell(`contain ${id} --yes`), /Active Directory cannot do revoke-sessions/);

  const text = await leakbell(`contain ${id} --action require-reset --yes`);
  assert.match(text, /service@example.com.* refused: its password is set never to expire/);
  const { searchEntries } = await dc.admin.search(STAFF, {
    filter: '(pwdLastSet=0)',
    attributes: ['sAMAccountName'],
  });
  assert.deepEqual(searchEntries.map((entry) => entry.sAMAccountName).sort(), ['changed', 'short'], text);
  passed('a new password is required of the accounts that were meant, and of no other');

  assert.match(
    await leakbell(`contain ${id} --action require-reset`),
    /changed@example.com.* password changed/,
  );
  passed('the date of the real change outlasts that');
}

try {
  await addStaff();
  await checkSignIn();
  await checkLookups();
  await checkReset();
} finally {
  await Promise.all([vendor.close(), receiver.close(), dc.stop()]);
  rmSync(folder, { recursive: true, force: true });
}
