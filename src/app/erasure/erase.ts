import { typeOfNotice } from '../../alerts/notice.ts';
import { removeMessage } from '../../alerts/outbox/messages.ts';
import { rewriteFinding } from '../../cases/changes.ts';
import { machineErasures } from '../../cases/machines.ts';
import { forgetOrganisationsOf } from '../../cases/moves.ts';
import { actionErasures } from '../../directories/containment/action-table.ts';

import {
  accountsOf,
  domainEraser,
  type Eraser,
  eraseFromFinding,
  owns,
  subjectEraser,
} from '../../findings/eraser.ts';
import { guessesNaming } from '../../findings/masked-names.ts';
import type { StoredFinding } from '../../findings/row.ts';
import { iterateFindings, newestFindings } from '../../findings/search.ts';
import { lastFindingSeq } from '../../findings/seen-set.ts';
import { forgetWatches } from '../../health/coverage/record.ts';
import { allStreams, saveStream } from '../../polling/tracker/stream-table.ts';
import { eraseFromFailure } from '../../vendor/failure.ts';
import type { Context } from '../context.ts';
import { removeFindings } from './removal.ts';
import { slotErasures } from './slots.ts';
import type { Note, Owned, Undelivered } from './table.ts';
import {
  countOwned,
  countProgress,
  emptyWriteAheadLog,
  eraseEventNote,
  eraseNote,
  eraseTeamName,
  eventNotes,
  forgetDomain,
  messagesToErase,
  nextOwnedFindings,
  otherNotes,
  rebuildFile,
  removeOwnedItems,
  removeRollups,
  rewriteMessage,
  teamNames,
} from './table.ts';

/** Small enough that no poll or delivery waits long for the write lock. */
const FINDINGS_PER_TRANSACTION = 2000;
const PAUSE_MS = 10;
const CHECKPOINT_TRIES = 15;
const CHECKPOINT_GAP_MS = 100;

export type Erasable = { domain: string } | { subject: string };

/** How much of each thing a purge removes or rewrites. */
export interface Extent extends Owned {
  otherFindings: number;
  /** Notes and names in the history of cases. */
  history: number;
  messages: number;
  records: number;
}

/** Everybody else's findings that say something about the erased. */
interface Mentions {
  rewritten: StoredFinding[];
  /** The `seq` of each that comes from the person's machine. */
  sharingMachine: Set<number>;
  throughSeq: number;
}

/**
 * Only reads. The slow part, a pass over every finding, is done once, and outside any transaction.
 * `carryOut` answers what it did, which takes in what a worker has stored or sent since.
 */
export function planErasure(
  context: Context,
  target: Erasable,
): { extent: Extent; carryOut(): Promise<Extent> } {
  const eraser = eraserFor(context, target);
  const mentioning = findMentions(context, eraser, {
    rewritten: [],
    sharingMachine: new Set(),
    throughSeq: 0,
  });
  const own = countOwned(context.db, eraser.owner);
  const { notes, history, messages, records } = findTraces(context, eraser, mentioning);
  return {
    extent: {
      ...own,
      otherFindings: mentioning.rewritten.length,
      notes: own.notes + notes.length,
      history: history.length,
      messages: messages.length,
      records: records.length + (eraser.forgets ? countProgress(context.db, eraser.forgets) : 0),
    },
    carryOut: () => erase(context, eraser, mentioning),
  };
}

/** Deleted text lingers in free pages and in the log. False if a reader kept the log from being emptied. */
export async function wipeFiles({ db, clock }: Context): Promise<boolean> {
  rebuildFile(db);
  for (let tries = 1; !emptyWriteAheadLog(db); tries++) {
    if (tries === CHECKPOINT_TRIES) return false;
    await clock.sleep(CHECKPOINT_GAP_MS);
  }
  return true;
}

function eraserFor({ db, settings }: Context, target: Erasable): Eraser {
  if ('domain' in target) return domainEraser(target.domain, [...settings.domains.keys()]);
  const accounts = accountsOf(target.subject).flatMap((one) => [one, ...guessesNaming(db, one)]);
  const findings = accounts.flatMap((account) => newestFindings(db, { account }, Number.MAX_SAFE_INTEGER));
  return subjectEraser(accounts, findings);
}

