import { answersOf, evidenceIn } from '../accounts/answers.ts';
import { leaksOf } from '../accounts/leaks.ts';
import { type AccountKey, accountNamed, aliasesOf } from '../accounts/names.ts';
import { isUnchanged, type Leak, stateOf } from '../accounts/state.ts';
import { isBeingRead } from '../alerts/outbox/items.ts';
import { removeMessage } from '../alerts/outbox/messages.ts';
import { count } from '../base/text/wording.ts';
import { DAY, HOUR, happenedWithin, MINUTE } from '../base/time.ts';
import { type Case, caseName } from '../cases/case.ts';
import { recordChange } from '../cases/changes.ts';
import { LEAKBELL } from '../cases/event.ts';
import { domainIn } from '../cases/organisations.ts';
import { getCase } from '../cases/table.ts';
import { isFromSandbox } from '../directories/containment/sandbox.ts';
import type { DirectoryContext } from '../directories/context.ts';
import { createPace } from '../directories/pace.ts';
import { isUnavailable } from '../directories/status.ts';
import type { Sighting } from '../findings/finding.ts';
import type { Filed } from '../findings/seen-set.ts';
import { EVERYBODY } from '../targets/actor.ts';
import { domainsBeside, organisationKeyOf, type TellPolicy, type WatchedDomain } from '../targets/domain.ts';
import { exposedLeaks, LONGEST_WAIT, letterOf, queueLetter, REMIND_AFTER } from './notice.ts';
import { createRecipientFinder, isTransient, type Recipient } from './recipient.ts';
import type { Telling } from './table.ts';
import {
  addTelling,
  countQueued,
  dueTellings,
  earlierTelling,
  getTelling,
  giveUpAll,
  giveUpUnqueued,
  setDue,
  wasRemindedAfter,
} from './table.ts';

// What the worker sends: the notices of `tell.auto`, reminders, and those that a mail server has deferred.

const LONGEST_RUN = MINUTE;
const AFTER_FAILURE = 5 * MINUTE;

interface Due {
  telling: Telling;
  one: Case;
  domain: WatchedDomain;
  policy: TellPolicy;
  account: AccountKey;
  leaks: Leak[];
}

/**
 * Call it inside the `write` that stores the findings.
 * @param news neither history nor ignored
 */
export function queueTellings({ db, settings, clock }: DirectoryContext, news: Filed<Sighting>[]): void {
  for (const { sighting, caseId } of news) {
    const domain = settings.domains.get(sighting.domain);
    if (!domain?.organisation?.tell?.auto || isFromSandbox(db, caseId)) continue;
    if ((sighting.kind !== 'combolist' && sighting.kind !== 'breach') || sighting.details.label) continue;
    const account = accountNamed(db, organisationKeyOf(domain), sighting.subject).name;
    addTelling(db, { caseId, account, isReminder: 0, actor: LEAKBELL, address: null, wantedAt: clock.now() });
  }
}

/** What waited in a backup may have been sent in the time that was lost. Call it inside `write`. */
export function dropTellings({ db }: DirectoryContext): void {
  for (const message of giveUpAll(db)) removeMessage(db, message);
}

/** Puts what is due in the outbox, for up to a minute. */
export async function tellDue(context: DirectoryContext): Promise<void> {
  const { db, clock, signal } = context;
  const startedAt = clock.now();
  const next = () =>
    !signal.aborted &&
    happenedWithin(startedAt, LONGEST_RUN, clock.now()) &&
    dueTellings(db, clock.now(), 1)[0];
  if (!next()) return;
  const paced = createPace(clock, () => undefined);
  await db.withLock('tell', async () => {
    for (let telling = next(); telling; telling = next()) {
      const { id } = telling;
      const due = db.write(() => review(context, id));
      if (due) await paced(() => tellOne(context, due));
      await clock.sleep(0);
    }
  });
}

async function tellOne(context: DirectoryContext, { telling, domain, account, leaks }: Due): Promise<void> {
  const { db, clock } = context;
  const recipient = await createRecipientFinder(context, domain)(account, leaks);
  db.write(() => {
    // The person may have been told, or erased, while the directory was asked.
    const due = review(context, telling.id);
    if (!due) return;
    const isWorthRetrying = typeof recipient === 'string' && isTransient(recipient);
    setDue(db, telling.id, isWorthRetrying ? clock.now() + AFTER_FAILURE : null);
    if (typeof recipient !== 'string') queueIfAllowed(context, due, recipient);
  });
}

