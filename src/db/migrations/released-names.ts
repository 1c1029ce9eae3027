import { domainToUnicode } from 'node:url';
import { getDomain, parse } from 'tldts';

// How the releases up to schema 10 read a username. Stored ids were made of these readings, so this file never changes.

/** The characters of a host, for a pattern with the `u` flag. */
const HOST = String.raw`[\p{L}\p{N}\p{M}._-]{1,253}`;

const UNREGISTERED =
  /\.(?:corp|example|home|internal|intra|intranet|invalid|lan|local|localdomain|private|test)$/;
/** At a character that is no letter, or where capitals begin. */
const SEAM = /^.\P{L}|^\p{Ll}\p{Lu}/u;
const SHORTEST_GLUED = 4;
const PLAIN_NAME = /^[\w.+-]+$/;
const ADDRESS = new RegExp(
  String.raw`(?<=^|[\s:|;,<>"(=?])("[\w .]+"|[^\s:|;,<>"(=?@]+)@(?=(${HOST}))`,
  'gu',
);
const UNKNOWN_ADDRESS = new RegExp(String.raw`^[^@]+@(?=[\w-]+\.)${HOST}|^[^@]+@\S+`, 'u');
const URL_WITH_LOGIN = /^[a-z][a-z\d+.-]*:\/\/([^\s/:@]+):\S*@[\w.-]+(?::\d{1,5})?(?:\/\S*)?$/i;
const PLACE =
  /^(?:android:\/\/[^\s:|;,]*|([a-z][a-z\d+.-]*:\/\/)?([\w.-]+)(?::\d{1,5}(?=[/:]))?(?:\/[^\s:|;,?#]*)?)/i;
const DIRECTORY_NAME = /^(?:cn|uid)=[^,=:|;]+(?:, ?(?:cn|ou|o)=[^,=:|;]+)*(?:, ?dc=[\w-]+)+/i;
// Not the comma of `Doe, Jane`, or the padding of Base64.
const SEPARATOR = /[:|;\p{Cc}]|,(?! )|=(?!=*$)/u;
const RELEASED_TAIL = /^([^\s:@]+@[^\s:|;@]+\.[^\s:|;@.]+)\s?[:|;].*/s;
const PASSWORD_SIGN =
  /\p{L}.*\d|\d.*\p{L}{3}|\d{6}|[\p{L}\d].*[!#$%^*+=?~@_].|[!#$%^*+=?~@_].*\p{L}{3}|^["'`]/u;

/** What the releases with schema 1 and schema 10 took for the account, in that order. */
export function releasedNames(written: string, secrets: string[], asked?: string): string[] {
  return [written.replace(RELEASED_TAIL, '$1'), accountIn(secrets.reduce(withoutSecret, written), asked)];
}

/** The account alone, by form. It is never empty, so that the row still alerts. */
export function accountIn(written: string, asked?: string): string {
  const isUsual = PLAIN_NAME.test(
    written.endsWith(`@${asked}`) ? written.slice(0, written.lastIndexOf('@')) : written,
  );
  if (isUsual) return written;
  const user = URL_WITH_LOGIN.exec(written)?.[1];
  if (user !== undefined && !isHost(user)) return user;
  return addressIn(written, asked) ?? (nameIn(written) || '[removed]');
}

/** Only where it stands apart: a password is often part of its owner's name. */
function withoutSecret(written: string, secret: string): string {
  const [before, after] = [written.slice(0, -secret.length), written.slice(secret.length)];
  // The name is kept where it is its own password, and so is an address.
  if (written.endsWith(secret) && /[\s:|;,]$/.test(before) && !/@.+\./.test(secret))
    return before.slice(0, -1).trim() || written;
  const isFirst = written.startsWith(secret) && /^[\s:|;,]\S*@/.test(after) && !/@.+\./.test(secret);
  return isFirst ? after.slice(1) : written;
}

/** The first address at the domain that was asked about, or else the first at any host. */
function addressIn(written: string, asked: string | undefined): string | undefined {
  const line = written.replace(/^android:\/\/[^\s:|;,]*/i, '').replace(/^[a-z]+:\/\/(?=[^\s/:]+@)/i, '');
  const candidates = [...line.matchAll(ADDRESS)];
  const hostReaders = [
    (host: string) => askedHost(host, asked),
    (host: string) => (isHost(host) ? host : undefined),
    // Further on in a line, something like `p@ss.word1` is the password.
    (host: string, index: number) => (isAccountPlace(line.slice(0, index)) ? likelyHost(host) : undefined),
  ];
  for (const hostOf of hostReaders) {
    for (const { 1: mailbox, 2: run = '', index } of candidates) {
      const host = hostOf(run, index);
      if (host === undefined) continue;
      // A name with spaces, as in `jane doe@example.com`.
      const lead = line.slice(0, index);
      return `${/^(?:[\p{L}\p{M}\\.'-]+ )+$/u.test(lead) && !placeOf(lead) ? lead : ''}${mailbox}@${host}`;
    }
  }
  return undefined;
}

function isAccountPlace(before: string): boolean {
  return before.length - placeOf(before).length <= 1;
}

/** The URL or host that a line begins with, or nothing. */
function placeOf(line: string): string {
  const [place = '', scheme, host] = PLACE.exec(line) ?? [];
  return scheme || host === undefined || isHost(host) ? place : '';
}

function nameIn(written: string): string {
  const directoryName = DIRECTORY_NAME.exec(written)?.[0];
  if (directoryName !== undefined) return directoryName;
  const place = placeOf(written);
  const rest = written.slice(place.length);
  // What follows a place is the account only if a password follows that.
  const afterPlace = /^[\s:|;,]+([^\s:|;,]+)[\s:|;,]+\S/.exec(rest)?.[1];
  if (afterPlace !== undefined && (place !== '' || /^[:|;]/.test(rest))) return accountIn(afterPlace);
  if (/\/\//.test(place)) return place;

  const [field = ''] = written.split(SEPARATOR, 1);
  const [first = '', ...words] = (UNKNOWN_ADDRESS.exec(field)?.[0] ?? field).split(/(?=\s)/);
  const end = words.findIndex((word) => looksLikePassword(word.trim()));
  return [first, ...(end < 0 ? words : words.slice(0, end))]
    .join('')
    .replace(end < 0 ? /\s+$/ : /[\s,/>-]+$/, '');
}

function looksLikePassword(word: string): boolean {
  return word.length > 4 && PASSWORD_SIGN.test(word.slice(0, 64));
}

/** Whether it ends in a public suffix, or in one that networks use inside. */
function isHost(name: string): boolean {
  const host = name.toLowerCase();
  if (!/^[^.]+\..*[^.]$/.test(host)) return false;
  return UNREGISTERED.test(host) || parse(host, { extractHostname: false }).isIcann === true;
}

/** The start of `written` that is a host of the registrable domain of `asked`. */
function askedHost(written: string, asked: string | undefined): string | undefined {
  const domain = asked && getDomain(asked);
  if (!domain) return undefined;
  const lowered = written.replace(/[^İ]+/g, (part) => part.toLowerCase());
  for (const spelling of [domain, domainToUnicode(domain) || domain]) {
    const start = `.${lowered}`.indexOf(`.${spelling}`);
    if (start < 0) continue;
    const end = start + spelling.length;
    const restOfLabel = /^[\p{L}\p{N}]*/u.exec(written.slice(end))?.[0] ?? '';
    // `example.com.au` and `example.community` are somebody else's.
    const isAnother = end < written.length && isHost(written) && isHost(written.slice(0, end) + restOfLabel);
    if (!isAnother) return written.slice(0, end);
  }
  return undefined;
}

/** The start of `written` that is most likely a host, going by its suffix alone. */
function likelyHost(written: string): string | undefined {
  if (isHost(written)) return written;
  const hosts = Array.from(written, (_, end) => written.slice(0, end))
    .filter(isHost)
    .reverse();
  return (
    hosts.find((host) => SEAM.test(written.slice(host.length - 1))) ??
    hosts.find((host) => {
      // Most words begin with some country's code, so plain letters after one may be a network's own name.
      const rest = written.slice(host.length);
      return rest.length >= SHORTEST_GLUED && (/\P{L}/u.test(rest) || /\.(?:com|net|org)$/i.test(host));
    })
  );
}
