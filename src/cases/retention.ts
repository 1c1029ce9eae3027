import type { Database } from '../db/database.ts';
import { ERASED, type Eraser, isErasedAccount, type Owner } from '../findings/eraser.ts';
import type { Retention } from '../findings/traces.ts';
import { asTraces, blankDomain, countFrom, mentions, ownedBy, uncounted } from '../findings/traces.ts';
import type { CaseContext } from './context.ts';
import { type CaseEvent, LEAKBELL } from './event.ts';
import { pruneCaseLog } from './log.ts';
import { machineErasures } from './machines.ts';

export const caseRetention: Retention<CaseContext> = {
  notesToErase({ db }, eraser) {
    const seqs: number[] = [];
    for (const { seq, note, isOwn, isShared } of eventNotes(db, eraser))
      if (isOwn || mentions(eraser, note) || (isShared && eraser.namesMachine(note))) seqs.push(seq);
    return seqs;
  },

  traces({ db }, { eraser, sharingMachine, erasedNotes }) {
    const notes: Note[] = [];
    for (const note of otherNotes(db, eraser.owner)) {
      const namesMachine = sharingMachine.has(note.finding) && eraser.namesMachine(note.text);
      if (namesMachine || mentions(eraser, note.text)) notes.push(note);
    }
    const names = teamNames(db).filter((name) => mentions(eraser, name));
    return [
      ...asTraces(
        'notes',
        notes.map((note) => () => eraseNote(db, note)),
      ),
      ...asTraces(
        'history',
        [...erasedNotes].map((seq) => () => eraseEventNote(db, seq)),
      ),
      ...asTraces(
        'history',
        names.map((name) => () => eraseTeamName(db, name)),
      ),
      ...asTraces(
        'history',
        eventAccounts(db)
          .filter((name) => isErasedAccount(eraser, name))
          .map((name) => () => eraseEventAccount(db, name)),
      ),
      ...asTraces('records', machineErasures(db, eraser)),
    ];
  },

  lastTraces: (context, { forgets }) =>
    forgets ? [uncounted(() => blankDomain(context.db, 'case_reach', forgets))] : [],

  prune: ({ db }, keptSince) => pruneCaseLog(db, keptSince),
};

interface Note {
  row: number;
  /** The finding that the note is on. For a note on an account, the first finding of its case. */
  finding: number;
  text: string;
}

interface EventNote {
  seq: number;
  note: string;
  /** It is about the owner's findings or account alone. */
  isOwn: boolean;
  /** Its case holds one of the owner's findings. */
  isShared: boolean;
}

/** Each case with one of an owner's findings, and whether it holds nothing else. */
const casesOf = (where: string) => `(
  SELECT case_id AS id, count(*) = (SELECT sum(count) FROM case_counts WHERE case_id = findings.case_id) AS whole
  FROM findings WHERE ${where} GROUP BY 1
)`;

/** An owner's findings, their notes, and the cases that hold nothing else. */
export function countOwned(db: Database, owner: Owner): Record<'findings' | 'notes' | 'cases', number> {
  const { where, values } = ownedBy(owner);
  return {
    findings: countFrom(db, `findings WHERE ${where}`, values),
    notes: countFrom(
      db,
      `marks WHERE note <> '' AND finding IN (SELECT seq FROM findings WHERE ${where})`,
      values,
    ),
    cases: countFrom(db, `${casesOf(where)} WHERE whole`, values),
  };
}

export function countNotesOn(db: Database, seqs: number[]): number {
  const noted = "marks WHERE note <> '' AND finding IN (SELECT value FROM json_each(:seqs))";
  return countFrom(db, noted, { seqs: JSON.stringify(seqs) });
}

/** Notes on everybody else's findings. */
function otherNotes(db: Database, owner: Owner): Iterable<Note> {
  const { where, values } = ownedBy(owner);
  return db
    .sql<Note>(`
      SELECT id AS row, note AS text,
        coalesce(finding, (SELECT min(seq) FROM findings WHERE case_id = marks.case_id)) AS finding
      FROM marks WHERE note <> '' AND NOT EXISTS (SELECT 1 FROM findings WHERE seq = finding AND ${where})
    `)
    .iterate(values);
}

function eraseNote(db: Database, { row }: Note): void {
  db.sql('UPDATE marks SET note = ? WHERE id = ?').run(ERASED, row);
}

/** What people wrote in the history of cases. */
function* eventNotes(db: Database, eraser: Eraser): Generator<EventNote> {
  const { where, values } = ownedBy(eraser.owner);
  type Row = Pick<CaseEvent, 'type' | 'account'> &
    Pick<EventNote, 'seq' | 'note'> & { isOwn: number | null; isShared: number };
  const select = db.sql<Row>(`
    SELECT seq, type, account, note, owned.id IS NOT NULL AS isShared,
      whole OR account IN (SELECT account FROM findings WHERE ${where})
        OR EXISTS (SELECT 1 FROM findings WHERE seq = finding AND ${where}) AS isOwn
    FROM events LEFT JOIN ${casesOf(where)} AS owned ON owned.id = case_id WHERE actor <> :leakbell AND note <> :erased
  `);
  for (const row of select.iterate({ ...values, leakbell: LEAKBELL, erased: ERASED })) {
    const { seq, type, account, note } = row;
    const isOwn = type !== 'updated' && (row.isOwn === 1 || (!!account && isErasedAccount(eraser, account)));
    yield { seq, note, isOwn, isShared: row.isShared === 1 };
  }
}

function eraseEventNote(db: Database, seq: number): void {
  db.sql('UPDATE events SET note = ? WHERE seq = ?').run(ERASED, seq);
}

function eventAccounts(db: Database): string[] {
  return db.sql<string>('SELECT DISTINCT account FROM events WHERE account <> ?').pluck().all(ERASED);
}

function eraseEventAccount(db: Database, name: string): void {
  db.sql('UPDATE events SET account = ? WHERE account = ?').run(ERASED, name);
}

/** Everybody who has acted on a case, or has owned one. */
function teamNames(db: Database): string[] {
  return db
    .sql<string>(`
      SELECT actor FROM case_log UNION SELECT owner FROM case_log WHERE owner IS NOT NULL
    `)
    .pluck()
    .all();
}

function eraseTeamName(db: Database, name: string): void {
  for (const change of [
    'events SET actor = :erased WHERE actor',
    "events SET state = json_set(state, '$.owner', :erased) WHERE state ->> 'owner'",
    'cases SET owner = :erased WHERE owner',
    'case_log SET actor = :erased WHERE actor',
    'case_log SET owner = :erased WHERE owner',
    'marks SET actor = :erased WHERE actor',
  ])
    db.sql(`UPDATE ${change} = :name`).run({ name, erased: ERASED });
}
