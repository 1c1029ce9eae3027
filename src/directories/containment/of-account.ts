import type { Account } from '../../accounts/account.ts';
import { accountNamed } from '../../accounts/names.ts';
import { type TimelineEntry, timelineOf } from '../../accounts/timeline.ts';
import { NOT_VERIFIED } from '../../accounts/wording.ts';
import { dotted } from '../../base/text/phrases.ts';
import { capitalised } from '../../base/text/wording.ts';
import { caseName } from '../../cases/case.ts';
import type { CaseContext } from '../../cases/context.ts';
import type { Database } from '../../db/database.ts';
import type { Actor } from '../../targets/actor.ts';
import { ACTIONS, type Action, type ActionName, progressAfter, progressOf, triesFor } from './action.ts';
import { actionsOf } from './action-table.ts';
import { NOT_ENDED, resultPhrase } from './wording.ts';

/** An account with what containment did to it, which is no part of its state: the leaked password still works. */
export interface ShownAccount extends Account {
  /** `sessions ended · new password required`, or nothing if nothing was tried. */
  containment: string;
  /** What those actions leave undone. */
  limits: string[];
}

export interface AccountDetails extends ShownAccount {
  /** Oldest first. */
  timeline: (Omit<TimelineEntry, 'type'> & { type: TimelineEntry['type'] | 'contained' })[];
}

/** The tries of one action for one account in one case, oldest first. */
interface Tried {
  caseId: number;
  action: ActionName;
  tries: Action[];
}

export function withContainment(db: Database, accounts: Account[]): ShownAccount[] {
  const triedFor = createReader(db);
  return accounts.map((account) => shownWith(account, triedFor(account)));
}

export function accountDetails(context: CaseContext, actor: Actor, account: Account): AccountDetails {
  const tried = createReader(context.db)(account);
  const contained = tried.flatMap(({ caseId, action, tries }) =>
    tries.map((one) => {
      const phrase = resultPhrase(action, progressOf(one));
      const text = capitalised(phrase);
      return { at: one.sentAt ?? one.queuedAt, type: 'contained' as const, caseId, text, actor: one.actor };
    }),
  );
  const timeline = [...timelineOf(context, actor, account), ...contained].sort((a, b) => a.at - b.at);
  return { ...shownWith(account, tried), timeline };
}

/** What must be said beside these accounts, so that nobody takes them for safer than they are. */
export function caveatsOf(accounts: ShownAccount[]): string[] {
  const isUnverified = accounts.length > 0 && accounts.every(({ verifiedBy }) => verifiedBy === null);
  return [...new Set(accounts.flatMap(({ limits }) => limits)), ...(isUnverified ? [NOT_VERIFIED] : [])];
}

function shownWith(account: Account, tried: Tried[]): ShownAccount {
  // Sessions that were ended for one infection say nothing of the next.
  const phrases = tried.map(
    ({ caseId, action, tries }) =>
      `${account.cases.length > 1 ? `${caseName(caseId)}: ` : ''}${resultPhrase(action, progressAfter(tries))}`,
  );
  const limits = [...new Set(tried.map(({ action }) => NOT_ENDED[action]))];
  return { ...account, containment: dotted(...phrases), limits };
}

/** It reads each case's actions once, however many of its accounts are asked about. */
function createReader(db: Database): (account: Account) => Tried[] {
  const byCase = new Map<number, (Action & { account: string })[]>();
  function actionsIn(caseId: number) {
    const actions =
      byCase.get(caseId) ??
      actionsOf(db, caseId).map((one) => ({
        ...one,
        account: accountNamed(db, one.organisation, one.username).name,
      }));
    byCase.set(caseId, actions);
    return actions;
  }
  return ({ name, cases }) =>
    cases.flatMap((caseId) =>
      ACTIONS.flatMap((action) => {
        const all = actionsIn(caseId).filter((one) => one.action === action);
        const own = new Set(all.flatMap((one) => (one.account === name ? triesFor(one.username, all) : [])));
        return own.size > 0 ? { caseId, action, tries: all.filter((one) => own.has(one)) } : [];
      }),
    );
}
