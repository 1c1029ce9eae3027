import { normalise } from '../base/text/match.ts';
import { happenedWithin, MINUTE, SECOND } from '../base/time.ts';
import type { Action } from './containment/action.ts';
import type { DirectoryContext } from './context.ts';
import { asDirectoryError, type Directory, type DirectoryError, Forbidden } from './directory.ts';
import { directorySlot } from './status.ts';

// Tracks whether leakbell may end sessions in each directory, which can fail while lookups work.

const TIMEOUT = 5 * SECOND;

export function recordActing({ db }: DirectoryContext, { organisation, action }: Action): void {
  const slot = directorySlot(db, organisation);
  if (action === 'revoke-sessions' && slot.get().cannotAct)
    slot.update((before) => ({ ...before, cannotAct: null }));
}

/** Raises a health problem if the permission is missing, or if the refused account is no admin. Refusals for admins are expected. */
export async function recordRefusal(
  { db, clock }: DirectoryContext,
  directory: Directory,
  { organisation, action, signInName }: Action,
  refusal: DirectoryError,
): Promise<void> {
  const slot = directorySlot(db, organisation);
  if (action !== 'revoke-sessions' || signInName === null || slot.get().cannotAct) return;
  const isMissing = (await mayEndSessions(directory)) === false;
  if (!isMissing && !(refusal instanceof Forbidden && (await isOrdinary(directory, signInName)))) return;
  const now = clock.now();
  const cannotAct = { reason: refusal.message, since: now, checkedAt: isMissing ? now : null };
  slot.update((before) => ({ ...before, cannotAct }));
}

/** Asks once a minute whether a missing permission has been granted. */
export async function probePermissions({ db, clock, directories }: DirectoryContext): Promise<void> {
  const probes = [...directories].map(async ([organisation, directory]) => {
    const slot = directorySlot(db, organisation);
    const checkedAt = slot.get().cannotAct?.checkedAt ?? null;
    if (checkedAt === null || happenedWithin(checkedAt, MINUTE, clock.now())) return;
    const isGranted = await mayEndSessions(directory);
    slot.update(({ cannotAct, ...rest }) => ({
      ...rest,
      cannotAct: cannotAct && !isGranted ? { ...cannotAct, checkedAt: clock.now() } : null,
    }));
  });
  await Promise.all(probes);
}

async function isOrdinary(directory: Directory, signInName: string): Promise<boolean> {
  const signal = AbortSignal.timeout(TIMEOUT);
  const found = await directory
    .find(normalise(signInName), signal)
    .catch((error) => void asDirectoryError(error));
  const account = found?.[0];
  return (
    account !== undefined && { ...account, ...(await directory.detailsOf(account, signal)) }.admin === false
  );
}

async function mayEndSessions(directory: Directory): Promise<boolean | null> {
  const checks = await directory.checkPermissions(undefined, AbortSignal.timeout(TIMEOUT));
  return checks.find(({ purpose }) => purpose === 'revoke-sessions')?.isGranted ?? null;
}
