import { count } from '../base/text/wording.ts';
import { isClosed, type Status } from '../findings/finding.ts';
import type { StoredFinding } from '../findings/row.ts';
import { statusesOfFindings } from '../findings/search.ts';
import { lastFindingSeq } from '../findings/seen-set.ts';
import type { Actor } from '../targets/actor.ts';
import { type Case, statusByFindings, withStatus } from './case.ts';
import { recordChange } from './changes.ts';
import type { CaseContext } from './context.ts';
import { eventOfStatus } from './event.ts';
import { actedOn } from './joining.ts';
import { cellsOf } from './list.ts';
import type { Marked, TriageEntry } from './marks.ts';
import { addMark, closingMarks, coveredBy, keepClosed, statusOnMachine, toggleMarks } from './marks.ts';
import { countMembers } from './members.ts';
import { type CaseRef, caseToChange, checkedNote } from './refusal.ts';
import { saveCase } from './table.ts';
import type { Done } from './undo.ts';

/** A case, some accounts in a case (each as `personOf` gives it), or one finding. */
export type TriageTarget = (CaseRef & { accounts?: string[] }) | { finding: StoredFinding; version?: number };

export interface Decision {
  targets: TriageTarget[];
  status: Status;
  note?: string;
  /** Without it, whoever acknowledges a case that has no owner becomes its owner. */
  keepsOwner?: boolean;
  /** What the history calls the one account that the targets are about. */
  account?: string;
  /** The targets come from a filter or a list, so the decision blocks no lookalike, even if only one case matched. */
  isBulk?: boolean;
}

/** What a decision did to one case. */
export interface Triaged extends Done {
  /** How many of the findings that it was about had another status before. */
  changed: number;
  leftOpen: number;
  /** The decision was about the case itself. */
  isWhole: boolean;
}

interface Named {
  before: Case;
  isWhole: boolean;
  parts: Map<number | string, Marked>;
}

type Entry = TriageEntry & { actor: string; keepsOwner: boolean; account?: string };
type Outcome = Pick<Triaged, 'after' | 'changed' | 'marks'>;

/**
 * Carries out a decision in one transaction.
 * @throws Refused
 */
export function triage(context: CaseContext, actor: Actor, decision: Decision): Triaged[] {
  const { db, clock } = context;
  const { targets, status, note, keepsOwner = false, account } = decision;
  const entry = { at: clock.now(), actor: actor.name, status, note: checkedNote(note), keepsOwner, account };

  return db.write(() => {
    const cases = byCase(context, actor, targets);
    const isAlone = cases.length === 1 && !decision.isBulk;
    return cases.map(({ before, isWhole, parts }) => {
      const outcome = isWhole
        ? decideOnCase(context, before, entry)
        : decideOnParts(context, before, [...parts.values()], entry);
      const after =
        before.kind === 'lookalike' ? confirm(context, outcome.after, entry, isAlone) : outcome.after;
      return { before, ...outcome, after, isWhole, leftOpen: countWith(context, before, 'open') };
    });
  });
}

/** A lookalike is blocked only once a person has looked at it by itself. Dismissing any part of its case ends that. */
function confirm({ db }: CaseContext, one: Case, { status, at }: Entry, isAlone: boolean): Case {
  const confirms = isAlone && status !== 'open' && one.status !== 'dismissed';
  if (!confirms && status !== 'dismissed') return one;
  const after = { ...one, confirmedAt: status === 'dismissed' ? null : at };
  saveCase(db, after);
  return after;
}

/** Groups a decision's targets by case, without duplicates. */
function byCase(context: CaseContext, actor: Actor, targets: TriageTarget[]): Named[] {
  const cases = new Map<number, Named>();
  for (const target of targets) {
    const { caseId } = 'finding' in target ? target.finding : target;
    const before = caseToChange(context, actor, { caseId, version: target.version });
    const named = cases.get(caseId) ?? { before, isWhole: false, parts: new Map() };
    cases.set(caseId, named);
    if ('finding' in target) named.parts.set(target.finding.seq, { finding: target.finding.seq });
    else if (target.accounts) for (const account of target.accounts) named.parts.set(account, { account });
    else named.isWhole = true;
  }
  return [...cases.values()];
}

