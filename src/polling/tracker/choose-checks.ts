import { isRefusal } from '../../vendor/failure.ts';
import type { Check } from '../../vendor/sources/source.ts';
import { checkedAtOf, isCatchingUp, type ListState, readerOf, recordOf } from './list.ts';
import { isRuledOut, type VendorFacts } from './tracking.ts';
import { isDistrusted, isProven } from './trust.ts';
import { isStaffOnly, isWindowPartlyBlind } from './window.ts';

/** The checks that a list makes regularly. */
export interface ChosenChecks {
  main: Check;
  /** They look for what the main check may not see: at its pace, or only hourly while it can be relied on. */
  others: Check[];
  isMainReliedOn: boolean;
}

export function chooseChecks(list: ListState, facts: VendorFacts): ChosenChecks {
  const { now, mayProbe, usesDates, trust } = facts;
  const paging = facts.pagingOf('read');
  const isRead = recordOf(list, readerOf(list)).checkedAt !== null;
  const works = (check: Check) => mayProbe && check in list.checks && !isOut(list, check);
  const counts = (['recent', 'whole'] as const).filter(
    (count) =>
      (count === 'recent' ? usesDates : isRead) && works(count) && !isRuledOut(list, count, paging, now),
  );
  const isCharged = paging.emptyReplies === 'charged';
  const isWindowTrusted = works('window') && !isDistrusted(trust.window, now);
  const isWindowMain =
    isWindowTrusted &&
    !isStaffOnly(list, now) &&
    (counts.length === 0 || !isRuledOut(list, 'window', paging, now));
  // The recent count is the main check only in the window's place, for a fresh infection must never wait for a full
  // read. Where every probe is paid for, though, the count that sees rows of any date is the better buy.
  const bestCount = list.checks.window && !isCharged ? counts[0] : counts.at(-1);
  const main = isWindowMain ? 'window' : (bestCount ?? readerOf(list));
  const isMainReliedOn = isWindowMain && isProven(trust.window) && !isWindowInDoubt(list, now);

  const others: Check[] = isCharged ? counts.slice(isMainReliedOn ? counts.length : -1) : [...counts];
  if (works('window')) others.unshift('window');
  // Nothing else would see an old-dated row.
  if (main === 'recent' && !isWindowTrusted && isRead && counts.length === 1) others.push('read');
  return { main, others: others.filter((check) => check !== main), isMainReliedOn };
}

/** A failure that the list's other checks share is an outage, and no reason to change checks. */
function isOut(list: ListState, check: Check): boolean {
  const failure = list.tasks[check]?.failure;
  return !!failure && (isRefusal(failure) || (checkedAtOf(list) ?? 0) > failure.since);
}

function isWindowInDoubt(list: ListState, now: number): boolean {
  return !!list.tasks.window?.failure || isCatchingUp(list) || isWindowPartlyBlind(list, now);
}
