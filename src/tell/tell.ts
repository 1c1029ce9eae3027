import type { Account } from '../accounts/account.ts';
import { accountsNamed } from '../accounts/marking.ts';
import { countAccounts, iterateAccounts } from '../accounts/queries.ts';
import type { Leak } from '../accounts/state.ts';
import { groupBy } from '../base/group-by.ts';
import { ago, number } from '../base/text/wording.ts';
import { caseName } from '../cases/case.ts';
import { domainIn } from '../cases/organisations.ts';
import { caseToChange, Refused } from '../cases/refusal.ts';
import { restoreSlot } from '../db/restore.ts';
import { accountDigest } from '../directories/containment/offer.ts';
import { withoutAbort } from '../directories/containment/preview.ts';
import { isFromSandbox } from '../directories/containment/sandbox.ts';
import type { DirectoryContext } from '../directories/context.ts';
import { forEachAtOnce } from '../directories/match.ts';
import { traitsOf } from '../findings/kinds/kinds.ts';
import type { Actor } from '../targets/actor.ts';
import { organisationKeyOf, type WatchedDomain } from '../targets/domain.ts';
import { subjectOf, textOf } from './letter.ts';
import { exposedLeaks, letterOf, queueLetter } from './notice.ts';
import {
  createRecipientFinder,
  isTransient,
  OBJECTIONS,
  type Objection,
  type Recipient,
} from './recipient.ts';
import { earlierTelling, replaceTelling, type Telling } from './table.ts';

// What a person on the team asks for: to see the notices of a case, and to send them.

export interface TellRef {
  caseId: number;
  /** As typed. Without them, every exposed account of the case. */
  accounts?: string[];
}

/** What would be done, or was done, for one person. `account` is raw vendor text, and the rest is inert. */
export interface PersonOutcome {
  account: string;
  /** One that `failed` may get its notice at another try. */
  state: 'planned' | 'queued' | 'left-out' | 'failed';
  /** A lower-case clause: where it goes, or why it does not. */
  remark: string;
  /** Null if the person has had the notice, or if it could reach the wrong person even by hand. */
  notice: { subject: string; text: string } | null;
  /** Stands for the address of a planned notice. The confirmation must bring it back. */
  digest?: string;
  /** The id of a queued notice's row in `tellings`. */
  telling?: number;
}

export interface CaseNotices {
  caseId: number;
  /** False without `tell`, when the notices are only there to copy. */
  canSend: boolean;
  /** For whoever is about to send them. */
  caution: string | null;
  people: PersonOutcome[];
}

type Found = { account: Account; recipient: Recipient | Objection };

const MOST_PEOPLE = 1000;
const NOT_OFFERED = 'the last preview did not offer it, so preview again';
const THIEF_MAY_READ =
  'Whoever took these passwords may be reading the mail. Reset the password first, or speak to the person.';

/**
 * Asks the directory, and changes nothing.
 * @throws Refused
 */
export async function previewNotices(
  context: DirectoryContext,
  actor: Actor,
  ref: TellRef,
): Promise<CaseNotices> {
  const { domain, accounts, heading } = checkTellable(context, actor, ref);
  const found = await findRecipients(context, actor, domain, ref.caseId, accounts);
  return { ...heading, people: outcomesOf(context, actor, domain, ref.caseId, found) };
}

/**
 * Puts a notice in the outbox for each person who has had none about the case.
 * @param offered the digests that a preview gave; only those people are mailed
 * @throws Refused
 */
export async function sendNotices(
  context: DirectoryContext,
  actor: Actor,
  ref: TellRef,
  offered?: string[],
): Promise<CaseNotices> {
  const { db, clock } = context;
  const { caseId } = ref;
  const { domain, accounts, heading } = checkTellable(context, actor, ref);
  const via = domain.organisation?.tell?.via;
  if (via === undefined)
    throw new Refused('invalid', 'Nothing was sent, since the organisation has no "tell" in the config.');
  if (restoreSlot(db).get().isDue)
    throw new Refused('conflict', 'A backup was restored. Start the worker, then try again.');
  const found = await findRecipients(context, actor, domain, caseId, accounts);

  // All is read again under the write lock: somebody else may have told or erased a person in the meantime.
  const people = db.write(() =>
    outcomesOf(context, actor, domain, caseId, found, (planned, address, leaks) => {
      const { account, digest = '' } = planned;
      if (offered && !offered.includes(digest))
        return { account, state: 'failed', remark: NOT_OFFERED, notice: null };
      const row = { caseId, account, address, isReminder: 0, actor: actor.name, wantedAt: clock.now() };
      const id = replaceTelling(db, row);
      queueLetter(
        context,
        { id, address, via, organisation: organisationKeyOf(domain) },
        letterOf(domain, account, leaks),
        leaks,
      );
      return { ...planned, state: 'queued', telling: id };
    }),
  );
  return { ...heading, people };
}

