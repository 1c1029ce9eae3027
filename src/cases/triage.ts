import { count } from '../base/text/wording.ts';
import type { Status } from '../findings/finding.ts';
import { isClosed, NOT_CLOSED, STATUSES } from '../findings/finding.ts';
import type { StoredFinding } from '../findings/row.ts';
import type { Actor } from '../targets/actor.ts';
import { within } from '../targets/actor.ts';
import type { Case } from './case.ts';
import { statusByFindings, withStatus } from './case.ts';
import { recordChange } from './changes.ts';
import type { CaseContext } from './context.ts';
import { eventOfStatus } from './event.ts';
import { actedOn } from './joining.ts';
import { cellsOf, iterateCases } from './list.ts';
import type { Moved, TriageEntry } from './marks.ts';
import { findingSeqs } from './marks.ts';
import { countMembers } from './members.ts';
import type { CaseRef } from './refusal.ts';
import { caseToChange, checkedNote } from './refusal.ts';
import { getCase } from './table.ts';
import { inTransactions, oneAtATime } from './transactions.ts';

/** A case, one finding, or every finding of a group, in whatever cases they are. */
export type TriageTarget = CaseRef | { finding: StoredFinding; version?: number } | { groupKey: string };

export interface Decision {
  targets: TriageTarget[];
  status: Status;
  note?: string;
  /** Else whoever acknowledges a case that is nobody's has taken it. */
  keepsOwner?: boolean;
}

/** What a decision did to one case. */
export interface Triaged {
  before: Case;
  after: Case;
  /** How many of its findings had another status before. */
  changed: number;
  moved: Moved[];
  leftOpen: number;
  /** The decision was about the case itself. */
  isWhole: boolean;
}

/** The part of a decision that falls within one case. */
interface Part extends CaseRef {
  /** It is about the case itself, and not about findings that may happen to be all of it. */
  isWhole: boolean;
  seqs: number[];
}

/**
 * A huge case takes several transactions. The case itself changes in the last, so a decision that is cut
 * short leaves it as it was, with some findings done, and can be made again.
 * @throws Refused
 */
export function triage(context: CaseContext, actor: Actor, decision: Decision): Promise<Triaged[]> {
  return oneAtATime(context, () => decide(context, actor, decision));
}

/** The same, for a caller that is inside `oneAtATime`. */
export async function decide(
  context: CaseContext,
  actor: Actor,
  { targets, status, note, keepsOwner = false }: Decision,
): Promise<Triaged[]> {
  const entry = { at: context.clock.now(), actor: actor.name, status, note: checkedNote(note) };
  const parts = partsOf(context, actor, targets);
  const results: Triaged[] = [];

  await inTransactions(context, function* (setStatus) {
    for (const part of parts) caseToChange(context, actor, part);
    for (const part of parts) {
      const moved = yield* setStatus(part.seqs, part.isWhole ? NOT_CLOSED : STATUSES, entry);
      results.push(...settle(context, part, entry, moved, keepsOwner));
    }
  });
  return results;
}

/** Findings that arrive after this are no part of the decision. */
function partsOf({ db }: CaseContext, actor: Actor, targets: TriageTarget[]): Part[] {
  const parts = new Map<number, Part>();
  function add(part: Part): void {
    const { seqs = [], isWhole = false } = parts.get(part.caseId) ?? {};
    if (isWhole) return;
    parts.set(part.caseId, part.isWhole ? part : { ...part, seqs: [...new Set([...seqs, ...part.seqs])] });
  }
  for (const target of targets) {
    if ('finding' in target)
      add({
        caseId: target.finding.caseId,
        version: target.version,
        isWhole: false,
        seqs: [target.finding.seq],
      });
    else if ('caseId' in target)
      add({
        ...target,
        isWhole: true,
        seqs: findingSeqs(db, { caseId: target.caseId, statuses: NOT_CLOSED }),
      });
    else {
      for (const { id: caseId } of iterateCases(db, within(actor, target)))
        add({ caseId, isWhole: false, seqs: findingSeqs(db, { ...target, caseId }) });
    }
  }
  return [...parts.values()];
}

/** Gives the case the status that follows, with its events. Nothing, if it has been erased meanwhile. */
function settle(
  context: CaseContext,
  part: Part,
  entry: TriageEntry & { actor: string },
  moved: Moved[],
  keepsOwner: boolean,
): Triaged[] {
  const { db, settings } = context;
  const before = getCase(db, part.caseId);
  if (!before) return [];
  const { at, actor, note } = entry;
  const changed = moved.length;
  const statuses = cellsOf(db, before.id).map(({ status }) => status);
  const status = statusAfter(before.status, entry.status, statuses, part.isWhole, changed);
  const event = { at, actor, finding: !part.isWhole && part.seqs.length === 1 ? part.seqs[0] : undefined };

  let after = before;
  if (status !== before.status) {
    const owner = before.owner ?? (status === 'acknowledged' && !keepsOwner ? actor : null);
    const decided = withStatus({ ...actedOn(before), owner }, status, settings.deadlines, at);
    after = recordChange(context, decided, { ...event, type: eventOfStatus(status), note });
  } else {
    const what = `${count(changed, 'finding')} ${entry.status === 'open' ? 'reopened' : entry.status}`;
    if (changed > 0)
      after = recordChange(context, actedOn(after), { at, actor, type: 'updated', note: what });
    if (note !== null) after = recordChange(context, after, { ...event, type: 'noted', note });
  }
  const leftOpen = countMembers(db, { caseId: before.id, statuses: ['open'] });
  return [{ before, after, changed, moved, leftOpen, isWhole: part.isWhole }];
}

function statusAfter(
  before: Status,
  decided: Status,
  findings: Status[],
  isWhole: boolean,
  changed: number,
): Status {
  if (!isWhole && changed === 0) return before;
  if (decided === 'open') return 'open';
  // Findings that have joined meanwhile keep the case from closing.
  if (!isWhole || (isClosed(decided) && !findings.every(isClosed))) return statusByFindings(before, findings);
  // Finished work stays finished.
  return isClosed(before) && !isClosed(decided) ? before : decided;
}
