import type { Database } from '../db/database.ts';
import type { FindingContext, FindingSettings } from '../findings/context.ts';
import type { Sessions } from '../findings/sessions.ts';
import type { Deadlines } from './case.ts';

export interface CaseSettings extends FindingSettings {
  deadlines: Deadlines;
  /** Where the triage pages are served, if they are. */
  pagesUrl: string | null;
  /** The organisations that a user with a scope can sign in to see. */
  clients: ReadonlySet<string>;
}

/** What containment has done for cases. Containment keeps that record, and words it. */
export interface ActionRecord {
  /** For each of a case's people whose sessions anybody has tried to end, by `personOf`. */
  sessionsOf(db: Database, caseId: number): Map<string, Sessions>;
  /** The action that a `contained` event tells of. Nothing once that has been pruned. */
  toldBy(db: Database, caseId: number, seq: number): ToldAction | undefined;
}

export interface ToldAction {
  /** The event's note, with only the account names that `mayName` accepts. */
  note(mayName: (name: string) => boolean): string;
  /** What the action leaves undone, even when it succeeds. */
  caveat: string;
}

export interface CaseContext extends FindingContext {
  settings: CaseSettings;
  actions: ActionRecord;
}
