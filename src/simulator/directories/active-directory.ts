import { isoSeconds } from '../../base/time.ts';
import { type LdapEntry, listenLdap, RESULT } from './ldap-server.ts';
import { carryOut, type DirectoryUser, type Product, sameName, type Tenant } from './tenant.ts';

const LOGIN = { user: 'leakbell@corp.example', password: 'Stand-in~password.of+the_directory' };
const DOMAIN = 'DC=corp,DC=example';
const STAFF = `OU=Staff,${DOMAIN}`;
const CONFIGURATION = `CN=Configuration,${DOMAIN}`;
const [READ_METADATA, WRITE_PWD_LAST_SET] = ['Read replPropertyMetaData', 'Write pwdLastSet'];
const [NORMAL, DISABLED, NEVER_EXPIRES] = [0x200, 0x2, 0x10000];
/** S-1-5-21-1-2-3-512 */
const DOMAIN_ADMINS = Buffer.from('01050000000000051500000001000000020000000300000000020000', 'hex');

type Value = string | Buffer | null | false;

const dnOf = ({ id }: DirectoryUser) => `CN=User (${id}),${STAFF}`;
const changedAt = ({ passwordChangedAt, createdAt }: DirectoryUser) => passwordChangedAt ?? createdAt;

const USER: Record<string, (user: DirectoryUser, tenant: Tenant) => Value[]> = {
  objectcategory: () => ['person'],
  objectclass: () => ['user'],
  objectguid: ({ id }) => [Buffer.from(id, 'hex')],
  samaccountname: ({ samName, login }) => [samName ?? login.replace(/@.*/, '')],
  userprincipalname: ({ login }) => [login],
  mail: ({ login }) => [login],
  proxyaddresses: ({ login, aliases }) => [`SMTP:${login}`, ...aliases.map((alias) => `smtp:${alias}`)],
  useraccountcontrol: ({ enabled, neverExpires }) => [
    String(NORMAL | (enabled ? 0 : DISABLED) | (neverExpires ? NEVER_EXPIRES : 0)),
  ],
  accountexpires: () => ['9223372036854775807'],
  primarygroupid: () => ['513'],
  admincount: ({ admin }) => [admin && '1'],
  whencreated: ({ createdAt }) => [isoSeconds(createdAt).replace(/[-:T]/g, '').replace('Z', '.0Z')],
  pwdlastset: (user) => [
    user.mustChangePassword ? '0' : String(BigInt(changedAt(user) - Date.UTC(1601, 0, 1)) * 10_000n),
  ],
  'msds-replattributemetadata': (user, { granted }) => [
    granted.has(READ_METADATA) &&
      `<DS_REPL_ATTR_META_DATA>\n\t<pszAttributeName>unicodePwd</pszAttributeName>\n\t<ftimeLastOriginatingChange>${isoSeconds(changedAt(user))}</ftimeLastOriginatingChange>\n</DS_REPL_ATTR_META_DATA>\n\0`,
  ],
  allowedattributeseffective: (user, tenant) => [mayReset(tenant, user) && 'pwdLastSet'],
};

/** It speaks plain LDAP, which leakbell allows on loopback alone. Its domain is CORP. */
export const activeDirectory: Product = {
  permissions: [READ_METADATA, WRITE_PWD_LAST_SET],
  idOf: (serial) => `f0${serial.toString(16).padStart(30, '0')}`,
  settings: (url) => ({ type: 'active-directory', url, ...LOGIN }),
  listen: (tenant, faultFor) =>
    listenLdap(
      {
        accepts: (user, password) => sameName(user, LOGIN.user) && password === LOGIN.password,
        entriesUnder: (base) => entriesUnder(tenant, base),
        replace(dn, attribute, value) {
          const user = tenant.users.find((one) => dnOf(one) === dn);
          if (!user) return RESULT.noSuchObject;
          if (attribute !== 'pwdLastSet' || value !== '0') return RESULT.unwilling;
          if (!mayReset(tenant, user)) return RESULT.noRights;
          carryOut(tenant, user, 'require-reset');
          return RESULT.success;
        },
      },
      faultFor,
    ),
};

/** An admin's account inherits no delegated rights. */
function mayReset({ granted }: Tenant, { admin }: DirectoryUser): boolean {
  return granted.has(WRITE_PWD_LAST_SET) && !admin;
}

function entry(dn: string, valuesOf: (attribute: string) => Value[] | undefined): LdapEntry {
  return {
    dn,
    valuesOf: (attribute) => valuesOf(attribute)?.filter((value) => value !== null && value !== false) ?? [],
  };
}

function entriesUnder(tenant: Tenant, base: string): LdapEntry[] | null {
  const fixed = (dn: string, values: Record<string, Value[]>) => entry(dn, (attribute) => values[attribute]);
  if (base === '')
    return [
      fixed('', {
        objectclass: ['top'],
        defaultnamingcontext: [DOMAIN],
        configurationnamingcontext: [CONFIGURATION],
      }),
    ];
  if (sameName(base, `CN=Partitions,${CONFIGURATION}`))
    return [fixed(`CN=CORP,${base}`, { ncname: [DOMAIN], netbiosname: ['CORP'], dnsroot: ['corp.example'] })];

  const users = tenant.users.map((user) => entry(dnOf(user), (attribute) => USER[attribute]?.(user, tenant)));
  if (sameName(base, STAFF)) return users;
  // Admins are members only through another group.
  const admins = fixed(`CN=Domain Admins,CN=Users,${DOMAIN}`, {
    objectclass: ['group'],
    objectsid: [DOMAIN_ADMINS],
    iscriticalsystemobject: ['TRUE'],
    'member:1.2.840.113556.1.4.1941': tenant.users.filter(({ admin }) => admin).map(dnOf),
  });
  return sameName(base, DOMAIN) ? [...users, admins] : null;
}