function countWith({ db }: CaseContext, { id }: Case, status: Status): number {
  return countMembers(db, { caseId: id, statuses: [status] });
}

/** The findings follow their case, so this reads and writes none of them. */
function decideOnCase(context: CaseContext, before: Case, entry: Entry): Outcome {
  const had = countWith(context, before, entry.status);
  // Only `reopen` takes up finished work again.
  const status = isClosed(before.status) && entry.status === 'acknowledged' ? before.status : entry.status;
  const after = record(context, before, status, entry);
  const marks = status === 'open' && before.status !== 'open' ? leaveSomethingToDo(context, after) : [];
  return { after, marks, changed: countWith(context, after, entry.status) - had };
}

/** A case whose findings were all marked was closed by the last of those marks, so reopening takes them back. */
function leaveSomethingToDo(context: CaseContext, one: Case): number[] {
  if (countWith(context, one, 'open') > 0) return [];
  const marks = closingMarks(context.db, one.id);
  toggleMarks(context.db, one.id, marks);
  return marks.length > 0 ? marks.concat(leaveSomethingToDo(context, one)) : [];
}

/** The case follows once none of its findings is left open, and reopens when one does. */
function decideOnParts(context: CaseContext, before: Case, parts: Marked[], entry: Entry): Outcome {
  const { db } = context;
  const differs = (status: Status) => status !== entry.status;
  const weighed = parts.flatMap((part) => {
    const findings = statusesOfFindings(db, coveredBy(before.id, part));
    const held =
      'account' in part ? [...findings, ...statusOnMachine(db, before.id, part.account)] : findings;
    return held.length > 0
      ? { part, changed: findings.filter(differs).length, changes: held.some(differs) }
      : [];
  });
  const changing = weighed.filter(({ changes }) => changes);
  const changed = changing.reduce((sum, one) => sum + one.changed, 0);

  const reopens = changing.length > 0 && isClosed(before.status) && !isClosed(entry.status);
  const marks = [
    ...(reopens ? keepClosed(db, before, lastFindingSeq(db)) : []),
    // A note is kept even where the status stays.
    ...(entry.note === null ? changing : weighed).map(({ part }) => addMark(db, before, part, entry)),
  ];

  const [only, other] = parts;
  const finding = only && !other && 'finding' in only ? only.finding : undefined;
  if (changing.length === 0)
    return { after: record(context, before, before.status, entry, { finding }), changed, marks: [] };

  const statuses = cellsOf(db, before.id).map(({ status }) => status);
  const noun = entry.account || parts.some((part) => 'account' in part) ? 'account' : 'finding';
  // Dealing with the accounts on a machine does not clean it.
  const follows = noun === 'finding' || before.kind !== 'stealer';
  const followed = follows ? statusByFindings(before.status, statuses) : before.status;
  const status = reopens || entry.status === 'open' ? entry.status : followed;
  // The rest of a closed case would otherwise go from dismissed to resolved with it, or the other way.
  if (isClosed(before.status) && isClosed(status) && status !== before.status)
    marks.push(...keepClosed(db, before, lastFindingSeq(db)));
  const update = `${count(entry.account ? 1 : changing.length, noun)} ${entry.status === 'open' ? 'reopened' : entry.status}`;
  return { after: record(context, before, status, entry, { finding, update }), changed, marks };
}

/**
 * Gives the case a status, with the events that tell of it.
 * @param about the one finding that the decision named, and what to say if only parts of the case changed
 */
function record(
  context: CaseContext,
  before: Case,
  status: Status,
  { at, actor, note, keepsOwner, account }: Entry,
  { finding, update }: { finding?: number; update?: string } = {},
): Case {
  if (status !== before.status) {
    const owner = before.owner ?? (status === 'acknowledged' && !keepsOwner ? actor : null);
    const decided = withStatus({ ...actedOn(before), owner }, status, context.settings.deadlines, at);
    return recordChange(context, decided, { at, actor, finding, account, type: eventOfStatus(status), note });
  }
  const updated = update
    ? recordChange(context, actedOn(before), { at, actor, finding, account, type: 'updated', note: update })
    : before;
  return note === null
    ? updated
    : recordChange(context, updated, { at, actor, finding, account, type: 'noted', note });
}
