import { domainToUnicode } from 'node:url';
import { asciiHost, isWithin } from '../base/text/hosts.ts';
import { refang } from '../base/text/inert-text.ts';
import { normalise, personOf } from '../base/text/match.ts';
import { namedIn } from '../targets/guess.ts';
import type { CompanyAccount } from './company-accounts.ts';
import type { Finding } from './finding.ts';
import { traitsOf } from './kinds/kinds.ts';

export const ERASED = '[erased]';

/**
 * Whose findings are removed: those of one domain, or those with a subject whose `personOf` is one of `accounts`.
 * With `organisation` and no accounts, those of its cases.
 */
export type Owner = { domain: string } | { accounts: string[]; organisation?: string };

/** Recognises one person or one domain in stored data. */
export interface Eraser {
  owner: Owner;
  /** The domain, if it is no longer watched, so that even its name can go. */
  forgets: string | null;
  /** Puts `ERASED` in place of each mention. */
  redact(text: string): string;
  /** Whether a mention counts only in what people wrote, and not in a record's hosts, paths and names. */
  isProseOnly: boolean;
  /** Whether a finding comes from a machine that the person signed in from. */
  sharesMachine(finding: Finding): boolean;
  namesMachine(text: string): boolean;
}

const LETTER = String.raw`\p{L}\p{N}\p{M}`;
// `a.user@example.com` is not mentioned by `anna.user@example.com` or `a.user@example.com.br`.
const STARTS_NAME = `(?<![${LETTER}][.@+-]?)`;
const ENDS_NAME = String.raw`(?!(?:[.@-]|\[\.\])?[${LETTER}])`;
// Takes along a mailbox or a host's first labels. It begins only where a name does, which keeps it linear.
const NAME_PART = `[${LETTER}_.+@-]`;
const UP_TO_DOMAIN = `(?<!${NAME_PART})(?:${NAME_PART}*(?:[.@_+]|(?<![${LETTER}])-)|(?<=%)(?:40|2f))?`;
const ENDS_DOMAIN = String.raw`(?!(?:[.-]|\[\.\])?[${LETTER}])`;
/** `a.user` or `user7`, but not `login` or `2027`. */
const NOT_A_WORD = /^(?=.*\p{L}).*[._\d]/u;

export function accountsOf(subject: string): string[] {
  const plain = personOf(refang(subject));
  return [...new Set([personOf(subject), plain, plain.includes('@') ? plain : asciiHost(plain)])];
}

/** An address or `CORP\name`. Any other username may also be a word, a host or a file. */
export function isOnePerson(subject: string): boolean {
  return /.[@\\]./.test(subject);
}

/** The same for all findings of one infection, whatever their cases and organisations. */
function infectionKey(finding: Finding): string {
  return traitsOf(finding.kind).caseKey(finding).map(normalise).join('\0');
}

/** @param findings those of `accounts` */
export function subjectEraser(accounts: string[], findings: Finding[]): Eraser {
  const mention = wholeNames(accounts.filter((account) => isOnePerson(account) || NOT_A_WORD.test(account)));
  // A URL's path may end in the mailbox. A plain word may be any site's `/admin`.
  const mailboxes = accounts.flatMap((account) => /^[^@]*[._\d][^@]*(?=@)/.exec(account) ?? []);
  const cutMention = new RegExp(`(?<=[^/]/)(?:${spellings(mailboxes)})$`, 'iu');
  const infections = findings.filter((finding) => finding.kind === 'stealer');
  const keys = new Set(infections.map(infectionKey));
  const names = infections.flatMap(({ details }) => [details.hostname, details.osUser, details.ip]);
  const machine = wholeNames([...new Set(names)].flatMap((name) => name?.trim() || []));
  return {
    owner: { accounts },
    forgets: null,
    redact: (text) => text.replace(mention, ERASED).replace(cutMention, ERASED),
    isProseOnly: !accounts.some(isOnePerson),
    sharesMachine: (finding) => finding.kind === 'stealer' && keys.has(infectionKey(finding)),
    namesMachine: (text) => text.search(machine) >= 0,
  };
}

