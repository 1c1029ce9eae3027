import { FAILURE_REASONS } from '../../vendor/failure.ts';

// What the coverage record says of a watch. The keys are stored.

/** Why a check is late. The next check ends it. */
const LATE = {
  ...FAILURE_REASONS,
  'no-worker': 'no worker ran',
  credits: 'the credits were spent',
  fault: 'leakbell could not use its database',
  late: 'polls were late',
};

/** Why rows may be missed or late, although the checks come on time. */
const LASTING = {
  sandbox: "the data is made up by the vendor's sandbox",
  unlisted: "not on the vendor's watchlist",
  'first-read': 'the first read is not finished',
  slow: 'findings are slower than the promised delay',
  suspect: "the vendor's replies contradict what is known",
  counts: 'some checks keep failing',
  'customer-site': 'outside addresses are left out at a host that looks like a customer site',
  'unreadable-rows': 'some rows cannot be read',
};

/** Lower-case phrases. */
export const GAP_REASONS = { ...LATE, ...LASTING };

export type GapCause = keyof typeof GAP_REASONS;

/** `off`: outside the plan. `ended`: no longer in the config. */
export type WatchState = 'watched' | 'off' | 'ended' | GapCause;

/** A state that lasts until the next change. */
export interface Change {
  at: number;
  state: WatchState;
}

export function isGap(state: WatchState): state is GapCause {
  return state in GAP_REASONS;
}

export function isLate(state: WatchState): boolean {
  return state in LATE;
}
