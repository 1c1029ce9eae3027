import { SECOND } from '../../base/time.ts';
import { caseToChange, Refused } from '../../cases/refusal.ts';
import { getCase } from '../../cases/table.ts';
import type { Actor } from '../../targets/actor.ts';
import type { DirectoryContext } from '../context.ts';
import { DirectoryError } from '../directory.ts';
import { withRetries } from '../status.ts';
import { type ActionName, progressOf } from './action.ts';
import { addAction, saveAction } from './action-table.ts';
import { carryOut, giveUp, lockOf } from './carry-out.ts';
import { accountDigest, type Offer } from './offer.ts';
import type { AccountOutcome, Containment, ContainRef } from './preview.ts';
import { checkContainable, previewContainment, withoutAbort } from './preview.ts';
import type { CaseDirectory } from './rules.ts';

const LONGEST_WAIT_FOR_LOCK = 60 * SECOND;
const LOCK_RETRY_MS = 100;

export const NOT_OFFERED = 'the preview did not offer it';

/** A case to contain, with what its preview offered. */
export interface Confirmation extends ContainRef {
  /** Absent for an order that follows no preview. Null if what came back is not a preview's, which is refused. */
  offer?: Offer | null;
}

/**
 * Acts on the accounts that were offered and that the rules still allow, and records each account's outcome as an event.
 * @throws Refused
 */
export async function contain(
  context: DirectoryContext,
  actor: Actor,
  { offer, ...ref }: Confirmation,
  action: ActionName,
): Promise<Containment> {
  const { db, clock } = context;
  const { caseDirectory } = checkContainable(context, actor, ref, action);
  if (offer !== undefined && offer?.action !== action)
    throw new Refused(
      'stale',
      'This does not confirm a preview of that action. Preview it, then confirm that.',
    );
  for (
    const giveUpAt = clock.now() + LONGEST_WAIT_FOR_LOCK;
    clock.now() < giveUpAt;
    await clock.sleep(LOCK_RETRY_MS)
  ) {
    const result = await db.withLock(lockOf(caseDirectory.organisation), async () => {
      // Under the lock, so that the second of two like requests is found to be stale.
      const preview = await previewContainment(context, actor, ref, action);
      const accounts = await actOn(
        withoutAbort(context),
        actor,
        caseDirectory,
        offer ? limitedTo(offer, preview) : preview,
      );
      return { ...preview, accounts, version: getCase(db, ref.caseId)?.version ?? preview.version };
    });
    if (result !== 'busy') return result;
  }
  throw new Refused('conflict', 'Other containment is under way in this directory. Try again in a minute.');
}

/** Refuses the accounts that the confirmed preview did not offer, such as those for which the directory was failing then. */
function limitedTo(offer: Offer, preview: Containment): Containment {
  const isOffered = ({ accountId }: AccountOutcome) =>
    accountId !== null && offer.accounts.includes(accountDigest(preview.caseId, accountId));
  const accounts = preview.accounts.map(
    (account): AccountOutcome =>
      account.state === 'planned' && !isOffered(account)
        ? { ...account, state: 'refused', reason: NOT_OFFERED }
        : account,
  );
  return { ...preview, accounts };
}

async function actOn(
  context: DirectoryContext,
  actor: Actor,
  { organisation, directory }: CaseDirectory,
  { caseId, action, accounts }: Containment,
): Promise<AccountOutcome[]> {
  const { db, clock } = context;
  const outcomes: AccountOutcome[] = [];
  let outage: DirectoryError | undefined;
  // Each is stored only when its turn comes, so a command that is stopped leaves no others for the worker to do.
  for (const account of accounts) {
    const { username, accountId, signInName } = account;
    const objection = account.state === 'refused' ? account.reason : null;
    // Nobody asked for it, so there is no refusal to record.
    if (objection === NOT_OFFERED) {
      outcomes.push(account);
      continue;
    }
    const sameAccount = outcomes.find((other) => accountId !== null && other.accountId === accountId);
    const stored = db.write(() => {
      // Erasure may have removed the case since the preview.
      caseToChange(context, actor, { caseId });
      const added = addAction(db, {
        caseId,
        organisation,
        action,
        actor: actor.name,
        username,
        queuedAt: clock.now(),
      });
      saveAction(db, Object.assign(added, { accountId, signInName }, sameAccount && { state: 'merged' }));
      if (!sameAccount && objection !== null) giveUp(context, added, objection);
      return added;
    });
    if (sameAccount)
      outcomes.push({
        ...account,
        state: sameAccount.state,
        reason: sameAccount.reason,
        hasFailed: sameAccount.hasFailed,
      });
    else if (objection !== null) outcomes.push(account);
    else {
      const result =
        outage ?? (await withRetries(context, organisation, () => carryOut(context, directory, stored)));
      if (result instanceof DirectoryError) {
        outage = result;
        giveUp(context, stored, result.message);
      }
      outcomes.push({ ...account, ...progressOf(stored), hasFailed: stored.state !== 'done' });
    }
  }
  return outcomes;
}
