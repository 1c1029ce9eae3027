import type { Entry } from 'ldapts';
import { normalise } from '../../base/text/match.ts';
import { SECOND } from '../../base/time.ts';
import { type Account, DirectoryError } from '../directory.ts';
import { passwordDates } from './password-dates.ts';

// What the attributes of an Active Directory user mean.

/** Windows documents the first. Samba has only the second, which is the same record as it is stored. */
const [METADATA_XML, METADATA] = ['msDS-ReplAttributeMetaData', 'replPropertyMetaData'];

export const USER_ATTRIBUTES = {
  attributes: [
    'objectGUID',
    'sAMAccountName',
    'userPrincipalName',
    'mail',
    'proxyAddresses',
    'userAccountControl',
    'accountExpires',
    'primaryGroupID',
    'whenCreated',
    'pwdLastSet',
    METADATA_XML,
    METADATA,
  ],
  explicitBufferAttributes: ['objectGUID', METADATA],
};

const [DISABLED, NEVER_EXPIRES, SMARTCARD] = [0x2, 0x10000, 0x40000];
/** Windows counts time from the year 1601. */
const WINDOWS_EPOCH = Date.UTC(1601, 0, 1);
const TICKS_PER_MS = 10_000n;
const UNICODE_PWD_ID = 0x9005a;

/** Domain Admins, Schema Admins, Enterprise Admins, Group Policy Creator Owners and both kinds of Key Admins. */
const ADMIN_GROUPS = [512, 518, 519, 520, 526, 527];
/** Administrators, and the Account, Server, Print and Backup Operators, each of which can take the domain over. */
const BUILT_IN_ADMIN_GROUPS = [544, 548, 549, 550, 551];

export interface WindowsDomain {
  dn: string;
  /** Normalised: `corp` and `corp.example.com`. */
  netbiosName: string;
  dnsName: string;
}

/** ldapts gives one value bare, and keeps the server's spelling of the attribute's name. */
function valuesOf(entry: Entry, attribute: string): (string | Buffer)[] {
  const name = Object.keys(entry).find((key) => key.toLowerCase() === attribute.toLowerCase());
  return [entry[name ?? attribute] ?? []].flat();
}

export function textsOf(entry: Entry, attribute: string): string[] {
  return valuesOf(entry, attribute).map(String);
}

function bytesOf(entry: Entry, attribute: string): Buffer | undefined {
  return valuesOf(entry, attribute).find((value) => Buffer.isBuffer(value));
}

export function accountOf(entry: Entry, { netbiosName, dnsName }: WindowsDomain, now: number): Account {
  const first = (attribute: string) => textsOf(entry, attribute)[0];
  const [id, shortName] = [bytesOf(entry, 'objectGUID')?.toString('hex'), first('sAMAccountName')];
  if (!id || !shortName)
    throw new DirectoryError('refused', "leakbell's own account may not read the names of users");
  // Every account can also sign in with its short name at the domain's own name.
  const impliedName = `${shortName}@${dnsName}`;
  const proxies = textsOf(entry, 'proxyAddresses').filter((address) => /^smtp:/i.test(address));
  const primaryProxy = proxies.find((address) => address.startsWith('SMTP:'));
  const flags = Number(first('userAccountControl') ?? 0);
  const createdAt = timeOfText(first('whenCreated'));
  const changedAt = realPasswordChange(entry);
  return {
    id,
    signInName: first('userPrincipalName') ?? impliedName,
    primaryAddress: primaryProxy?.slice('smtp:'.length) ?? first('mail') ?? null,
    aliases: [
      shortName,
      impliedName,
      ...textsOf(entry, 'mail'),
      ...proxies.map((one) => one.slice('smtp:'.length)),
    ].map(normalise),
    windowsDomains: [netbiosName, dnsName],
    createdAt,
    enabled: !(flags & DISABLED) && now < (timeOfTicks(first('accountExpires')) ?? Infinity),
    isGuest: false,
    resetObjection: resetObjection(flags),
    // Clearing "must change password" sets pwdLastSet to the present, with no new password.
    ...passwordDates(changedAt ?? timeOfTicks(first('pwdLastSet')), createdAt, changedAt === null),
  };
}

function resetObjection(flags: number): string | null {
  if (flags & SMARTCARD)
    return 'it signs in with a smart card, so Active Directory would not ask for a new password';
  return flags & NEVER_EXPIRES
    ? 'its password is set never to expire, so Active Directory would not ask for a new one'
    : null;
}

/** When the password itself was last written, from the record that replication keeps. Null if that cannot be read. */
export function realPasswordChange(entry: Entry): number | null {
  const xml = textsOf(entry, METADATA_XML).find((text) => text.includes('>unicodePwd<'));
  if (xml) return Date.parse(/<ftimeLastOriginatingChange>([^<]+)/.exec(xml)?.[1] ?? '') || null;

  // After a header of 16 bytes, each attribute has 48: its id, its version, the time in seconds, and its origin.
  const bytes = bytesOf(entry, METADATA) ?? Buffer.alloc(0);
  for (let at = 16; at + 48 <= bytes.length; at += 48)
    if (bytes.readUInt32LE(at) === UNICODE_PWD_ID)
      return WINDOWS_EPOCH + Number(bytes.readBigUInt64LE(at + 8)) * SECOND;
  return null;
}

/** @param groups all that the user is in, directly or not. They leave out its primary group. */
export function isAdmin(user: Entry, groups: Entry[]): boolean {
  // A group's relative id is the end of its SID. Those below 1000 mean the same in every domain and language.
  const ids = groups.flatMap((group) => {
    const sid = bytesOf(group, 'objectSid');
    return sid ? sid.readUInt32LE(sid.length - 4) : [];
  });
  return [...ids, ...textsOf(user, 'primaryGroupID').map(Number)].some(
    (id) => ADMIN_GROUPS.includes(id) || BUILT_IN_ADMIN_GROUPS.includes(id),
  );
}

/** Null for 0, which means "none". */
function timeOfTicks(ticks = ''): number | null {
  return /^[1-9]\d*$/.test(ticks) ? WINDOWS_EPOCH + Number(BigInt(ticks) / TICKS_PER_MS) : null;
}

/** From `20270105091403.0Z`. */
function timeOfText(text = ''): number | null {
  return Date.parse(text.replace(/^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d).*/, '$1-$2-$3T$4:$5:$6Z')) || null;
}
