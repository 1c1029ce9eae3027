import { DAY, isAhead } from '../base/time.ts';
import type { Novelty } from '../findings/finding.ts';
import { providerAt } from '../targets/company-login.ts';
import { type Answers, evidenceIn, sourceIn } from './answers.ts';
import {
  type Evidence,
  evidenceOn,
  exposureOf,
  isContradicted,
  type Leak,
  leakDate,
  loginKey,
  stateOf,
} from './state.ts';

// What is worth an alert, given what is known of an account. These rules are pure.

const OLD_INFECTION = 90 * DAY;

export function isOldInfection(datedAt: number | null, now: number): boolean {
  return datedAt !== null && now - datedAt > OLD_INFECTION;
}

/**
 * Whether a combolist or breach row is news. Null for an ordinary first sighting.
 * @param earlier all of the account's records, oldest first
 */
export function noveltyOf(row: Leak, earlier: Leak[], evidence: Evidence, now: number): Novelty | null {
  const ofLogin = earlier.filter(
    (one) => loginKey(one) === loginKey(row) && evidenceOn(one, evidence) === evidenceOn(row, evidence),
  );
  const isExposed = stateOf(row, evidence) === 'exposed';
  if (ofLogin.length === 0) {
    if (isExposed) return null;
    return row.class === 'company' && providerAt(row.site) === undefined ? 'own-host' : 'dead';
  }

  const leaks = ofLogin.filter(({ novelty }) => novelty !== 'known');
  if (!isExposed || row.class === 'private') return 'known';
  // Retention has removed the leak that the other rows repeat, so nothing shows that this one was dealt with.
  if (leaks.length === 0) return null;
  const exposed = leaks.filter((one) => stateOf(one, evidence) === 'exposed');
  if (exposed.length > 0) {
    const wasTold = leaks.some(({ novelty }) => novelty === 'still-works');
    return !wasTold && exposed.every((one) => isContradicted(one, evidence)) ? 'still-works' : 'known';
  }

  const sinceInfection = earlier.slice(earlier.findLastIndex(({ kind }) => kind === 'stealer') + 1);
  if (sinceInfection.some((one) => one.novelty === 'new-password' && leaks.includes(one))) return 'known';
  const { state } = exposureOf(leaks, evidence);
  const isAfterResolving = leaks.every(
    ({ decision }) => decision === null || decision.at < leakDate(row) || isAhead(decision.at, now, DAY),
  );
  // A row that is exposed although its login is `changed` is dated after that change.
  return state === 'changed' || (state === 'done' && isAfterResolving) ? 'new-password' : 'known';
}

/**
 * Why an infection needs less haste, if it does.
 * @param logins all of the organisation's on the machine, each with what is known of its account
 */
export function reasonToLowerInfection(
  datedAt: number | null,
  logins: { leak: Leak; answers: Answers }[],
  now: number,
): string | null {
  if (!logins.every(({ leak, answers }) => ['changed', 'gone'].includes(stateOf(leak, evidenceIn(answers)))))
    return null;
  const isMissing = (answers: Answers) =>
    sourceIn(answers) === 'directory' && answers.directory?.facts.account === 'missing';
  if (logins.every(({ leak, answers }) => leak.class === 'private' && isMissing(answers)))
    return 'none of its accounts exists, and it held no company or work login';
  return isOldInfection(datedAt, now)
    ? 'it is over 90 days old, and each account on it has a new password or is gone'
    : null;
}
