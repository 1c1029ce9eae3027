import { unescape as percentDecode } from 'node:querystring';
import type Sqlite from 'better-sqlite3';

// Reduces the stored text of posts, articles, breaches and machines to plain words, numbers and watched names, and
// drops each URL's path that is not plain. Findings and messages keep their ids. The config is not known here, so
// every address is taken for ours, and the watched names are those that a finding records.

const FINDINGS_PER_READ = 1000;
const REMOVED = '[removed]';

const NAME = String.raw`[\p{L}\p{N}\p{M}._$-]+`;
const NAMES = `${NAME}(?:, ?${NAME})*`;
const IN_PATH = String.raw`(?:(?!\.\w{2,4} )[^\\/:*?"<>|@=;\p{Cc}])`;
const PRODUCT = String.raw`(?:\p{Lu}[\p{L}-]*|\d{1,4})`;
const IP = String.raw`[\d.]+|[\da-fA-F]{0,4}(?::[\da-fA-F.]{0,15}){2,7}`;
const leading = (form: string) => new RegExp(`^(?:${form})(?= |$)`, 'u');

/** The details that hold vendor text, each with the form in which its start is kept as it is. */
const FIELDS = Object.entries({
  description: null,
  victim: null,
  excerpt: null,
  country: null,
  dataFields: /^[\p{L}_ ()-]+(?:[,;|][\p{L}_ ()-]+)*$/u,
  category: leading(NAMES),
  network: leading(NAMES),
  actors: leading(NAMES),
  publisher: leading(NAMES),
  hostname: leading(NAME),
  ip: leading(`(?:${IP})(?:, ?(?:${IP}))*`),
  antivirus: leading(`${PRODUCT}(?:(?: |[,;|] ?)${PRODUCT})*`),
  malwarePath: leading(
    String.raw`"?(?:[a-zA-Z]:|%\w+%|~)?[\\/](?:${IN_PATH}*\\|(?:(?! [^A-Z(])${IN_PATH})*/)*(?:${IN_PATH}*\.\w{2,4}|(?:(?! )${IN_PATH})*)"?|[\w-]+\.(?:exe|dll|scr|bat|msi)`,
  ),
});

