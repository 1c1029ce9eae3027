import { namesBeside } from '../accounts/names.ts';
import { personOf } from '../base/text/match.ts';
import { rewriteFinding } from '../cases/changes.ts';
import { forgetOrganisationsOf } from '../cases/organisations.ts';
import { countNotesOn, countOwned } from '../cases/retention.ts';
import { emptyLog } from '../db/files.ts';
import type { Eraser } from '../findings/eraser.ts';
import { accountsOf, domainEraser, eraseFromFinding, owns, subjectEraser } from '../findings/eraser.ts';
import { guessesNaming } from '../findings/masked-names.ts';
import { ownedFindings } from '../findings/retention.ts';
import type { StoredFinding } from '../findings/row.ts';
import { iterateFindings, newestFindings } from '../findings/search.ts';
import { lastFindingSeq } from '../findings/seen-set.ts';
import type { Trace, TraceKind } from '../findings/traces.ts';
import type { Context } from './context.ts';
import { moveInSubjects } from './organisations.ts';
import { FINDINGS_PER_TRANSACTION, PAUSE_MS, RETENTIONS, removeFindings } from './retention.ts';

const CHECKPOINT_TRIES = 15;
const CHECKPOINT_GAP_MS = 100;

export type Erasable = { domain: string } | { subject: string } | { organisation: string };

/** How much of each thing a purge removes or rewrites. */
export type Extent = Record<TraceKind | 'findings' | 'cases' | 'otherFindings', number>;

export interface ErasurePlan {
  extent: Extent;
  /** Answers what it did, which takes in what a worker has stored or sent since the plan was made. */
  carryOut(): Promise<Extent>;
}

export const NOTHING: Extent = {
  findings: 0,
  cases: 0,
  otherFindings: 0,
  notes: 0,
  history: 0,
  items: 0,
  messages: 0,
  records: 0,
};

/** Everybody else's findings that say something about the erased. */
interface Mentions {
  rewritten: StoredFinding[];
  /** The `seq` of each that comes from the person's machine. */
  sharingMachine: Set<number>;
  throughSeq: number;
}

/** Only reads. The slow part, a pass over every finding, is done once, and outside any transaction. */
export function planErasure(context: Context, target: Erasable): ErasurePlan {
  const eraser = eraserFor(context, target);
  const mentioning = findMentions(context, eraser, {
    rewritten: [],
    sharingMachine: new Set(),
    throughSeq: 0,
  });
  const extent = {
    ...NOTHING,
    ...countOwned(context.db, eraser.owner),
    otherFindings: mentioning.rewritten.length,
  };
  const traces = [
    ...tracesOf(context, eraser, mentioning),
    ...referencesOf(context, eraser),
    ...lastTracesOf(context, eraser),
  ];
  for (const { kind, amount = 1 } of traces) extent[kind] += amount;
  return { extent, carryOut: () => erase(context, eraser, mentioning) };
}

/** Deleted text lingers in free pages and in the log. False if a reader kept the log from being emptied. */
export async function wipeFiles({ db, clock }: Context): Promise<boolean> {
  // `secure_delete` would miss what earlier deletions and page splits have left behind.
  db.connection.exec('VACUUM');
  for (let tries = 1; !emptyLog(db.connection); tries++) {
    if (tries === CHECKPOINT_TRIES) return false;
    await clock.sleep(CHECKPOINT_GAP_MS);
  }
  return true;
}

function eraserFor({ db, settings }: Context, target: Erasable): Eraser {
  if ('domain' in target) return domainEraser(target.domain, [...settings.domains.keys()]);
  if ('organisation' in target) return { ...subjectEraser([], []), owner: { accounts: [], ...target } };
  const names = accountsOf(target.subject).flatMap((one) => [
    one,
    ...namesBeside(db, one).filter((name) => name === personOf(name)),
  ]);
  const accounts = [...new Set(names)].flatMap((one) => [one, ...guessesNaming(db, one)]);
  const findings = accounts.flatMap((account) => newestFindings(db, { account }, Number.MAX_SAFE_INTEGER));
  return subjectEraser(accounts, findings);
}

// The findings go last, since they tell what else to erase: a purge that is cut short can be run again.
async function erase(context: Context, eraser: Eraser, mentioning: Mentions): Promise<Extent> {
  const { db, clock } = context;
  const done = { ...NOTHING };
  let afterSeq = 0;

  function eraseAll(traces: Trace[]): void {
    for (const { kind, amount = 1, erase } of traces) {
      erase();
      done[kind] += amount;
    }
  }

  function rewriteFindings(rewritten: StoredFinding[]): void {
    done.otherFindings += rewritten.filter((one) => rewriteFinding(db, one)).length;
  }

  function removeNext(limit: number): number {
    eraseAll(referencesOf(context, eraser));
    const seqs = ownedFindings(db, eraser.owner, afterSeq, limit);
    afterSeq = seqs.at(-1) ?? afterSeq;
    done.findings += seqs.length;
    done.notes += countNotesOn(db, seqs);
    done.cases += removeFindings(context, seqs, 'erasure');
    return seqs.length;
  }

  db.write(() => eraseAll([...tracesOf(context, eraser, mentioning), ...referencesOf(context, eraser)]));
  for (let start = 0; start < mentioning.rewritten.length; start += FINDINGS_PER_TRANSACTION) {
    db.write(() => rewriteFindings(mentioning.rewritten.slice(start, start + FINDINGS_PER_TRANSACTION)));
    await clock.sleep(PAUSE_MS);
  }
  while (db.write(() => removeNext(FINDINGS_PER_TRANSACTION)) === FINDINGS_PER_TRANSACTION)
    await clock.sleep(PAUSE_MS);

  // Once more, in one transaction, for whatever a worker has stored or sealed in the meantime.
  db.write(() => {
    const late = findMentions(context, eraser, { ...mentioning, rewritten: [] });
    eraseAll(tracesOf(context, eraser, late));
    rewriteFindings(late.rewritten);
    removeNext(Number.MAX_SAFE_INTEGER);
    eraseAll(lastTracesOf(context, eraser));
    if (eraser.forgets) forgetOrganisationsOf(context, eraser.forgets, moveInSubjects(context));
  });
  return done;
}

/** Adds those that have arrived since `known` was made. */
function findMentions({ db }: Context, eraser: Eraser, known: Mentions): Mentions {
  const found = { ...known, throughSeq: lastFindingSeq(db) };
  for (const finding of iterateFindings(db, { afterSeq: known.throughSeq, throughSeq: found.throughSeq })) {
    if (owns(eraser, finding)) continue;
    const rewritten = eraseFromFinding(eraser, finding);
    if (rewritten !== finding) found.rewritten.push(rewritten);
    if (eraser.sharesMachine(finding)) found.sharingMachine.add(finding.seq);
  }
  return found;
}

function tracesOf(context: Context, eraser: Eraser, { sharingMachine }: Mentions): Trace[] {
  const erasedNotes = new Set(RETENTIONS.flatMap((subject) => subject.notesToErase?.(context, eraser) ?? []));
  return RETENTIONS.flatMap(
    (subject) => subject.traces?.(context, { eraser, sharingMachine, erasedNotes }) ?? [],
  );
}

function referencesOf(context: Context, { owner }: Eraser): Trace[] {
  return RETENTIONS.flatMap((subject) => subject.references?.(context, owner) ?? []);
}

function lastTracesOf(context: Context, eraser: Eraser): Trace[] {
  return RETENTIONS.flatMap((subject) => subject.lastTraces?.(context, eraser) ?? []);
}
