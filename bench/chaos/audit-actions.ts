import { HOUR } from '../../src/base/time.ts';
import type { CaseEvent } from '../../src/cases/event.ts';
import type { Action } from '../../src/directories/containment/action.ts';
import type { Change } from '../../src/simulator/directories/tenant.ts';

/** What an automatic action's backoff has room for in its hour. */
const MOST_SENDS = 5;

/** Each has an account of its own. */
export interface PlantedInfection {
  username: string;
  domain: string;
  isCritical: boolean;
  isExcepted: boolean;
}

export interface ActionRecord {
  actions: (Pick<Action, 'username' | 'state' | 'reason' | 'sends'> & { event: number | null })[];
  events: Pick<CaseEvent, 'seq' | 'type'>[];
  /** What the directories did, each with the domain that its directory is for. */
  changes: (Change & { domain: string })[];
}

/** Holds leakbell's record of containment against what was planted, and against what the directories did. */
export function auditActions(
  infections: PlantedInfection[],
  perHour: number,
  { actions, events, changes }: ActionRecord,
) {
  const critical = new Map(
    infections.filter(({ isCritical }) => isCritical).map((one) => [one.username, one]),
  );
  const inState = (...states: string[]) => actions.filter(({ state }) => states.includes(state));
  const usernames = new Set(actions.map(({ username }) => username));
  const callsFor = (username: string) => changes.filter(({ login }) => login === username).length;
  const told = new Set(events.filter(({ type }) => type === 'contained').map(({ seq }) => seq));
  const settled = inState('done', 'refused', 'unknown');
  const untold = settled.filter(({ event }) => !told.has(event ?? 0)).length;

  function isAllowed({ login, domain, action, at }: ActionRecord['changes'][0], index: number): boolean {
    const lately = changes
      .slice(0, index + 1)
      .filter((other) => other.domain === domain && at - other.at < HOUR);
    const infection = critical.get(login);
    const isWithinLimit = new Set(lately.map((other) => other.login)).size <= perHour;
    return (
      infection?.domain === domain && !infection.isExcepted && action === 'revoke-sessions' && isWithinLimit
    );
  }

  function isRightlyRefused({ username, reason }: ActionRecord['actions'][0]): boolean {
    const { domain, isExcepted } = critical.get(username) ?? {};
    const sent = actions.filter(
      (other) => other.sends > 0 && critical.get(other.username)?.domain === domain,
    );
    return isExcepted || (reason?.startsWith('the limit of') === true && sent.length >= perHour);
  }

  return {
    done: inState('done').length,
    unknown: inState('unknown').length,
    refused: inState('refused').length,
    /** As the same action, after a lost reply or a kill. That is allowed. */
    resent: actions.filter(({ sends }) => sends > 1).length,
    unsettled: actions.length - settled.length,
    outsideRails:
      changes.filter((change, index) => !isAllowed(change, index)).length +
      actions.filter(({ username }) => !critical.has(username)).length,
    lost:
      [...critical.keys()].filter((username) => !usernames.has(username)).length +
      inState('done').filter(({ username }) => callsFor(username) === 0).length +
      inState('refused').filter((action) => !isRightlyRefused(action)).length +
      untold,
    repeated:
      actions.length -
      usernames.size +
      actions.filter(({ username, sends }) => sends > MOST_SENDS || callsFor(username) > sends).length +
      (told.size - (settled.length - untold)),
  };
}
