import type { FindingContext, FindingSettings } from '../findings/context.ts';
import type { Deadlines } from './case.ts';

export interface CaseSettings extends FindingSettings {
  deadlines: Deadlines;
  /** Where the triage pages are served, if they are. */
  pagesUrl: string | null;
  /** The organisations that a user with a scope can sign in to see. */
  clients: ReadonlySet<string>;
}

export interface CaseContext extends FindingContext {
  settings: CaseSettings;
}
