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

export interface Answers {
  directory?: DirectoryAnswer;
  'people-file'?: FileAnswer;
}

export type Source = keyof Answers;

export function answersOf(db: Database, { organisation, name }: AccountKey): Answers {
  const rows = db
    .sql<[Source, string]>('SELECT source, answer FROM account_answers WHERE organisation = ? AND name = ?')
    .raw()
    .all(organisation, name);
  return Object.fromEntries(rows.map(([source, answer]) => [source, JSON.parse(answer)]));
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
  for (const [source, answer] of Object.entries(answers))
    save.run(organisation, name, source, JSON.stringify(answer));
}

export function removeAnswers(db: Database, { organisation, name }: AccountKey): void {
  db.sql('DELETE FROM account_answers WHERE organisation = ? AND name = ?').run(organisation, name);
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
  return {
    goneAt: source && isGone ? (answers[source]?.at ?? null) : null,
    changedAt: changedAt ?? (isRuledOut ? null : listed),
    unchangedSince,
  };
}

/** What a new answer leaves out still stands, since a part of a directory can fail while the rest answers. */
export function following(before: DirectoryAnswer | undefined, answer: DirectoryAnswer): DirectoryAnswer {
  if (!before) return answer;
  const { id, facts } = answer;
  if (id === null) {
    const wasGone = before.facts.sure && before.facts.account !== 'enabled';
    const sure = facts.sure || (wasGone && facts.account === 'missing');
    return { ...answer, facts: { ...facts, sure }, changedAt: before.changedAt };
  }
  if (before.id !== null && before.id !== id) return answer;
  const changedAt = answer.changedAt ?? before.changedAt;
  const unchangedSince =
    answer.unchangedSince ?? (changedAt === before.changedAt ? before.unchangedSince : null);
  return { ...answer, facts: { ...before.facts, ...facts }, changedAt, unchangedSince };
}
