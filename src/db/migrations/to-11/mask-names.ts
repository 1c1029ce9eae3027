import { createHmac, randomBytes } from 'node:crypto';
import type Sqlite from 'better-sqlite3';
import { normalise, personOf } from '../released-keys.ts';
import { isMailbox, isName, splitDomain } from './mask-names-forms.ts';

// The release with schema 10 kept a password that was typed as a username, and the marks around an address.
// Findings and messages keep their ids.

const FINDINGS_PER_READ = 1000;
const ACCOUNT_KINDS = ['stealer', 'combolist', 'breach'];
/** A shorter name stands in too many notes by chance. */
const SHORTEST_QUOTE = 6;
const TEXTS = [
  ['events', 'note'],
  ['triage', 'note'],
  ['messages', 'last_error'],
];

export const nameTables = `
  -- Keys the tags of masked usernames. It never leaves the database.
  CREATE TABLE mask_key (key BLOB NOT NULL) STRICT;
  INSERT INTO mask_key VALUES (randomblob(32));

  -- Null for an id of an earlier release, until it holds the tag of the account that took it over. Empty for any other.
  ALTER TABLE seen ADD COLUMN heir TEXT;
`;

export const maskNames = {
  wipes(connection: Sqlite.Database): void {
    const has = (table: string) =>
      connection.prepare('SELECT 1 FROM sqlite_schema WHERE name = ?').get(table);
    // The copy from before the upgrade has no key.
    const key = has('mask_key')
      ? connection.prepare<[], Buffer>('SELECT key FROM mask_key').pluck().get()
      : undefined;
    const cleaner = createCleaner(key ?? randomBytes(32));
    const rewrite = (table: string, column: string, change: (text: string) => string) => {
      if (!has(table)) return;
      connection.function('changed', change);
      connection.exec(`
        UPDATE ${table} SET ${column} = changed(${column}) WHERE ${column} IS NOT NULL AND ${column} <> changed(${column})
      `);
    };
    cleanFindings(connection, cleaner);
    rewrite('messages', 'notice', cleaner.json);
    rewrite('state', 'value', cleaner.json);
    rewrite('actions', 'username', cleaner.account);
    for (const [table = '', column = ''] of TEXTS) rewrite(table, column, cleaner.text);
  },
};

function cleanFindings(connection: Sqlite.Database, cleaner: ReturnType<typeof createCleaner>): void {
  type Row = { seq: number; subject: string; account: string; details: string };
  const select = connection.prepare<[number], Row>(`
    SELECT seq, subject, account, details FROM findings NOT INDEXED
    WHERE seq > ? AND kind IN ('${ACCOUNT_KINDS.join("', '")}') ORDER BY seq LIMIT ${FINDINGS_PER_READ}
  `);
  const update = connection.prepare(
    'UPDATE findings SET subject = ?, account = ?, details = ? WHERE seq = ?',
  );
  for (let rows = select.all(0); rows.length > 0; rows = select.all(rows.at(-1)?.seq ?? 0)) {
    for (const row of rows) {
      const subject = cleaner.name(row.subject);
      const details = /"osUser"|"username"/.test(row.details) ? cleaner.json(row.details) : row.details;
      if (subject !== row.subject) {
        // The directory was asked about another name.
        const { directory: _, ...rest } = JSON.parse(details);
        update.run(subject, personOf(subject), JSON.stringify(rest), row.seq);
      } else if (details !== row.details) update.run(subject, row.account, details, row.seq);
    }
  }
}

/** Remembers each name that it changes, to find it again in actions and in quotes. */
function createCleaner(key: Buffer) {
  /** By the old name in lower case. */
  const changes = new Map<string, string>();
  /** Only masked names. Each spelling in which one may be quoted, with what replaces it. */
  const quotes = new Map<string, string>();

  function name(stored: string): string {
    const tag = (line: string) =>
      createHmac('sha256', key).update(normalise(line)).digest('hex').slice(0, 12);
    const kept = keptOf(stored, (line) => `[masked ${tag(line)}]`);
    if (kept === stored) return stored;
    changes.set(normalise(stored), normalise(kept));
    if (kept.includes('[masked') && stored.length >= SHORTEST_QUOTE)
      quotes.set(stored, kept).set(normalise(stored), normalise(kept));
    return kept;
  }

  const account = (stored: string) => changes.get(stored) ?? stored;

  function text(written: string): string {
    // Messages write the dots of a host as `[.]`.
    const plain = written.replaceAll('[.]', '.');
    // The longest first, since one password may begin with another.
    const quoted = [...quotes.keys()]
      .filter((one) => plain.includes(one))
      .sort((a, b) => b.length - a.length);
    if (quoted.length === 0) return written;
    const escaped = quoted.map((one) =>
      one.replace(/[\\^$*+?()[\]{}|]/g, '\\$&').replaceAll('.', '(?:\\.|\\[\\.\\])'),
    );
    const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(?:${escaped.join('|')})(?![\\p{L}\\p{N}])`, 'gu');
    return written.replace(pattern, (found) => quotes.get(found.replaceAll('[.]', '.')) ?? found);
  }

  function json(stored: string): string {
    const cleaned = JSON.parse(stored, function (this: { kind?: string }, field, value) {
      if (typeof value !== 'string') return value;
      const isSubject = field === 'subject' && ACCOUNT_KINDS.includes(this.kind ?? '');
      if (isSubject || field === 'username' || field === 'osUser') return name(value);
      if (field === 'account') return account(value);
      return field === 'note' || field === 'detail' ? text(value) : value;
    });
    return JSON.stringify(cleaned);
  }

  return { name, account, text, json };
}

function keptOf(stored: string, mask: (line: string) => string): string {
  if (/^(?:\w[\w.+-]*@(?:[\w-]+\.)+[a-z]+$|\[(?:removed|erased)\]|(?:cn|uid)=)|\[masked/i.test(stored))
    return stored;
  const line = stored
    .replace(/[\p{Cf}\p{Default_Ignorable_Code_Point}]/gu, '')
    .replaceAll('[.]', '.')
    .trim()
    .replace(/^["'`‘“„«<([{]+(?!')([^"`“”«»<>()[\]{}]*[^\s"'`‘’“”«»<>()[\]{}])["'`’”»>)\]}]+$/, '$1');

  const [, front = '', token = '', host] =
    /^(.* (?!.*"))?([^@]+)@((?:[\p{L}\p{N}_-]+\.)+(?:[\p{L}\p{M}]+|xn--[\w-]+))$/u.exec(line) ?? [];
  if (host !== undefined) {
    const { domain, rest } = splitDomain(token.replace(/^['`‘“„«[{]+/, ''));
    if (!isMailbox(rest)) return `${mask(line)}@${host}`;
    return `${front && `${mask(line)} `}${domain.replace('/', '\\')}${rest}@${host}`;
  }
  const path = /^[a-z][a-z\d+.-]*:\/\/[^/]*(.*)/i.exec(line)?.[1];
  if (isName(line) || path?.split('/').every((part) => part === '' || isName(part))) return line;
  const ends = [...line.matchAll(/[\s,]/g)].slice(0, 8);
  const lead = ends.map(({ index }) => line.slice(0, index)).findLast(isName);
  return lead === undefined ? mask(line) : `${lead} ${mask(line)}`;
}