function checkTellable(context: DirectoryContext, actor: Actor, { caseId, accounts: names }: TellRef) {
  const { db, settings } = context;
  const { kind, organisation } = caseToChange(context, actor, { caseId });
  const name = caseName(caseId);
  const domain = domainIn(settings, organisation);
  if (traitsOf(kind).subjectIs !== 'account')
    throw new Refused('invalid', `${name} is about no account, so there is nobody to tell.`);
  if (!domain) throw new Refused('invalid', `The organisation of ${name} is no longer in the config.`);
  if (isFromSandbox(db, caseId))
    throw new Refused('invalid', `${name} holds made-up data from the vendor's sandbox, so nobody is told.`);

  const exposed = { caseId, states: ['exposed' as const] };
  if ((names?.length ?? countAccounts(context, actor, exposed).total) > MOST_PEOPLE)
    throw new Refused(
      'invalid',
      `${name} has over ${number(MOST_PEOPLE)} exposed accounts. Choose the ones to tell.`,
    );
  return {
    domain,
    accounts: names
      ? accountsNamed(context, actor, names, caseId)
      : [...iterateAccounts(context, actor, exposed)],
    heading: {
      caseId,
      canSend: domain.organisation?.tell !== undefined,
      caution: kind === 'stealer' ? THIEF_MAY_READ : null,
    },
  };
}

async function findRecipients(
  context: DirectoryContext,
  actor: Actor,
  domain: WatchedDomain,
  caseId: number,
  accounts: Account[],
): Promise<Found[]> {
  const find = createRecipientFinder(withoutAbort(context), domain);
  const found = accounts.map((account): Found => ({ account, recipient: 'no-address' }));
  await forEachAtOnce(found, async (one) => {
    const { account } = one;
    if (!earlierTelling(context.db, caseId, [account.name, ...account.aliases]))
      one.recipient = await find(account, exposedLeaks(context, actor, account, caseId));
  });
  return found;
}

/** Accounts that turn out to be one person's share one notice. */
function outcomesOf(
  context: DirectoryContext,
  actor: Actor,
  domain: WatchedDomain,
  caseId: number,
  found: Found[],
  send?: (planned: PersonOutcome, address: string, leaks: Leak[]) => PersonOutcome,
): PersonOutcome[] {
  const byPerson = groupBy(found, (one) => (typeof one.recipient === 'string' ? one : one.recipient.address));
  return [...byPerson.values()].map((own) => {
    const { account: first, recipient } = own[0];
    const account = first.name;
    const leftOut = (remark: string): PersonOutcome => ({ account, state: 'left-out', remark, notice: null });
    const names = own.flatMap((one) => [one.account.name, ...one.account.aliases]);
    if (typeof recipient !== 'string') names.push(recipient.address);
    const earlier = earlierTelling(context.db, caseId, names);
    if (earlier) return leftOut(earlierPhrase(earlier, context.clock.now()));

    const leaks = own.flatMap(({ account, recipient }) =>
      exposedLeaks(context, actor, account, caseId).filter(
        (leak) => typeof recipient === 'string' || recipient.owns(leak),
      ),
    );
    if (leaks.length === 0) return leftOut('it is not exposed in this case');
    const letter = letterOf(domain, account, leaks);
    const notice = { subject: subjectOf(letter), text: textOf(letter, actor.scope === null) };
    if (typeof recipient === 'string') {
      const outcome = leftOut(OBJECTIONS[recipient]);
      if (isTransient(recipient)) return { ...outcome, state: 'failed' };
      return recipient === 'no-address' ? { ...outcome, notice } : outcome;
    }
    const { address, isVerified } = recipient;
    const remark = `to ${address}${isVerified ? '' : ', which no directory or people file has verified'}`;
    const planned = {
      account,
      state: 'planned',
      remark,
      notice,
      digest: accountDigest(caseId, address),
    } as const;
    return send ? send(planned, address, leaks) : planned;
  });
}

function earlierPhrase({ sentAt }: Telling, now: number): string {
  return sentAt === null ? 'a notice is in the outbox already' : `told already, ${ago(sentAt, now)}`;
}
