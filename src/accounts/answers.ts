import type { Database } from '../db/database.ts';
import type { DirectoryFacts } from '../findings/directory-facts.ts';
import type { AccountKey } from './names.ts';
import type { Evidence } from './state.ts';

// The last that the directory and the people file said of each account, and when.

export interface DirectoryAnswer {
  at: number;
  /** The directory's own id of the account, if it found one. */
  id: string | null;
  facts: DirectoryFacts;
  /** As in `Evidence`. Only a sure match sets them. */
  changedAt: number | null;
  unchangedSince: number | null;
}

export interface FileAnswer {
  at: number;
  hasLeft: boolean;
  changedAt: number | null;
}

/** The last answers on whoever had a name before another took it. `directory.id` is null if that account was deleted. */
export interface FormerHolder extends Omit<Answers, 'former'> {
  name: string;
  /** When the name last counted as its own. */
  until: number;
}

export interface Answers {
  directory?: DirectoryAnswer;
  'people-file'?: FileAnswer;
  /** The former holders of all the account's names, the earliest first. Each is stored under its name, not the account's. */
  former?: FormerHolder[];
}

const SOURCES = ['directory', 'people-file'] as const;
export type Source = (typeof SOURCES)[number];

const FORMER_OF_ALIASES = `organisation = :organisation AND source = 'former' AND name IN (
  SELECT name FROM account_names INDEXED BY names_by_account
  WHERE organisation = :organisation AND account = :name AND name <> account
)`;

export function answersOf(db: Database, { organisation, name }: AccountKey): Answers {
  const rows = db
    .sql<[keyof Answers, string]>(`
      SELECT source, answer FROM account_answers WHERE organisation = :organisation AND name = :name
      UNION ALL SELECT source, answer FROM account_answers WHERE ${FORMER_OF_ALIASES}
    `)
    .raw()
    .all({ organisation, name });
  const answers: Answers = {};
  for (const [source, answer] of rows)
    answers[source] =
      source === 'former' ? JSON.parse(answer).concat(answers.former ?? []) : JSON.parse(answer);
  return answers;
}

/** False while no directory or people file has said anything in the organisation, which spares a baseline most of its reads. */
export function hasAnswers(db: Database, organisation: string): boolean {
  const select = db.sql(`
    SELECT 1 FROM account_answers WHERE organisation = :organisation
    UNION ALL SELECT 1 FROM account_names WHERE organisation = :organisation LIMIT 1
  `);
  return select.get({ organisation }) !== undefined;
}

export function saveAnswers(db: Database, { organisation, name }: AccountKey, answers: Answers): void {
  const save = db.sql(
    'INSERT INTO account_answers VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET answer = excluded.answer',
  );
  for (const source of SOURCES)
    if (answers[source]) save.run(organisation, name, source, JSON.stringify(answers[source]));
}

/** For an account that goes on under another name. What is known under that one wins. */
export function moveAnswers(db: Database, from: AccountKey, to: AccountKey): void {
  if (from.name === to.name) return;
  saveAnswers(db, to, { ...answersOf(db, from), ...answersOf(db, to) });
  db.sql("DELETE FROM account_answers WHERE organisation = ? AND name = ? AND source <> 'former'").run(
    from.organisation,
    from.name,
  );
}

export function removeAnswers(db: Database, { organisation, name }: AccountKey): void {
  db.sql('DELETE FROM account_answers WHERE organisation = ? AND name = ?').run(organisation, name);
  db.sql(`DELETE FROM account_answers WHERE ${FORMER_OF_ALIASES}`).run({ organisation, name });
}

/** The name of the account that the directory surely knows by this id. */
export function accountWithId(db: Database, organisation: string, id: string): string | undefined {
  return db
    .sql<string>(`
      SELECT name FROM account_answers INDEXED BY answers_by_id
      WHERE organisation = ? AND answer ->> 'id' = ? AND answer ->> '$.facts.sure'
    `)
    .pluck()
    .get(organisation, id);
}

/** The source that says whether the account exists. The file speaks for one that the directory does not surely have. */
export function sourceIn({ directory, 'people-file': inFile }: Answers): Source | null {
  const { sure, account } = directory?.facts ?? {};
  if (sure && !(account === 'missing' && inFile)) return 'directory';
  return inFile ? 'people-file' : null;
}

/** The directory wins where both know, and the file fills in the rest. */
export function evidenceIn(answers: Answers): Evidence {
  const { directory, 'people-file': inFile } = answers;
  const source = sourceIn(answers);
  const isGone = source === 'directory' ? directory?.facts.account !== 'enabled' : inFile?.hasLeft;
  const { changedAt = null, unchangedSince = null } = directory ?? {};
  const listed = inFile?.changedAt ?? null;
  const isRuledOut = listed !== null && unchangedSince !== null && listed > unchangedSince;
  const own = {
    goneAt: source && isGone ? (answers[source]?.at ?? null) : null,
    changedAt: changedAt ?? (isRuledOut ? null : listed),
    unchangedSince,
  };
  const former = answers.former?.map(({ name, until, ...last }) => {
    if (last.directory?.id !== null) return { name, until, ...evidenceIn(last) };
    // A deleted account may have been made anew with its last password, so the deletion itself ends nothing.
    const latest = Math.max(own.changedAt ?? 0, last.directory.changedAt ?? 0);
    return { name, until, ...own, changedAt: latest || null };
  });
  return former ? { ...own, former } : own;
}

/** Keeps from the earlier answer what the new one leaves out, since a part of a directory can fail while the rest answers. */
export function mergeAnswers(before: DirectoryAnswer | undefined, answer: DirectoryAnswer): DirectoryAnswer {
  if (!before) return answer;
  const { id, facts } = answer;
  if (id === null) {
    const wasGone = before.facts.sure && before.facts.account !== 'enabled';
    const sure = facts.sure || (wasGone && facts.account === 'missing');
    return { ...answer, facts: { ...facts, sure }, changedAt: before.changedAt };
  }
  if (before.id !== id) return answer;
  const changedAt = answer.changedAt ?? before.changedAt;
  const unchangedSince =
    answer.unchangedSince ?? (changedAt === before.changedAt ? before.unchangedSince : null);
  return { ...answer, facts: { ...before.facts, ...facts }, changedAt, unchangedSince };
}