const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\p{scx=Thai}`;
const TOKEN = new RegExp(`( ?)([${UNSPACED}]+|[^ ${UNSPACED}]+)`, 'gu');
const PUNCTUATION =
  /^(?:\*\*|[([{<"'«„“‘¿¡（]{1,2})|(?:\*\*)?[™®]?[.,]?[)\]}>"'»”’）]{0,2}(?:\.{2,3}|[.,:;!?…，：،؛؟।۔])?$/gu;
const LOWER = String.raw`[\p{Ll}\p{Lo}\p{Lm}\p{M}]+`;
const WORD = String.raw`(?:\p{Lu}?${LOWER}|\p{Lu}[\p{Lu}\p{M}]*s?|(?:\p{Ll}|\p{Lu}${LOWER})(?:\p{Lu}${LOWER}|\p{Lu}{1,3}))`;
const ALLOWED = new RegExp(
  `^(?:${[
    String.raw`[^\p{L}\p{N}]{0,3}|[${UNSPACED}]+`,
    String.raw`${WORD}(?:[\p{Pd}'’]${WORD}){0,3}`,
    String.raw`\p{L}{1,2}(?:\.\p{L}{1,3}){1,3}|\p{Lu}{1,4}(?:[&/]\p{Lu}{1,4}){1,2}|and/or|[A-Z\d]{2,5}|SHA-?\d{1,3}`,
    String.raw`[~+#]?\p{Sc}?\d{1,12}(?:[.,:/-]\d{1,4}){0,5}(?:[kmgtKMGT][bB]?|[bB]n?|st|nd|rd|th|s|%)?\+?`,
    String.raw`(?:https?://)?(?:[a-z-]+\.)+(?:com|net|org|example|[a-z]{2})/?`,
  ].join('|')})$`,
  'u',
);
const SECRET_NAME = String.raw`pass(?:wor[dt]|wd|phrase|code)|pwd|kennwort|wachtwoord|mot de passe|contraseña|пароль|(?<!\p{L})(?:pass|psw|pw|pin|senha|creds|bearer|(?:api|access|secret|private).?key)`;
const EVERYDAY_NAME = String.raw`${SECRET_NAME}|passwords|(?<!\p{L})(?:hash|secret|token|key|authorization|credentials?|login|user(?:name)?)`;
const ANNOUNCEMENT = new RegExp(
  [
    String.raw`(?:${EVERYDAY_NAME})(?:[ _-]\w{1,20}|\d{1,2})?["']? ?(?:[:=>：]|-+(?= ))`,
    `(?:${SECRET_NAME})(?![a-z]|[ -](?:hash|manager|polic|protected|reset|reuse|spraying))`,
    '密码|密碼|パスワード|비밀번호',
  ].join('|'),
  'iu',
);
const ADDRESS = /^<?[\p{L}\p{N}_.+*'-]{1,64}@([\p{L}\p{N}.-]+)/u;
const LOGIN = /[^@]@|[\p{L}\p{N}][:|;](?!\/\/|\\).*(?:\p{L}.*\d|\d.*\p{L}{3})/u;
/** The last word of `jdoe / sunshine`. A title's parts have capitals or are hosts, and a list goes on with another sign. */
const PAIRED_WORD =
  /(?<=(?<!\S)(?:\p{Ll}[\p{L}.-]*(?<!\.(?:com|net|org|example|[a-z]{2}))|Admin(?:istrator)?|\[removed\]) ([/|:]) )(?:\p{Ll}+|\d{5,})(?=[.,;!)"]*(?!\S))(?! \1)/gu;

const PATH_WORD = String.raw`\p{Ll}*(?:\p{Lu}\p{Ll}+){0,3}`;
const LOGIN_PATH = new RegExp(
  String.raw`^(?:[/._+-](?:${PATH_WORD}|[A-Z]+|(?:v|oauth|saml)\d(?:\.\d)?)|/\d\d?(?![^/]))*$`,
  'u',
);
const LINK_PART = new RegExp(
  String.raw`^(?=[\p{L}\p{N}\p{M}]*$)(?:${PATH_WORD}|\P{Lu}+|\P{Ll}+|.{16,})$`,
  'u',
);

function cleanUrl(url: string, isLink: boolean): string {
  const [, place = url, path = ''] = /^((?:[^/]*:\/\/)?[^/]*)(.*)$/s.exec(url) ?? [];
  const isAllowed = isLink
    ? percentDecode(path)
        .split(/[/._+-]/)
        .every((part) => LINK_PART.test(part))
    : LOGIN_PATH.test(path);
  return isAllowed ? url : place;
}

/** @param names the watched domains and keywords, in lower case */
function cleanText(stored: string, names: string[], form: RegExp | null = null): string {
  const inForm = form?.exec(stored)?.[0].length ?? 0;
  if (inForm === stored.length) return stored;
  const line = stored
    .replace(/\s+/g, ' ')
    .replace(/[\p{Cc}\p{Cf}]/gu, '')
    .replace(/ ?[[({](?:\.|dot)[\])}] ?/gi, '.')
    .replace(/ ?[[({](?:@|at)[\])}] ?|%40|＠/gi, '@')
    .replaceAll('[:]', ':');
  const announced = ANNOUNCEMENT.exec(line);
  let end = announced ? announced.index + announced[0].length : Infinity;
  let kept = '';
  for (const { 0: spaced, 1: space, 2: token = '', index } of line.matchAll(TOKEN)) {
    if (index >= end) {
      kept += ` ${REMOVED}`;
      break;
    }
    const tokenEnd = index + spaced.length;
    let part = tokenEnd <= inForm ? token : allowedPart(token, names);
    if (part !== token && tokenEnd >= end)
      part = /^[\p{L}_]+[:=]$/u.exec(line.slice(tokenEnd - token.length, end))?.[0] ?? '';
    kept += space + (part === token ? token : `${part} ${REMOVED}`.trimStart());
    if (tokenEnd > inForm && LOGIN.test(token)) end = tokenEnd;
  }
  kept = kept.replace(PAIRED_WORD, REMOVED);
  return kept === line ? stored : kept.replace(/\[removed\](?: ?\[removed\])+/g, REMOVED);
}

function allowedPart(token: string, names: string[]): string {
  const core = token.replace(PUNCTUATION, '');
  const host = core.toLowerCase().replace(/^https?:\/\/|\/$/g, '');
  const isWatched = (name: string) =>
    name.split(' ').includes(host) || (/^[\w.-]+$/.test(host) && host.endsWith(`.${name}`));
  if (ALLOWED.test(core) || names.some(isWatched)) return token;

  const [address = '', run = ''] = ADDRESS.exec(token) ?? [];
  const domain = names.find((name) => name.includes('.') && `.${run.toLowerCase()}`.includes(`.${name}`));
  if (domain === undefined) return '';
  const length = address.length - run.length + run.toLowerCase().indexOf(domain) + domain.length;
  return /^[>.,;]*$/.test(token.slice(length)) ? token : token.slice(0, length);
}

/** A finding, in its table and in a notice. */
interface Stored {
  kind: string;
  domain: string;
  subject: string;
  details: Record<string, unknown>;
}

/** Each text that was changed, with what is left of it. */
type Changes = Map<string, string>;

function cleanFinding(finding: Stored, changes: Changes): Stored {
  const { kind, domain, subject } = finding;
  const details = { ...finding.details };
  const names = [domain, details.term, details.supplier].flatMap((name) =>
    typeof name === 'string' ? name.toLowerCase() : [],
  );
  const isText = kind === 'post' || kind === 'news';
  const change = (text: string, kept: string) => {
    if (kept !== text) changes.set(text, kept);
    return kept;
  };
  for (const [field, form] of FIELDS) {
    const value = details[field];
    if (typeof value === 'string') details[field] = change(value, cleanText(value, names, form));
  }
  if (typeof details.url === 'string') details.url = change(details.url, cleanUrl(details.url, isText));
  return { ...finding, subject: isText ? change(subject, cleanText(subject, names)) : subject, details };
}

function cleanFindings(connection: Sqlite.Database, changes: Changes): void {
  const select = connection.prepare<[number], Omit<Stored, 'details'> & { seq: number; details: string }>(`
    SELECT seq, kind, domain, subject, details FROM findings
    WHERE seq > ? AND kind <> 'lookalike' ORDER BY seq LIMIT ${FINDINGS_PER_READ}
  `);
  const setDetails = connection.prepare('UPDATE findings SET details = ? WHERE seq = ?');
  const setTitle = connection.prepare('UPDATE findings SET subject = ?, account = ? WHERE seq = ?');
  for (let rows = select.all(0); rows.length > 0; rows = select.all(rows.at(-1)?.seq ?? 0)) {
    for (const row of rows) {
      const { subject, details } = cleanFinding({ ...row, details: JSON.parse(row.details) }, changes);
      if (JSON.stringify(details) !== row.details) setDetails.run(JSON.stringify(details), row.seq);
      if (subject !== row.subject) setTitle.run(subject, subject.normalize('NFC').toLowerCase(), row.seq);
    }
  }
}

/** Replaces quotes of the changed texts, as they were stored or as a message defanged them. */
function quoteRemover(changes: Changes): (text: string) => string {
  // The longest first, since one password may begin with another.
  const longestFirst = [...changes].sort(([a], [b]) => b.length - a.length);
  return (text) => {
    const refanged = text.replaceAll('[.]', '.').replaceAll('[:]//', '://');
    const quoted = longestFirst.filter(([whole]) => text.includes(whole) || refanged.includes(whole));
    const replace = (all: string) =>
      quoted.reduce((rest, [whole, kept]) => rest.replaceAll(whole, () => kept), all);
    return quoted.every(([whole]) => text.includes(whole)) ? replace(text) : replace(refanged);
  };
}

export const plainText = {
  wipes(connection: Sqlite.Database): void {
    const rewrite = (table: string, column: string, change: (text: string) => string) => {
      // The copy of a database with schema 1 has no events.
      if (!connection.prepare('SELECT 1 FROM sqlite_schema WHERE name = ?').get(table)) return;
      connection.function('changed', change);
      connection.exec(`UPDATE ${table} SET ${column} = changed(${column}) WHERE ${column} IS NOT NULL`);
    };
    const rewriteJson = (change: (name: string, value: Partial<Stored> | string | null) => unknown) => {
      const changed = (json: string) => JSON.stringify(JSON.parse(json, change));
      rewrite('messages', 'notice', changed);
      rewrite('state', 'value', changed);
    };

    const changes: Changes = new Map();
    cleanFindings(connection, changes);
    rewriteJson((_, value) => (isFinding(value) ? cleanFinding(value, changes) : value));

    // A case's title holds a post's or a machine's, people quote an alert in a note, and a server in an error.
    const withoutQuotes = quoteRemover(changes);
    rewriteJson((name, value) =>
      typeof value === 'string' && ['title', 'note', 'detail'].includes(name) ? withoutQuotes(value) : value,
    );
    rewrite('triage', 'note', withoutQuotes);
    rewrite('events', 'note', withoutQuotes);
    rewrite('messages', 'last_error', withoutQuotes);
  },
};

function isFinding(value: Partial<Stored> | string | null): value is Stored {
  return typeof value === 'object' && Boolean(value?.kind && value.subject && value.details);
}
