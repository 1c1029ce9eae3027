import {
  AndFilter,
  type Entry,
  EqualityFilter,
  escapeFilter,
  FilterParser,
  type SearchOptions,
} from 'ldapts';
import { normalise } from '../../base/text/match.ts';
import {
  asDirectoryError,
  type Directory,
  DirectoryError,
  type DirectoryIo,
  type PermissionCheck,
} from '../directory.ts';
import {
  accountOf,
  isAdmin,
  realPasswordChange,
  textsOf,
  USER_ATTRIBUTES,
  type WindowsDomain,
} from './active-directory-entry.ts';
import { createLdap, type LdapLogin } from './ldap.ts';

export interface ActiveDirectorySettings extends LdapLogin {
  type: 'active-directory';
  baseDn?: string;
}

/** It leaves out computers and contacts. */
const IS_USER = '(objectCategory=person)(objectClass=user)';
const ORDINARY_USERS = `(&${IS_USER}(!(isCriticalSystemObject=TRUE))(!(adminCount=1)))`;
/** The matching rule that follows groups within groups. */
const IN_CHAIN = '1.2.840.113556.1.4.1941';
const MOST_MATCHES = 10;
const USERS_TO_TRY = 100;

export function createActiveDirectory(settings: ActiveDirectorySettings, { clock }: DirectoryIo): Directory {
  const ldap = createLdap(settings);
  let known: WindowsDomain | undefined;

  async function domainOf(signal?: AbortSignal): Promise<WindowsDomain> {
    if (known) return known;
    const attributes = ['defaultNamingContext', 'configurationNamingContext'];
    const [root] = await ldap.search('', { scope: 'base', attributes }, signal);
    const [dn, configuration] = attributes.map((name) => root && textsOf(root, name)[0]);
    if (!dn || !configuration)
      throw new DirectoryError('refused', 'the server is no domain controller; check url');
    const options = { filter: escapeFilter`(nCName=${dn})`, attributes: ['nETBIOSName', 'dnsRoot'] };
    const [partition] = await ldap.search(`CN=Partitions,${configuration}`, options, signal);
    const [netbiosName, dnsName] = options.attributes.map((name) => partition && textsOf(partition, name)[0]);
    if (!netbiosName || !dnsName)
      throw new DirectoryError('refused', "leakbell's own account may not read the domain's name");
    known = { dn, netbiosName: normalise(netbiosName), dnsName: normalise(dnsName) };
    return known;
  }

  async function searchUsers(options: SearchOptions, signal?: AbortSignal): Promise<Entry[]> {
    const { dn } = await domainOf(signal);
    return ldap.search(
      settings.baseDn ?? dn,
      { ...USER_ATTRIBUTES, sizeLimit: MOST_MATCHES, ...options },
      signal,
    );
  }

  async function accountsWith(filter: string, signal: AbortSignal) {
    const domain = await domainOf(signal);
    return (await searchUsers({ filter }, signal)).map((entry) => accountOf(entry, domain, clock.now()));
  }

  /** By its GUID, which outlasts a rename or a move. */
  async function entryOf(id: string, signal?: AbortSignal): Promise<Entry | undefined> {
    const hasGuid = new EqualityFilter({ attribute: 'objectGUID', value: Buffer.from(id, 'hex') });
    const filter = new AndFilter({ filters: [FilterParser.parseString(`(&${IS_USER})`), hasGuid] });
    return (await searchUsers({ filter }, signal))[0];
  }

  async function isInAdminGroup(id: string, signal: AbortSignal): Promise<boolean | undefined> {
    const user = await entryOf(id, signal);
    if (!user) return undefined;
    const options = {
      filter: escapeFilter`(&(objectClass=group)(isCriticalSystemObject=TRUE)(member:${IN_CHAIN}:=${user.dn}))`,
      attributes: ['objectSid'],
      explicitBufferAttributes: ['objectSid'],
    };
    return isAdmin(user, await ldap.search((await domainOf(signal)).dn, options, signal));
  }

  /** Rights are given by container, so one that holds for any of some users counts as granted. */
  async function tryOnUsers(
    attributes: Pick<SearchOptions, 'attributes'>,
    shows: (entry: Entry) => boolean,
    signal: AbortSignal,
  ): Promise<Pick<PermissionCheck, 'isGranted' | 'remark'>> {
    try {
      const entries = await searchUsers(
        { filter: ORDINARY_USERS, sizeLimit: USERS_TO_TRY, ...attributes },
        signal,
      );
      if (entries.length === 0) return { isGranted: null };
      const granted = entries.filter(shows).length;
      return {
        isGranted: granted > 0,
        remark: `it holds for ${granted} of the ${entries.length} users that were tried`,
      };
    } catch (error) {
      return { isGranted: null, remark: asDirectoryError(error).message };
    }
  }

  return {
    label: 'Active Directory',
    // Nothing ends a Kerberos ticket before its time.
    actions: ['require-reset'],

    async find(name, signal) {
      const { dnsName } = await domainOf(signal);
      const shortName = name.endsWith(`@${dnsName}`) ? name.slice(0, -dnsName.length - 1) : name;
      const filter = escapeFilter`(|(userPrincipalName=${name})(mail=${name})(proxyAddresses=smtp:${name})(sAMAccountName=${shortName}))`;
      const found = await accountsWith(`(&${IS_USER}${filter})`, signal);
      const signingIn = found.filter(({ signInName }) => normalise(signInName) === name);
      // Active Directory overlooks accents, and so may give somebody else.
      return signingIn.length > 0 ? signingIn : found.filter(({ aliases }) => aliases.includes(name));
    },

    async findById(id, signal) {
      const entry = await entryOf(id, signal);
      return entry && accountOf(entry, await domainOf(signal), clock.now());
    },

    // Active Directory need not hold mail addresses, and a forest may have other domains.
    knowsAllAt: async () => false,

    detailsOf: ({ id }, signal) =>
      isInAdminGroup(id, signal).then(
        (admin) => ({ admin }),
        (error) => ({ isPartial: asDirectoryError(error).kind !== 'refused' }),
      ),

    async act(action, id) {
      if (action !== 'require-reset')
        throw new DirectoryError('refused', 'Active Directory has no sessions to end');
      const user = await entryOf(id);
      if (!user) throw new DirectoryError('refused', 'the directory no longer has the account');
      await ldap.replace(user.dn, 'pwdLastSet', '0');
    },

    async shows(action, id, _sentAt, signal) {
      const user = action === 'require-reset' ? await entryOf(id, signal) : undefined;
      return user !== undefined && textsOf(user, 'pwdLastSet')[0] === '0';
    },

    anyAccount: async (signal) => (await accountsWith(ORDINARY_USERS, signal))[0],

    async checkPermissions(_account, signal) {
      const writable = 'allowedAttributesEffective';
      const [flags, dates, reset] = await Promise.all([
        tryOnUsers(
          { attributes: ['userAccountControl'] },
          (entry) => textsOf(entry, 'userAccountControl').length > 0,
          signal,
        ),
        tryOnUsers(USER_ATTRIBUTES, (entry) => realPasswordChange(entry) !== null, signal),
        tryOnUsers(
          { attributes: [writable] },
          (entry) => textsOf(entry, writable).includes('pwdLastSet'),
          signal,
        ),
      ]);
      return [
        { purpose: 'disabled-accounts', permission: 'Read userAccountControl', ...flags },
        { purpose: 'password-dates', permission: 'Read replPropertyMetaData', ...dates },
        { purpose: 'require-reset', permission: 'Write pwdLastSet', ...reset },
      ];
    },
  };
}
