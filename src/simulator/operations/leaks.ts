import { isRestricted } from '../account.ts';
import type { LeakStreams } from '../data/leak-store.ts';
import type { Stream } from '../data/rows.ts';
import { timeOf } from '../dates.ts';
import { datedPage } from '../paging.ts';
import { type Body, readFlag, readPaging, readPairedPeriod, readQuery } from '../parameters.ts';
import type { Quirks } from '../quirks.ts';
import { invalid, restrictedQuery } from '../refusal.ts';
import { showLeak, showPassword } from '../shapes.ts';
import {
  dailyBilling,
  freeWhenEmpty,
  needsEnterprise,
  needsThreatIntelligence,
  type Operation,
  type Vendor,
} from './operation.ts';

function readType(type: unknown = 'all'): Stream | 'all' {
  if (type === 'all' || type === 'stealer' || type === 'combolist') return type;
  throw invalid('Invalid type.');
}

function readDetail(body: Body) {
  return { masked: readFlag(body, 'mask_password'), systemInfo: readFlag(body, 'include_system_info') };
}

function pageOfLeaks<Row>(
  streams: LeakStreams<Row>,
  type: Stream | 'all',
  body: Body,
  quirks: Quirks,
): Row[] {
  const paging = readPaging(body);
  const period = readPairedPeriod(body);
  const paged =
    type === 'all' && quirks.limitPerType ? [streams.stealer, streams.combolist] : [streams[type]];
  const listings = paged.map((rows) => rows.list(period));
  return datedPage(listings, paging, quirks);
}

/** The breach accounts of an address, which the vendor may append to the first page of its leaks. */
function databaseRows(email: string, body: Body, { store, quirks }: Vendor): unknown[] {
  const { masked } = readDetail(body);
  const { start, end } = readPairedPeriod(body);
  return store
    .breachesOf(email.slice(email.lastIndexOf('@') + 1))
    .accounts.list()
    .where((row) => row.email === email && timeOf(row.breach_date) >= start && timeOf(row.breach_date) < end)
    .slice()
    .map((row) => ({
      data_type: 'database',
      username: row.email,
      password: showPassword(row.password, masked, quirks),
      hashed_password: row.hashed_password,
      database_name: row.database_name,
      log_date: row.breach_date,
    }));
}

export const corporateLeaks: Operation = {
  queryType: 'corporate_leaks',
  billing: dailyBilling(403),
  answer(body, { account, store, quirks }) {
    const domain = readQuery(body).toLowerCase();
    if (isRestricted(account, domain)) throw restrictedQuery();
    const detail = readDetail(body);
    const rows = pageOfLeaks(store.leaks.ofDomain(domain), readType(body.type), body, quirks);
    return freeWhenEmpty(rows.map((row) => showLeak(row, detail, quirks)));
  },
};

export const computerLeaks: Operation = {
  queryType: 'computer_leaks',
  billing: dailyBilling(403),
  outsidePlan: needsThreatIntelligence,
  answer(body, { store, quirks }) {
    const detail = { ...readDetail(body), systemInfo: true };
    const rows = pageOfLeaks(store.leaks.matching('hostname', readQuery(body)), 'stealer', body, quirks);
    return freeWhenEmpty(rows.map((row) => showLeak(row, detail, quirks)));
  },
};

export const usernameLeaks: Operation = {
  queryType: 'username_leaks',
  billing: { quotas: ['daily', 'username'], counter: 'remaining_username_calls', outOfQuota: 403 },
  outsidePlan: needsEnterprise,
  answer(body, vendor) {
    const { store, quirks } = vendor;
    const username = readQuery(body);
    const asked = body.type ?? body.data_type;
    const type = asked === 'both' ? 'all' : readType(asked);
    const detail = readDetail(body);
    const rows = pageOfLeaks(store.leaks.matching('username', username), type, body, quirks);
    const withBreaches = quirks.breachRowsByUsername && type === 'all' && readPaging(body).page === 1;
    return freeWhenEmpty([
      ...rows.map((row) => showLeak(row, detail, quirks)),
      ...(withBreaches ? databaseRows(username, body, vendor) : []),
    ]);
  },
};
