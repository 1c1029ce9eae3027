import { type UnclearValue, unclear } from './mistake.ts';

// Headers and values are compared in lower case, with only their letters and digits.

const HEADERS = {
  email: `email emailaddress mail mailaddress primaryemail primaryemailaddress workemail useremail
    businessemail primarysmtpaddress userprincipalname upn profileemail`,
  /** Often an address, but it need not be one. */
  login: 'login userlogin profilelogin username oktausername',
  /** Not `otherMails` or `secondEmail`: a recovery address may be somebody else's. */
  aliases: 'proxyaddresses emailaddresses aliases alias emailaliases emailalias',
  /** Yes means that the person is still here. */
  status: `status accountstatus userstatus employeestatus employmentstatus accountenabled enabled isenabled
    active isactive oktauserstatus`,
  /** Yes means that the person has left. */
  left: 'left hasleft leaver disabled isdisabled accountdisabled suspended issuspended terminated blockcredential',
  /** Active Directory's bit field. */
  accountFlags: 'useraccountcontrol',
  /** Any date means that the person has left. */
  deleted: 'softdeletiontimestamp deleteddatetime',
  privileged: 'privileged isprivileged privilegedaccount admin isadmin administrator',
  passwordChanged: `passwordchanged passwordchangedat passwordchangedon passwordchangeddate passwordchangedate
    passwordlastchanged lastpasswordchange lastpasswordchangedate lastpasswordchangedatetime
    lastpasswordchangetimestamp passwordlastset pwdlastset`,
};

export type Role = keyof typeof HEADERS;

/** What `leakbell check` says that a column is read as. */
export const ROLE_NAMES: Record<Role, string> = {
  email: 'address',
  login: 'address, where it holds one',
  aliases: 'other addresses',
  status: 'status',
  left: 'status, where yes means left',
  accountFlags: 'status, where disabled means left',
  deleted: 'status, where a date means left',
  privileged: 'privileged',
  passwordChanged: 'password changed',
};

// A spreadsheet saves an export's True and False in its own language.
const YES = 'yes y true t 1 x wahr vrai verdadero verdadeiro vero waar';
const NO = 'no n false f 0 falsch faux falso onwaar';
const HERE = `active enabled current employed onleave leave staged provisioned pending invited recovery
  locked lockedout passwordexpired passwordreset pendinguseraction allowed`;
const GONE =
  'left leaver former disabled suspended inactive terminated deactivated deprovisioned deleted archived blocked';

function lookup<Value>(...groups: [Value, string][]): ReadonlyMap<string, Value> {
  return new Map(
    groups.flatMap(([value, words]) => words.split(/\s+/).map((word) => [word, value] as const)),
  );
}

const ROLES = lookup(...(Object.entries(HEADERS) as [Role, string][]));

/** For `status` and `left`, whether a word says that the person has left. */
const MEANINGS = {
  status: lookup([true, `${GONE} ${NO}`], [false, `${HERE} ${YES}`]),
  left: lookup([true, `${GONE} ${YES}`], [false, `${HERE} ${NO}`]),
  privileged: lookup([true, `${YES} privileged admin`], [false, `${NO} standard user`]),
};

function bare(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
}

/** Notes in brackets, as in `Email Address [Required]`, do not count. */
export function roleOf(header: string): Role | undefined {
  return ROLES.get(bare(header.replace(/[([].*/s, '')));
}

const EXPECTED = {
  status: 'is not a known status: use active, left, disabled or suspended',
  left: 'does not say whether the person has left: use yes or no',
  privileged: 'does not say whether the account is privileged: use yes or no',
};

export function meaningOf(role: keyof typeof MEANINGS, text: string): boolean | UnclearValue {
  return MEANINGS[role].get(bare(text.replace(/^([01])[.,]0+$/, '$1'))) ?? unclear(text, EXPECTED[role]);
}

const DISABLED_FLAG = 0x2;
/** Every account has one of these, so a number without any is something else, or was cut short. */
const ACCOUNT_TYPE_FLAGS = 0x100 | 0x200 | 0x800 | 0x1000 | 0x2000;

export function isDisabled(text: string): boolean | UnclearValue {
  const flags = Number(text);
  return Number.isInteger(flags) && flags > 0 && flags & ACCOUNT_TYPE_FLAGS
    ? (flags & DISABLED_FLAG) !== 0
    : unclear(text, 'is not a set of account flags, such as 512 or 514');
}

export function isBlank(cell: string): boolean {
  return /^(|[-–—]|#?n\/?a|null|none|never|unknown)$/i.test(cell);
}
