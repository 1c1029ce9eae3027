import { stepsNow } from '../../alerts/case-entry.ts';
import type { Context } from '../../app/context.ts';
import { findingHistory, findingsStartingWith } from '../../cases/findings.ts';
import type { TriageEntry } from '../../cases/marks.ts';
import { caseOf } from '../../cases/queries.ts';
import { traitsOf } from '../../findings/kinds/kinds.ts';
import type { StoredFinding } from '../../findings/row.ts';
import { newestFindings } from '../../findings/search.ts';
import { type Actor, within } from '../../targets/actor.ts';
import { type CaseLine, lineOf } from './case-line.ts';

const RELATED_SHOWN = 8;

/** A finding, with what one needs to decide on it. */
export interface FindingPage {
  finding: StoredFinding;
  case: CaseLine;
  steps: string[];
  /** The same account in other cases, newest first. Null when the subject is no account. */
  elsewhere: StoredFinding[] | null;
  history: TriageEntry[];
}

/** @param id whole, or a start that only one stored finding has */
export function findingPageData(context: Context, actor: Actor, id: string): FindingPage | undefined {
  const [finding, rival] = findingsStartingWith(context, actor, id.toLowerCase()).findings;
  if (!finding || rival) return undefined;
  const { caseId, kind, subject } = finding;
  const summary = caseOf(context, actor, caseId);
  const line = summary && lineOf(context, actor, summary);
  if (!line) return undefined;
  return {
    finding,
    case: line,
    steps: stepsNow(context, actor, line, finding, finding.status),
    elsewhere:
      traitsOf(kind).subjectIs === 'account'
        ? newestFindings(context.db, within(actor, { account: subject, outsideCase: caseId }), RELATED_SHOWN)
        : null,
    history: findingHistory(context, finding),
  };
}
