import { count } from '../../base/text/wording.ts';
import { DAY, HOUR, happenedWithin } from '../../base/time.ts';
import { LEAKBELL } from '../../cases/event.ts';
import { getCase } from '../../cases/table.ts';
import { isClosed } from '../../findings/finding.ts';
import { findIgnoreRule } from '../../findings/ignore.ts';
import { isRecent } from '../../findings/kinds/kind.ts';
import { domainsBeside } from '../../targets/domain.ts';
import { isExcepted, nearestDomain, type Query } from '../../targets/usernames.ts';
import type { DirectoryContext } from '../context.ts';
import { directorySlot } from '../status.ts';
import type { Action } from './action.ts';
import { actionsInLastHour, infectionDate, isOnlyHistory } from './action-table.ts';
import { type CaseDirectory, directoryOfCase, EXCEPTED, queryOrObjection } from './rules.ts';

/** Names that match no account use none of `perHour`, so they have a bound of their own. */
const SPARE_LOOKUPS_PER_HOUR = 100;

/** Undefined if the config has since given the case another directory, or none to act in. */
export function directoryOfAction(
  context: DirectoryContext,
  { caseId, organisation }: Action,
): CaseDirectory | undefined {
  const one = getCase(context.db, caseId);
  const caseDirectory = one && directoryOfCase(context, one);
  return caseDirectory?.organisation === organisation ? caseDirectory : undefined;
}

/** Whether the worker may send a stored action, by the rules as they are now. A string is the reason why not. */
export function judge(
  context: DirectoryContext,
  action: Action,
): { caseDirectory: CaseDirectory; query: Query } | string {
  const { db, settings, clock } = context;
  const { actor, username, signInName, caseId } = action;
  const caseDirectory = directoryOfAction(context, action);
  if (!caseDirectory || (actor === LEAKBELL && !caseDirectory.policy.auto))
    return 'containment has been switched off';
  const query = queryOrObjection(context, caseDirectory, username);
  if (typeof query === 'string') return query;
  if (signInName !== null && isExcepted(caseDirectory.policy.except, [signInName])) return EXCEPTED;
  // Only the command that asked for a reset sends it. Since that died, the person may have run it again.
  if (action.action === 'require-reset') return 'leakbell was stopped before it was sent';
  if (actor !== LEAKBELL) return { caseDirectory, query };

  const infectedAt = infectionDate(db, caseId);
  const doubt = objectionToDate(infectedAt, clock.now());
  if (doubt !== null) return `${doubt}, so it takes a person's confirmation`;
  if (query.mailDomain === null)
    return "a bare name may be somebody else's, so it takes a person's confirmation";
  // The infection's record lists every account on the machine, also those whose own findings are ignored.
  const { name: domain } = nearestDomain(query.mailDomain, settings.domains) ?? caseDirectory.domain;
  if (findIgnoreRule(settings.ignore, { kind: 'stealer', domain, subject: username }, clock.now()))
    return 'an ignore rule covers it';
  if (isOnlyHistory(db, caseId, username))
    return "it is known only from history, so it takes a person's confirmation";
  if (isClosed(getCase(db, caseId)?.status ?? 'dismissed')) return 'the case was closed first';
  return (
    limitReached(context, caseDirectory, action) ??
    keptForNewer(context, caseDirectory, action, infectedAt) ?? { caseDirectory, query }
  );
}

/** A later poll may bring today's infection, so those that are not recent never take the whole of `perHour`. */
function keptForNewer(
  { db, clock }: DirectoryContext,
  { policy }: CaseDirectory,
  action: Action,
  infectedAt: number | null,
): string | null {
  if (isRecent({ occurredAt: infectedAt }, clock.now())) return null;
  const { sentForOld } = actionsInLastHour(db, action, clock.now());
  return sentForOld < Math.max(1, policy.perHour - 1)
    ? null
    : 'the rest of the hourly limit is kept for newer infections';
}

/** The objection that the hourly limit is reached. People are told of that too, once an hour at most. */
function limitReached(
  context: DirectoryContext,
  { organisation, domain, policy }: CaseDirectory,
  action: Action,
): string | null {
  const { db, clock } = context;
  const { perHour } = policy;
  const { sent, asked } = actionsInLastHour(db, action, clock.now());
  const mostAsked = perHour + SPARE_LOOKUPS_PER_HOUR;
  if (sent < perHour && (action.accountId !== null || asked < mostAsked)) return null;

  const limit = sent < perHour ? count(mostAsked, 'lookup') : count(perHour, 'account');
  const slot = directorySlot(db, organisation);
  if (!happenedWithin(slot.get().limitToldAt, HOUR, clock.now()))
    db.write(() => {
      slot.update((before) => ({ ...before, limitToldAt: clock.now() }));
      context.note({
        key: `contain-limit/${organisation}`,
        title: `Automatic containment has stopped at its limit of ${limit} an hour`,
        advice:
          'The sessions of further accounts were not ended, and will not be later. Look at the open infections, and use "leakbell contain" on each.',
        domains: domainsBeside(domain),
      });
    });
  return `the limit of ${limit} an hour was reached`;
}

/** The sessions that an older infection stole have most likely lapsed, and its machine may be long gone. */
const OLDEST_DAYS = 90;

/** In UTC days, since most records carry only a day. */
export function daysOld(infectedAt: number, now: number): number {
  return Math.floor(now / DAY) - Math.floor(infectedAt / DAY);
}

/** Why an infection's date does not allow automatic containment; null if it does. */
function objectionToDate(infectedAt: number | null, now: number): string | null {
  if (infectedAt === null) return 'the infection has no date';
  const age = daysOld(infectedAt, now);
  // In a time zone east of UTC it may be tomorrow already.
  if (age < -1) return 'the infection is dated in the future';
  return age > OLDEST_DAYS ? `the infection is over ${OLDEST_DAYS} days old` : null;
}