// The findings go last, since they tell what else to erase: a purge that is cut short can be run again.
async function erase(context: Context, eraser: Eraser, mentioning: Mentions): Promise<Extent> {
  const { db, clock } = context;
  const { owner, forgets } = eraser;
  const done: Extent = {
    findings: 0,
    cases: 0,
    history: 0,
    otherFindings: 0,
    notes: 0,
    items: 0,
    messages: 0,
    records: 0,
  };
  let afterSeq = 0;

  function removeTraces(known: Mentions): void {
    const { notes, history, messages, records } = findTraces(context, eraser, known);
    for (const note of notes) eraseNote(db, note);
    for (const rewrite of [...history, ...records]) rewrite();
    for (const { id, rest } of messages) {
      if (rest) rewriteMessage(context, rest);
      else removeMessage(db, id);
    }
    done.items += removeOwnedItems(db, owner);
    done.notes += notes.length;
    done.history += history.length;
    done.messages += messages.length;
    done.records += records.length;
  }

  function rewriteFindings(rewritten: StoredFinding[]): void {
    done.otherFindings += rewritten.filter((one) => rewriteFinding(db, one)).length;
  }

  function removeNext(limit: number): number {
    done.items += removeOwnedItems(db, owner);
    const { seqs, notes } = nextOwnedFindings(db, owner, afterSeq, limit);
    afterSeq = seqs.at(-1) ?? afterSeq;
    done.findings += seqs.length;
    done.cases += removeFindings(context, seqs);
    done.notes += notes;
    return seqs.length;
  }

  db.write(() => removeTraces(mentioning));
  for (let start = 0; start < mentioning.rewritten.length; start += FINDINGS_PER_TRANSACTION) {
    db.write(() => rewriteFindings(mentioning.rewritten.slice(start, start + FINDINGS_PER_TRANSACTION)));
    await clock.sleep(PAUSE_MS);
  }
  while (db.write(() => removeNext(FINDINGS_PER_TRANSACTION)) === FINDINGS_PER_TRANSACTION)
    await clock.sleep(PAUSE_MS);

  // Once more, in one transaction, for whatever a worker has stored or sealed in the meantime.
  db.write(() => {
    const late = findMentions(context, eraser, { ...mentioning, rewritten: [] });
    removeTraces(late);
    rewriteFindings(late.rewritten);
    removeNext(Number.MAX_SAFE_INTEGER);
    if ('domain' in owner) removeRollups(db, owner.domain);
    if (!forgets) return;
    forgetWatches(context, forgets);
    forgetOrganisationsOf(context, forgets);
    done.records += forgetDomain(db, forgets);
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

/** What has to change outside the findings. Messages are given as they will be, and the history and records as writes. */
function findTraces(context: Context, eraser: Eraser, { sharingMachine }: Mentions) {
  const mentions = (text: string) => eraser.redact(text) !== text;

  const notes: Note[] = [];
  for (const note of otherNotes(context.db, eraser.owner)) {
    if (mentions(note.text) || (sharingMachine.has(note.finding) && eraser.namesMachine(note.text)))
      notes.push(note);
  }

  const actions = actionErasures(context.db, eraser);
  const erasedNotes = new Set(actions.events);
  for (const { seq, note, isOwn, isShared } of eventNotes(context.db, eraser.owner)) {
    if (isOwn || mentions(note) || (isShared && eraser.namesMachine(note))) erasedNotes.add(seq);
  }
  const history = [
    ...[...erasedNotes].map((seq) => () => eraseEventNote(context.db, seq)),
    ...teamNames(context.db)
      .filter(mentions)
      .map((name) => () => eraseTeamName(context.db, name)),
  ];

  const messages: { id: string; rest: Undelivered | null }[] = [];
  for (const message of messagesToErase(context.db)) {
    const routing = context.channels.find(({ name }) => name === message.channel)?.routing;
    const erasure = { context, eraser, message: { ...message, routing }, erasedNotes };
    const notice = typeOfNotice(context.notices, message.notice).erase(message.notice, erasure);
    const rest = notice && {
      ...message,
      notice,
      lastError: message.lastError && eraser.redact(message.lastError),
      accepted: message.accepted.filter((address) => !mentions(address)),
      refused: message.refused.filter((address) => !mentions(address)),
    };
    if (JSON.stringify(rest) !== JSON.stringify(message)) messages.push({ id: message.id, rest });
  }

  const records = [
    ...slotErasures(context.db, eraser),
    ...actions.writes,
    ...machineErasures(context.db, eraser),
  ];
  for (const stream of allStreams(context.db)) {
    const failure = eraseFromFailure(eraser, stream.failure);
    if (failure?.message !== stream.failure?.message)
      records.push(() => saveStream(context.db, { ...stream, failure }));
  }
  return { notes, history, messages, records };
}
