import { SECOND } from '../../base/time.ts';
import type { PasswordDates } from '../directory.ts';

/** An account's first password is set a moment after the account is made. */
const CREATION = 10 * SECOND;

/**
 * What the time at which a directory says a password was set proves. The account's creation is no change, since a
 * migration brings the old password along.
 * @param mayHaveOtherCause whether something other than a new password, such as requiring one, may have moved the time
 */
export function passwordDates(
  setAt: number | null,
  createdAt: number | null,
  mayHaveOtherCause = false,
): PasswordDates {
  // Active Directory erases a date by making it the year 1601, and other directories copy that.
  if (setAt === null || setAt <= 0) return {};
  const isCreation = createdAt !== null && Math.abs(setAt - createdAt) <= CREATION;
  return {
    passwordUnchangedSince: setAt,
    ...(!isCreation && !mayHaveOtherCause && { passwordChangedAt: setAt }),
  };
}
