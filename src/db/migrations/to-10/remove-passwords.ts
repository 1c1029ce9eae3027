import type Sqlite from 'better-sqlite3';
import { dayPart, keyOf, normalise } from '../released-keys.ts';
import { accountIn } from '../released-names.ts';

// The first release kept passwords that stood inside a username. Findings and messages keep
// their ids, so nothing is sent again and every link still works.

const FINDINGS_PER_READ = 1000;
const DOTTED_NAME = /[\p{L}\p{N}\p{M}\p{So}_-]+(?:[.。．｡][\p{L}\p{N}\p{M}\p{So}_-]+)*/gu;
const MAIL_HOST = /^@[\p{L}\p{N}-]+(\.|\[\.\])[\p{L}\p{N}]/u;

/** A finding as schema 1 has it, in its table and in a notice. */
interface Stored {
  kind: string;
  domain: string;
  subject: string;
  occurredAt: number | null;
  details: Record<string, unknown>;
}

/** Each text that was cut, with what is left of it. */
type Cuts = Map<string, string>;

export const removePasswords = {
  wipes(connection: Sqlite.Database): void {
    const cuts: Cuts = new Map();
    cleanFindings(connection, cuts);
    const rewrite = (table: string, column: string, change: (text: string) => string) => {
      connection.function('changed', change);
      connection.exec(`UPDATE ${table} SET ${column} = changed(${column}) WHERE ${column} IS NOT NULL`);
    };
    rewrite('messages', 'notice', (json) => cleanJson(json, cuts));
    // People quote an alert in a note, and a server may quote it in an error.
    rewrite('triage', 'note', (note) => withoutQuotes(note, cuts));
    rewrite('messages', 'last_error', (error) => withoutQuotes(error, cuts));
    rewrite('state', 'value', (json) => cleanJson(json, cuts));
  },
};

function cleanFindings(connection: Sqlite.Database, cuts: Cuts): void {
  const select = connection.prepare<[number], Omit<Stored, 'details'> & { seq: number; details: string }>(`
    SELECT seq, kind, domain, subject, occurred_at AS occurredAt, details FROM findings
    WHERE seq > ? ORDER BY seq LIMIT ${FINDINGS_PER_READ}
  `);
  const update = connection.prepare(
    'UPDATE findings SET subject = ?, account = ?, details = ? WHERE seq = ?',
  );
  const markSeen = connection.prepare('INSERT OR IGNORE INTO seen (id) VALUES (?)');
  for (let rows = select.all(0); rows.length > 0; rows = select.all(rows.at(-1)?.seq ?? 0)) {
    for (const row of rows) {
      const clean = cleanFinding({ ...row, details: JSON.parse(row.details) }, cuts);
      const details = JSON.stringify(clean.details);
      if (clean.subject === row.subject && details === row.details) continue;
      update.run(clean.subject, normalise(clean.subject), details, row.seq);
      // The same row with another password, or with none, is not news either.
      const parts = idParts(clean);
      if (parts) markSeen.run(keyOf(clean.kind, clean.domain, ...parts.map(normalise)));
    }
  }
}

function idParts({ kind, subject, occurredAt, details }: Stored): string[] | null {
  const day = dayPart(occurredAt);
  const site = String(details.site ?? '');
  if (kind === 'stealer') return [String(details.logId ?? day), subject, site];
  if (kind === 'combolist') return [subject, site, day];
  return kind === 'breach' ? [String(details.breach), subject] : null;
}

function cleanFinding(finding: Stored, cuts: Cuts): Stored {
  const { kind, domain } = finding;
  if (kind === 'lookalike' || kind === 'post' || kind === 'news') return finding;
  const cut = (text: string, kept = text) => {
    if (kept !== text) cuts.set(text, kept).set(defang(text), defang(kept));
    return kept;
  };
  const details = { ...finding.details };
  if (typeof details.osUser === 'string') details.osUser = cut(details.osUser, accountIn(details.osUser));
  return { ...finding, subject: cut(finding.subject, accountIn(finding.subject, domain)), details };
}

function cleanJson(json: string, cuts: Cuts): string {
  const cleaned = JSON.parse(json, (name, value) => {
    if (name === 'detail' && typeof value === 'string') return withoutQuotes(value, cuts);
    return value?.kind && value.details ? cleanFinding(value, cuts) : value;
  });
  return JSON.stringify(cleaned);
}

function withoutQuotes(text: string, cuts: Cuts): string {
  // The longest first, since one password may begin with another.
  const quoted = [...cuts].filter(([whole]) => text.includes(whole)).sort(([a], [b]) => b.length - a.length);
  return quoted.reduce((rest, [whole, kept]) => rest.replaceAll(whole, () => kept), text);
}

/** A text as a message showed it, with its hosts made unclickable. */
function defang(text: string): string {
  return text.replaceAll('://', '[:]//').replace(DOTTED_NAME, (name, start: number, whole: string) => {
    const isMailbox =
      MAIL_HOST.test(whole.slice(start + name.length)) && whole[start - 1] !== '/' && !/^www\./i.test(name);
    return isMailbox ? name : name.replace(/[.。．｡]/g, '[.]');
  });
}
