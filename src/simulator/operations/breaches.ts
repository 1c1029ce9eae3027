import { SECOND } from '../../base/time.ts';
import { isRestricted } from '../account.ts';
import { timeOf } from '../dates.ts';
import { stablePage } from '../paging.ts';
import { readPaging, readPairedPeriod, readQuery } from '../parameters.ts';
import { declined } from '../refusal.ts';
import { dailyBilling, freeWhenEmpty, type Operation } from './operation.ts';

export const thirdPartyLeaks: Operation = {
  queryType: 'third_party_db_leaks',
  billing: dailyBilling('either'),
  coolDownMs: SECOND,
  outsidePlan: ({ tier }) =>
    tier === 'basic'
      ? 'Database leak API is only available for Enterprise and Threat Intelligence licenses.'
      : undefined,
  answer(body, { account, store, quirks }) {
    const domain = readQuery(body, 'Query cannot be empty.').toLowerCase();
    if (isRestricted(account, domain)) throw declined('This query is restricted.');
    const paging = readPaging(body);
    const { start, end } = readPairedPeriod(body);
    const { byName, accounts } = store.breachesOf(domain);

    let listing = accounts.list();
    if (body.start_date !== undefined) {
      const dated = [...byName].filter(([, { first }]) => {
        const time = timeOf(first.breach_date);
        return time >= start && time < end;
      });
      const names = new Set(dated.map(([name]) => name));
      listing = listing.where(({ database_name }) => names.has(database_name));
    }

    const groups = new Map<string, unknown[]>();
    for (const { database_name, id, email, password, hashed_password } of stablePage(
      listing,
      paging,
      quirks,
    )) {
      const group = groups.get(database_name) ?? [];
      groups.set(database_name, group);
      group.push({ id, email, password, hashed_password });
    }

    return freeWhenEmpty(
      [...groups].map(([name, group]) => {
        const breach = byName.get(name);
        return {
          database_name: name,
          breach_date: breach?.first.breach_date,
          breach_description: breach?.first.breach_description,
          data_fields: breach?.first.data_fields,
          total: breach?.total,
          ...paging,
          accounts: group,
        };
      }),
    );
  },
};
