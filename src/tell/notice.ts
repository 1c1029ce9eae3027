import { answersOf, evidenceIn } from '../accounts/answers.ts';
import { type AccountKey, accountNamed } from '../accounts/names.ts';
import { leaksFor } from '../accounts/queries.ts';
import { type Leak, stateOf } from '../accounts/state.ts';
import type { AlertContext } from '../alerts/context.ts';
import { type NoticeType, PRIORITY } from '../alerts/notice.ts';
import { addMessage } from '../alerts/outbox/messages.ts';
import { DAY, happenedWithin, MINUTE } from '../base/time.ts';
import { recordChange } from '../cases/changes.ts';
import type { CaseContext } from '../cases/context.ts';
import { LEAKBELL } from '../cases/event.ts';
import { domainIn } from '../cases/organisations.ts';
import { getCase } from '../cases/table.ts';
import { restoreSlot } from '../db/restore.ts';
import { isErasedAccount } from '../findings/eraser.ts';
import { mentions } from '../findings/traces.ts';
import { EVERYBODY, type Reader } from '../targets/actor.ts';
import type { WatchedDomain } from '../targets/domain.ts';
import { type Letter, loginsIn, subjectOf, textOf } from './letter.ts';
import { addTelling, getTelling, markQueued, markSent, setDue } from './table.ts';

/** What one person is told of their own logins. It has no form for a team's channel. */
export interface TellNotice extends Letter {
  type: 'tell';
  /** The id of its row in `tellings`. */
  telling: number;
  to: string;
  /** The label of a watched private address. The case's history says it in place of the address. */
  label: string | null;
  organisation: string;
  domains: string[];
}

declare module '../alerts/notice.ts' {
  interface Notices {
    tell: TellNotice;
  }
}

export const REMIND_AFTER = 3 * DAY;
/** After so long, a notice that could not be sent is given up. */
export const LONGEST_WAIT = 7 * DAY;
const SHORTEST_RETRY = 15 * MINUTE;

export const tellNotice: NoticeType<TellNotice> = {
  priority: () => PRIORITY.last,
  domains: ({ domains }) => domains,
  letter: (notice) => ({ to: notice.to, subject: subjectOf(notice), text: textOf(notice) }),

  isOutdated(notice, context) {
    const { db, settings, clock } = context;
    const telling = getTelling(db, notice.telling);
    const one = telling && getCase(db, telling.caseId);
    if (!telling || !one || restoreSlot(db).get().isDue) return true;
    const account = accountNamed(db, one.organisation, telling.account);
    return (
      !domainIn(settings, one.organisation)?.organisation?.tell ||
      !happenedWithin(telling.wantedAt, LONGEST_WAIT, clock.now()) ||
      evidenceIn(answersOf(db, account)).goneAt !== null ||
      exposedLeaks(context, EVERYBODY, account, one.id).length === 0
    );
  },

  settle(notice, context, bounce) {
    const { db, clock } = context;
    const at = clock.now();
    const telling = getTelling(db, notice.telling);
    const one = telling && getCase(db, telling.caseId);
    // It was erased while it was being sent, and must not bring the name back.
    if (!telling || !one) return;
    const { id, caseId, actor, address, isReminder, wantedAt } = telling;
    const event = { at, account: notice.label ?? notice.account };

    if (!bounce) {
      markSent(db, id, at);
      recordChange(context, one, { ...event, actor, type: 'told', note: isReminder ? 'A reminder' : null });
      const reminder = { caseId, account: telling.account, address, isReminder: 1, actor: LEAKBELL };
      addTelling(db, { ...reminder, wantedAt: at + REMIND_AFTER });
      return;
    }
    // The wait doubles with each try.
    const retryAt = at + Math.max(SHORTEST_RETRY, at - wantedAt);
    if (!bounce.isFinal && retryAt < wantedAt + LONGEST_WAIT) return setDue(db, id, retryAt);
    const note = `The ${isReminder ? 'reminder' : 'notice'} was not delivered: ${bounce.reason}`;
    recordChange(context, one, { ...event, actor: LEAKBELL, type: 'updated', note });
  },

  erase(notice, { eraser }) {
    const { owner, isProseOnly, redact } = eraser;
    const isTheirs = [notice.account, notice.to].some((name) => isErasedAccount(eraser, name));
    const isOwned =
      'domain' in owner ? notice.domains.includes(owner.domain) : owner.organisation === notice.organisation;
    if (isTheirs || isOwned) return null;
    const { contact, sender, logins } = notice;
    return {
      ...notice,
      sender: redact(sender),
      contact: contact && mentions(eraser, contact) ? null : contact,
      logins: logins.map((login) =>
        !isProseOnly && mentions(eraser, login.site) ? { ...login, site: '' } : login,
      ),
    };
  },
};

/** Those of an account's leaks in one case whose passwords may still work. */
export function exposedLeaks(
  context: CaseContext,
  reader: Reader,
  account: AccountKey,
  caseId: number,
): Leak[] {
  const evidence = evidenceIn(answersOf(context.db, account));
  return leaksFor(context, reader, account).filter(
    (leak) => leak.caseId === caseId && stateOf(leak, evidence) === 'exposed',
  );
}

export function letterOf({ name, organisation }: WatchedDomain, account: string, leaks: Leak[]): Letter {
  return {
    account,
    sender: organisation?.name ?? name,
    contact: organisation?.tell?.contact ?? null,
    isReminder: false,
    isPrivateAddress: labelOf(leaks) !== null,
    logins: loginsIn(leaks),
  };
}

function labelOf(leaks: Leak[]): string | null {
  return leaks.find(({ label }) => label !== null)?.label ?? null;
}

/** Puts a letter about `leaks` in the outbox of the channel `via`. Call it inside `write`. */
export function queueLetter(
  context: AlertContext,
  { id, address, via, organisation }: { id: number; address: string; via: string; organisation: string },
  letter: Letter,
  leaks: Leak[],
): void {
  const domains = [...new Set(leaks.map(({ domain }) => domain))];
  const notice = {
    ...letter,
    type: 'tell',
    telling: id,
    to: address,
    label: labelOf(leaks),
    organisation,
    domains,
  } as const;
  markQueued(context.db, id, address, addMessage(context, via, notice), context.clock.now());
}