/** A mention is the domain, a host in it or an address at it, unless a watched subdomain covers that. */
export function domainEraser(domain: string, watched: string[]): Eraser {
  const names = spellings([domain, domainToUnicode(domain)]);
  const mention = new RegExp(`${UP_TO_DOMAIN}(?:${names})${ENDS_DOMAIN}`, 'giu');
  const kept = watched.filter((name) => name !== domain && isWithin(name, domain));
  const isKept = (found: string) => kept.some((name) => isWithin(asciiHost(found.replace(/.*@/, '')), name));
  return {
    owner: { domain },
    forgets: watched.includes(domain) ? null : domain,
    redact: (text) => text.replace(mention, (found) => (isKept(found) ? found : ERASED)),
    isProseOnly: false,
    sharesMachine: () => false,
    namesMachine: () => false,
  };
}

function wholeNames(names: string[]): RegExp {
  return new RegExp(`(?:${STARTS_NAME}|(?<=%[\\da-f]{2}))(?:${spellings(names)})${ENDS_NAME}`, 'giu');
}

/** A pattern for any of the names: also decomposed, defanged, with a `+tag`, or with the `@` of a URL. */
function spellings(names: string[]): string {
  const patterns = names
    .flatMap((name) => [name, name.normalize('NFD'), name.toUpperCase()])
    .map((name) =>
      name
        .replace(/[\\^$*+?()[\]{}|]/g, '\\$&')
        .replaceAll('.', String.raw`(?:\.|\[\.\])`)
        .replaceAll('@', String.raw`(?:\+[\w.-]{0,64})?(?:@|%40)`),
    );
  return [...new Set(patterns)].join('|') || '(?!)';
}

/** Whether a username is one of these accounts, or is a guess that names one. */
export function isOneOf(accounts: string[], username: string): boolean {
  return accounts.includes(personOf(username)) || accounts.includes(namedIn(username));
}

/** Whether a username is the erased person's, or is at the erased domain. */
export function isErasedAccount({ owner, isProseOnly, redact }: Eraser, username: string): boolean {
  return (
    (!isProseOnly && redact(username) !== username) ||
    ('accounts' in owner && isOneOf(owner.accounts, username))
  );
}

export function owns({ owner }: Eraser, finding: Finding & { organisation?: string }): boolean {
  if ('domain' in owner) return finding.domain === owner.domain;
  return owner.organisation
    ? finding.organisation === owner.organisation
    : isOneOf(owner.accounts, finding.subject);
}

const MACHINE_DETAILS = ['hostname', 'osUser', 'ip', 'malwarePath'];

/** Somebody else's finding, without what it says about the erased. The same object if that is nothing. */
export function eraseFromFinding<One extends Finding>(eraser: Eraser, finding: One): One {
  let hasChanged = false;
  const redact = (text: string, isProse = false) => {
    const redacted = isProse || !eraser.isProseOnly ? eraser.redact(text) : text;
    hasChanged ||= redacted !== text;
    return redacted;
  };
  const dropped = eraser.sharesMachine(finding) ? MACHINE_DETAILS : [];
  const details: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(finding.details)) {
    if (dropped.includes(name)) hasChanged = true;
    else if (name === 'companyAccounts') {
      details[name] = otherAccounts(eraser, value);
      hasChanged ||= JSON.stringify(details[name]) !== JSON.stringify(value);
    } else if (Array.isArray(value)) details[name] = value.map((item) => redact(item));
    else details[name] = typeof value === 'string' ? redact(value, name === 'excerpt') : value;
  }
  const [subject, reasons] = [
    redact(finding.subject, traitsOf(finding.kind).subjectIs === 'prose'),
    finding.reasons.map((reason) => redact(reason)),
  ];
  return hasChanged ? { ...finding, subject, reasons, details } : finding;
}

/** Without the erased person's, or those at the erased domain. */
export function otherAccounts(
  { owner, redact, isProseOnly }: Eraser,
  accounts: CompanyAccount[],
): CompanyAccount[] {
  const isKept = (text: string) => isProseOnly || redact(text) === text;
  return accounts
    .filter(({ username }) => isKept(username) && !('accounts' in owner && isOneOf(owner.accounts, username)))
    .map((account) => ({ ...account, hosts: account.hosts.filter(isKept) }));
}

/** A forgotten domain leaves every list of domains. */
export function otherDomains({ forgets, redact }: Eraser, domains: string[]): string[] {
  return forgets ? domains.filter((domain) => redact(domain) === domain) : domains;
}
