// Headers and values are compared in lower case, with only their letters and digits.

const HEADERS = {
  email: `email emailaddress mail mailaddress primaryemail primaryemailaddress workemail useremail
    businessemail primarysmtpaddress userprincipalname upn`,
  /** Yes means that the person is still here. */
  status: `status accountstatus userstatus employeestatus employmentstatus accountenabled enabled isenabled
    active isactive`,
  /** Yes means that the person has left. */
  left: 'left hasleft leaver disabled isdisabled accountdisabled suspended issuspended terminated',
  privileged: 'privileged isprivileged privilegedaccount admin isadmin administrator',
  passwordChanged: `passwordchanged passwordchangedat passwordchangedon passwordchangeddate passwordchangedate
    passwordlastchanged lastpasswordchange lastpasswordchangedate lastpasswordchangedatetime
    lastpasswordchangetimestamp passwordlastset pwdlastset`,
};

export type Role = keyof typeof HEADERS;

const YES = 'yes y true t 1 x';
const NO = 'no n false f 0';
const HERE = `active enabled current employed onleave leave staged provisioned pending invited recovery
  locked lockedout passwordexpired`;
const GONE =
  'left leaver former disabled suspended inactive terminated deactivated deprovisioned deleted archived';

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

export function meaningOf(role: keyof typeof MEANINGS, cell: string): boolean | undefined {
  return MEANINGS[role].get(bare(cell.replace(/^([01])[.,]0+$/, '$1')));
}

export function isBlank(cell: string): boolean {
  return /^(|[-–—]|#?n\/?a|null|none|never|unknown)$/i.test(cell);
}
