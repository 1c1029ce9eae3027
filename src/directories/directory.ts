import { setMaxListeners } from 'node:events';
import type { Fetch } from '../base/http/http.ts';
import { normalise } from '../base/text/match.ts';
import type { Clock } from '../base/time.ts';
import type { ActionName } from './containment/action.ts';

/** Each date is absent if the directory does not show it. A newer password proves neither who chose it nor that a machine is clean. */
export interface PasswordDates {
  /** The password really was changed at this time. */
  passwordChangedAt?: number;
  /** The password has not been changed after this time. */
  passwordUnchangedSince?: number;
}

/** Each field is absent if the directory does not show it. */
export interface Details extends PasswordDates {
  /** The account has an admin role in this directory. It may have one elsewhere either way. */
  admin?: boolean;
  mfa?: boolean;
  /** `admin` or the dates could not be read just now, and asking again soon may tell them. */
  isPartial?: boolean;
}

/** Of the `Details`, it has those that a search returns. `detailsOf` reads the others. */
export interface Account extends Details {
  id: string;
  signInName: string;
  /** The address that its mail is for, if it has one. */
  primaryAddress: string | null;
  /** Normalised. */
  aliases: string[];
  /** The normalised names of its Windows domain, such as `corp` for `CORP\jdoe`, where the directory knows them. */
  windowsDomains?: string[];
  createdAt: number | null;
  enabled: boolean;
  /** Its home is another directory, so this one neither knows its state nor holds its sessions. */
  isGuest: boolean;
  /** Why requiring a new password here would do nothing, as a lower-case clause. Null if it would work. */
  resetObjection: string | null;
}

/** Of the accounts that a search found: the one that signs in with `name`, or else all that have it as an alias. */
export function matchesFor(name: string, found: Account[]): Account[] {
  const signingIn = found.find(({ signInName }) => normalise(signInName) === name);
  return signingIn ? [signingIn] : found.filter(({ aliases }) => aliases.includes(name));
}

export const PASSWORD_ELSEWHERE =
  'its password is kept elsewhere, such as in Active Directory, and must be reset there';

export interface PermissionCheck {
  /** What it is needed for, beside reading users. */
  purpose: 'admins' | 'disabled-accounts' | 'password-dates' | ActionName;
  /** As the directory's console calls it. */
  permission: string;
  /** Null where that could not be told. */
  isGranted: boolean | null;
  remark?: string;
}

/** One organisation's directory. A method that cannot do its job rejects with a `DirectoryError`. */
export interface Directory {
  /** The product's name. */
  label: string;
  /** What it can do to an account, the mildest first. Nothing else is offered, or passed to `act`. */
  actions: readonly ActionName[];
  /**
   * The account that signs in with a name, or else those that have it as an alias or a short name. Null if the
   * directory cannot be asked for such a name.
   * @param name normalised vendor text
   */
  find(name: string, signal: AbortSignal): Promise<Account[] | null>;
  /** Finds an account even after a rename. Undefined if it has been deleted. */
  findById(id: string, signal: AbortSignal): Promise<Account | undefined>;
  /** Whether an address at this domain that `find` misses is surely no account. False in doubt, and on a failure. */
  knowsAllAt(domain: string, signal: AbortSignal): Promise<boolean>;
  /** What takes more calls or permissions than `find`. It never rejects: what it cannot read is absent. */
  detailsOf(account: Account, signal: AbortSignal): Promise<Details>;
  act(action: ActionName, accountId: string): Promise<void>;
  /** True if the account shows that a call made at `sentAt` took effect. False proves nothing. */
  shows(action: ActionName, accountId: string, sentAt: number, signal: AbortSignal): Promise<boolean>;
  /** Signs in and reads one user, if there is one. */
  anyAccount(signal: AbortSignal): Promise<Account | undefined>;
  /** It changes nothing, and never rejects. With an account, it tries what can be tried by reading. */
  checkPermissions(account: Account | undefined, signal: AbortSignal): Promise<PermissionCheck[]>;
}

export interface DirectoryIo {
  fetch: Fetch;
  clock: Clock;
}

/** Its message is a lower-case clause with the cause and the fix. Of a reply, it quotes only the error code. */
export class DirectoryError extends Error {
  /**
   * - `refused`: nothing was done, and asking again will not help.
   * - `busy`: nothing was done, and it may work later.
   * - `lost`: the request may have been carried out.
   */
  readonly kind: 'refused' | 'busy' | 'lost';
  readonly retryAfterMs: number;

  constructor(kind: DirectoryError['kind'], message: string, retryAfterMs = 0) {
    super(message);
    this.kind = kind;
    this.retryAfterMs = retryAfterMs;
  }
}

/** The directory knows the caller, who may not do this, or not to this account. */
export class Forbidden extends DirectoryError {
  constructor(message: string) {
    super('refused', message);
  }
}

/** For `catch`: any other error is leakbell's own, and is thrown again. */
export function asDirectoryError(error: unknown): DirectoryError {
  if (error instanceof DirectoryError) return error;
  throw error;
}

/** Rejects when `signal` aborts, and lets `work` run on. It is for work that is shared, or cannot be cancelled. */
export function unlessAborted<Value>(
  work: Promise<Value>,
  signal: AbortSignal | undefined,
  reason: string,
): Promise<Value> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(new DirectoryError('busy', reason));
    if (signal?.aborted) giveUp();
    // Each listener goes when its work ends, but lookups side by side have more at once than Node expects.
    if (signal) setMaxListeners(0, signal);
    signal?.addEventListener('abort', giveUp);
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', giveUp));
  });
}

/** Tests a permission by the outcome of a read that needs it. */
export function tryPermission(
  read: Promise<unknown>,
): Promise<Pick<PermissionCheck, 'isGranted' | 'remark'>> {
  return read.then(
    () => ({ isGranted: true }),
    (error) => {
      const { kind, message } = asDirectoryError(error);
      return { isGranted: kind === 'refused' ? false : null, remark: message };
    },
  );
}
