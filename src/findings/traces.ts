import type { Database } from '../db/database.ts';
import { ERASED, type Eraser, type Owner } from './eraser.ts';

// How `purge` and pruning reach into a subject. Each subject that stores a name, a domain or anything that grows
// has a `retention.ts`, and `app/retention.ts` lists them.

/** What `purge` counts, beside the findings and cases that it removes. */
export type TraceKind = 'notes' | 'history' | 'items' | 'messages' | 'records';

/** Something stored that has to change, and the write that changes it. A preview only counts these. */
export interface Trace {
  kind: TraceKind;
  /** How many it counts for, if not one. */
  amount?: number;
  erase(): void;
}

export interface Erasure {
  eraser: Eraser;
  /** The `seq` of each finding of somebody else that comes from the person's machine. */
  sharingMachine: Set<number>;
  /** The `seq` of each event that loses its note. */
  erasedNotes: Set<number>;
}

/** How one subject erases and prunes its own tables and slots. What writes is called inside `write`. */
export interface Retention<Context> {
  /** The `seq` of each event whose note must go. It only reads. */
  notesToErase?(context: Context, eraser: Eraser): number[];
  /** What names the erased. It only reads, and their findings are still stored. It is asked again at the end. */
  traces?(context: Context, erasure: Erasure): Trace[];
  /** What refers to their findings, and must not outlast them. It only reads, and is asked before each batch goes. */
  references?(context: Context, owner: Owner): Trace[];
  /** What is left once their findings are gone, such as the name of a domain that is no longer watched. It only reads. */
  lastTraces?(context: Context, eraser: Eraser): Trace[];
  /** These findings are about to be erased or pruned. */
  beforeRemoval?(context: Context, seqs: number[]): void;
  /** These cases have lost findings, and are gone if those were all. */
  afterRemoval?(context: Context, caseIds: number[]): void;
  /** An organisation's cases have got another key, which is `ERASED` if it is forgotten. */
  afterMove?(context: Context, from: string, to: string): void;
  /** @param keptSince the start of `retention` */
  prune?(context: Context, keptSince: number): void;
}

export function asTraces(kind: TraceKind, writes: (() => void)[]): Trace[] {
  return writes.map((erase) => ({ kind, erase }));
}

/** A write that `purge` does not report. */
export function uncounted(erase: () => void): Trace {
  return { kind: 'records', amount: 0, erase };
}

/** The rows stay when a domain is forgotten, so that past reports count the same. */
export function blankDomain(db: Database, table: string, domain: string): void {
  db.sql(`UPDATE OR REPLACE ${table} SET domain = ? WHERE domain = ?`).run(ERASED, domain);
}

/** A condition on the columns of `findings`. */
export function ownedBy(owner: Owner): { where: string; values: { owner: string } } {
  if ('accounts' in owner && owner.organisation)
    return {
      where: 'case_id IN (SELECT id FROM cases WHERE organisation = :owner)',
      values: { owner: owner.organisation },
    };
  return 'domain' in owner
    ? { where: 'domain = :owner', values: { owner: owner.domain } }
    : {
        where: 'account IN (SELECT value FROM json_each(:owner))',
        values: { owner: JSON.stringify(owner.accounts) },
      };
}

/** @param from what follows `FROM` */
export function countFrom(db: Database, from: string, values: object): number {
  return db.sql<{ count: number }>(`SELECT count(*) AS count FROM ${from}`).get(values)?.count ?? 0;
}

export function mentions({ redact }: Eraser, text: string): boolean {
  return redact(text) !== text;
}