/** Answers a telling that is to be sent now. Any other is given up, or made due later. */
function review(context: DirectoryContext, id: number): Due | undefined {
  const { db, settings, clock } = context;
  const telling = getTelling(db, id);
  const one = telling && getCase(db, telling.caseId);
  if (!telling || !one || telling.dueAt === null) return undefined;
  const domain = domainIn(settings, one.organisation);
  const policy = domain?.organisation?.tell;
  if (!domain || !policy || !happenedWithin(telling.wantedAt, LONGEST_WAIT, clock.now()))
    return void setDue(db, id, null);

  const account = accountNamed(db, one.organisation, telling.account);
  const evidence = evidenceIn(answersOf(db, account));
  const leaks = exposedLeaks(context, EVERYBODY, account, one.id).filter(
    (leak) => !telling.isReminder || (leak.class === 'company' && isUnchanged(leak, evidence)),
  );
  const due = { telling, one, domain, policy, account, leaks };
  if (leaks.length === 0 || !isWanted(context, due)) return void setDue(db, id, null);
  const wait = waitOf(context, due);
  return wait > 0 ? void setDue(db, id, clock.now() + wait) : due;
}

function isWanted(context: DirectoryContext, { telling, one, policy, account }: Due): boolean {
  const { db, directories, clock } = context;
  const evidence = evidenceIn(answersOf(db, account));
  // Several cases of one person end in one reminder.
  if (telling.isReminder)
    return directories.has(one.organisation) && !wasRemindedAfter(db, telling, clock.now() - REMIND_AFTER);
  if (telling.actor !== LEAKBELL) return true;
  const mayBeReadByThief = leaksOf(context, account).some(
    (leak) => leak.kind === 'stealer' && leak.class !== 'work' && stateOf(leak, evidence) === 'exposed',
  );
  return policy.auto && evidence.goneAt === null && !mayBeReadByThief;
}

/** A notice waits until its case is read and its account looked up. A reminder needs a lookup from after it fell due. */
function waitOf(context: DirectoryContext, { telling, one, account }: Due): number {
  const { db, directories } = context;
  if (isBeingRead(db, one.id)) return MINUTE;
  if (!directories.has(one.organisation)) return 0;
  if (isUnavailable(context, one.organisation)) return AFTER_FAILURE;
  const answeredAt = answersOf(db, account).directory?.at;
  if (telling.isReminder) return answeredAt !== undefined && answeredAt >= telling.wantedAt ? 0 : HOUR;
  return answeredAt === undefined ? AFTER_FAILURE : 0;
}

function queueIfAllowed(context: DirectoryContext, due: Due, { address, isVerified, owns }: Recipient): void {
  const { db, clock } = context;
  const { telling, one, domain, policy, account } = due;
  const { id, isReminder, actor } = telling;
  const leaks = due.leaks.filter(owns);
  if (leaks.length === 0 || (telling.address ?? address) !== address || (actor === LEAKBELL && !isVerified))
    return;
  if (!isReminder && earlierTelling(db, one.id, [address, account.name, ...aliasesOf(db, account)])) return;
  const isOverLimit =
    telling.address === null &&
    countQueued(db, one.organisation, LEAKBELL, clock.now() - DAY) >= policy.perDay;
  const letter = { ...letterOf(domain, account.name, leaks), isReminder: isReminder === 1 };
  if (isOverLimit) stopAtLimit(context, due);
  else queueLetter(context, { id, address, via: policy.via, organisation: one.organisation }, letter, leaks);
}

/** The rest of the case is left to a person, who can judge whether so many notices are right. */
function stopAtLimit(context: DirectoryContext, { one, domain, policy }: Due): void {
  const { db, clock } = context;
  const at = clock.now();
  const title = `Automatic notices stopped at ${count(policy.perDay, 'person', 'people')} in a day`;
  const advice = `Not everybody in ${caseName(one.id)} was told. "leakbell tell ${caseName(one.id)}" shows who is left.`;
  giveUpUnqueued(db, one.id);
  recordChange(context, one, { at, actor: LEAKBELL, type: 'updated', note: `${title}. ${advice}` });
  context.note({ key: 'tell-limit', title, advice, domains: domainsBeside(domain) });
}
