import { DAY } from '../../src/base/time.ts';
import { type Firm, type Row, START } from './firm.ts';

// What docs/accounts.md says should become of the firm's rows. It shares no code with the product. Nobody marks
// anything in the month, so the rules for people's decisions are left out.

/** What a directory can tell, as in the first table of docs/directories.md. */
export interface Sight {
  /** Of how many days back it dates a change of password. */
  days: number;
  disabled: boolean;
  deleted: boolean;
}

export const SIGHTS = {
  none: { days: 0, disabled: false, deleted: false },
  entra: { days: Infinity, disabled: true, deleted: true },
  okta: { days: Infinity, disabled: true, deleted: false },
  google: { days: 180, disabled: true, deleted: true },
  'active-directory': { days: Infinity, disabled: true, deleted: false },
} satisfies Record<string, Sight>;

type State = 'exposed' | 'gone' | 'changed';

export interface Verdict {
  row: Row;
  isNews: boolean;
  /** It is news only because it is dated after a change of password. */
  mayBeNewPassword: boolean;
  /** As it is listed, the directory shows that its password has stopped working. */
  isDead: boolean;
  /** It is a company login, and its password works, whatever a directory can tell. */
  isLiveCompanyPassword: boolean;
}

export function truthOf({ people, rows }: Firm, sight: Sight) {
  const byAddress = new Map(people.map((person) => [person.address, person]));

  function stateAt({ address, at, date, listedAt }: Row, time: number, { days, ...sees }: Sight): State {
    if (at === 'work') return 'exposed';
    const { status, passwords } = byAddress.get(address) ?? { status: 'deleted', passwords: [] };
    if (status !== 'staff' && sees[status]) return 'gone';
    const leakedBy = Math.min(date + DAY, listedAt > START ? listedAt : Infinity);
    // A date that the directory showed on the first day is remembered.
    const isSeen = (setAt: number) =>
      status !== 'deleted' && days > 0 && setAt > START - days * DAY && setAt <= time;
    return passwords.some((setAt) => setAt >= leakedBy && isSeen(setAt)) ? 'changed' : 'exposed';
  }

  /** The rows that count towards an account's state, which a repeat does not. */
  const leaks: Row[] = [];
  const toldAsNewPassword = new Set<string>();
  const verdicts: Verdict[] = [];
  for (const row of rows) {
    const { kind, address, site, at, listedAt } = row;
    const login = `${address} ${site}`;
    const earlier = leaks.filter((one) => one.address === address && one.site === site);
    const isDead = stateAt(row, listedAt, sight) !== 'exposed';
    const isFirst = kind === 'stealer' || listedAt === START || earlier.length === 0;
    const mayBeNewPassword =
      !isFirst &&
      !isDead &&
      at !== 'private' &&
      !toldAsNewPassword.has(login) &&
      earlier.every((one) => stateAt(one, listedAt, sight) === 'changed');

    if (mayBeNewPassword) toldAsNewPassword.add(login);
    if (kind === 'stealer')
      for (const told of toldAsNewPassword)
        if (told.startsWith(`${address} `)) toldAsNewPassword.delete(told);
    if (isFirst || mayBeNewPassword) leaks.push(row);
    if (listedAt === START) continue;
    const isNews = kind === 'stealer' || mayBeNewPassword || (isFirst && (!isDead || at === 'own-host'));
    const isLiveCompanyPassword = isCompany(row) && stateAt(row, listedAt, SIGHTS.entra) === 'exposed';
    verdicts.push({ row, isNews, mayBeNewPassword, isDead, isLiveCompanyPassword });
  }

  return {
    /** Of each row that is listed during the month. */
    verdicts,
    statesAt(time: number): Map<string, State> {
      const states = new Map<string, State>();
      for (const state of ['changed', 'gone', 'exposed'] as const)
        for (const leak of leaks) if (stateAt(leak, time, sight) === state) states.set(leak.address, state);
      return states;
    },
    /** The addresses with a leaked company password that still works. */
    liveAt: (time: number): Set<string> =>
      new Set(
        leaks
          .filter((leak) => isCompany(leak) && stateAt(leak, time, SIGHTS.entra) === 'exposed')
          .map(({ address }) => address),
      ),
  };
}

function isCompany({ at }: Row): boolean {
  return at === 'provider' || at === 'own-host';
}
