import { getHostname } from 'tldts';
import { isRestricted } from '../account.ts';
import type { DomainLeaks, ListedRow, Selection } from '../data/domain-leaks.ts';
import type { Stream } from '../data/rows.ts';
import { Listing } from '../data/sorted-rows.ts';
import { timeOf } from '../dates.ts';
import { stablePage, typedPage } from '../paging.ts';
import {
  type Body,
  type Period,
  readChoice,
  readFlag,
  readPaging,
  readPairedPeriod,
  readQuery,
} from '../parameters.ts';
import { restrictedQuery } from '../refusal.ts';
import { showLeak, showPassword } from '../shapes.ts';
import {
  dailyBilling,
  freeWhenEmpty,
  needsEnterprise,
  needsThreatIntelligence,
  type Operation,
  type Vendor,
} from './operation.ts';

type Type = Stream | 'all';

const TYPES = ['all', 'stealer', 'combolist'] as const;

function readDetail(body: Body) {
  return { masked: readFlag(body, 'mask_password'), systemInfo: readFlag(body, 'include_system_info') };
}

function pageOfLeaks(
  listOf: (type: Type, period: Period) => Listing<ListedRow>,
  type: Type,
  body: Body,
  vendor: Vendor,
): unknown[] {
  const detail = readDetail(body);
  const paging = readPaging(body);
  const period = readPairedPeriod(body);
  return typedPage((paged) => listOf(paged, period), type, paging, vendor).map((row) =>
    showLeak(row, detail, vendor.quirks),
  );
}

/** A domain's leaks, as the server that answers this request has them. */
export function listedBy(
  vendor: Vendor,
  leaks: DomainLeaks,
  selection: Selection,
  period: Period,
): Listing<ListedRow> {
  const listing = leaks.list(selection, period);
  const lagMs = vendor.answered % 2 === 1 ? vendor.quirks.replicaLagMs : 0;
  if (lagMs === 0) return listing;
  return listing.where((row) => (leaks.filings.get(row)?.addedAt ?? 0) <= vendor.now() - lagMs);
}

/** The rows whose username is an address at the domain, by date. */
export function staffLeaks(domain: string, type: Type, period: Period, vendor: Vendor): Listing<ListedRow> {
  const { store, quirks } = vendor;
  const leaks = store.leaks.ofDomain(domain);
  if (leaks.name !== domain && !quirks.widenSubdomainQuery) return new Listing([]);
  return listedBy(
    vendor,
    leaks,
    { type, order: 'datedAt', staff: 'all', subdomainMail: !quirks.subdomainMailUnlisted },
    period,
  );
}

/** The rows that were captured at a host or below it, by date. */
function siteLeaks(site: string, type: Type, period: Period, vendor: Vendor): Listing<ListedRow> {
  return listedBy(
    vendor,
    vendor.store.leaks.ofDomain(site),
    { type, order: 'datedAt', staff: 'none', subdomainMail: true, site },
    period,
  );
}

export function readDomain(body: Body, { account }: Vendor): string {
  const domain = readQuery(body).toLowerCase();
  if (isRestricted(account, domain)) throw restrictedQuery();
  return domain;
}

/** The breach accounts of an address. */
function databaseRows(email: string, body: Body, { store, quirks }: Vendor): unknown[] {
  const { masked } = readDetail(body);
  const { start, end } = readPairedPeriod(body);
  const accounts = store
    .breachesOf(email.slice(email.lastIndexOf('@') + 1))
    .accounts.list()
    .where((row) => row.email === email && timeOf(row.breach_date) >= start && timeOf(row.breach_date) < end);
  return stablePage(accounts, readPaging(body), quirks).map((row) => ({
    data_type: 'database',
    username: row.email,
    password: showPassword(row.password, masked, quirks),
    hashed_password: showPassword(row.hashed_password, masked, quirks),
    database_name: row.database_name,
    log_date: row.breach_date,
  }));
}

export const corporateLeaks: Operation = {
  queryType: 'corporate_leaks',
  billing: dailyBilling(403),
  answer(body, vendor) {
    const domain = readDomain(body, vendor);
    const listOf = (type: Type, period: Period) => staffLeaks(domain, type, period, vendor);
    return freeWhenEmpty(pageOfLeaks(listOf, readChoice(body, 'type', TYPES), body, vendor));
  },
};

export const consumerLeaks: Operation = {
  ...corporateLeaks,
  queryType: 'consumer_leaks',
  answer(body, vendor) {
    const domain = readDomain(body, vendor);
    const { subdomain, username } = body;
    const isAsked = (row: ListedRow) =>
      row.data_type !== 'raw' &&
      (subdomain === undefined || getHostname(row.url) === subdomain) &&
      (username === undefined || row.username === username);
    const listOf = (type: Type, period: Period) => siteLeaks(domain, type, period, vendor).where(isAsked);
    return freeWhenEmpty(pageOfLeaks(listOf, readChoice(body, 'type', TYPES), body, vendor));
  },
};

export const computerLeaks: Operation = {
  queryType: 'computer_leaks',
  billing: dailyBilling(403),
  outsidePlan: needsThreatIntelligence,
  answer(body, vendor) {
    const hostname = readQuery(body);
    const listOf = (type: Type, period: Period) =>
      vendor.store.leaks.matching('hostname', hostname, type, period);
    return freeWhenEmpty(pageOfLeaks(listOf, 'stealer', { ...body, include_system_info: 1 }, vendor));
  },
};

export const usernameLeaks: Operation = {
  queryType: 'username_leaks',
  billing: { quotas: ['daily', 'username'], counter: 'remaining_username_calls', outOfQuota: 403 },
  outsidePlan: needsEnterprise,
  answer(body, vendor) {
    const username = readQuery(body);
    const asked = readChoice({ type: body.type ?? body.data_type }, 'type', [...TYPES, 'both', 'database']);
    if (asked === 'database') return freeWhenEmpty(databaseRows(username, body, vendor));
    const type = asked === 'both' ? 'all' : asked;
    const listOf = (type: Type, period: Period) =>
      vendor.store.leaks.matching('username', username, type, period);
    return freeWhenEmpty([
      ...pageOfLeaks(listOf, type, body, vendor),
      ...(vendor.quirks.breachRowsByUsername && type === 'all' ? databaseRows(username, body, vendor) : []),
    ]);
  },
};
