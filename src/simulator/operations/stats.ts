import { getHostname } from 'tldts';
import { utcDay } from '../../base/time.ts';
import { isWithin } from '../account.ts';
import type { LeakRow } from '../data/rows.ts';
import { timeOf } from '../dates.ts';
import { ALL_TIME, readQuery } from '../parameters.ts';
import { invalid } from '../refusal.ts';
import { readDomain, staffLeaks } from './leaks.ts';
import { dailyBilling, type Operation, tally, type Vendor } from './operation.ts';

const TOP = 10;

const hostOf = (row: { url: string }) => getHostname(row.url) ?? '';
const dayOf = (row: LeakRow) => utcDay(timeOf(row.log_date));
const distinct = (values: (string | null)[]) => tally(values).length;

function exposureOf(domain: string, vendor: Vendor) {
  const { leaks } = vendor.store;
  const stream = staffLeaks(domain, 'all', ALL_TIME, vendor).slice();
  const corporate = stream.filter((row) => row.data_type !== 'raw');
  const stealer = corporate.filter((row) => row.data_type === 'stealer');
  // A consumer leak is a login at the domain's own sites under some other username.
  const consumer = [...leaks.infections.values()].flatMap(({ rows: [device], unlisted }) =>
    unlisted.flatMap((login) => (device && isWithin(hostOf(login), domain) ? [{ ...device, ...login }] : [])),
  );
  for (const [row, { owner }] of leaks.ofDomain(domain).filings) {
    if (owner === 'customer' && row.data_type === 'stealer') consumer.push(row);
  }
  const hosts = [...corporate, ...consumer].map(hostOf);
  return {
    corporate,
    consumer,
    stealer,
    ownHosts: hosts.filter((host) => isWithin(host, domain)),
    otherHosts: hosts.filter((host) => !isWithin(host, domain)),
    countries: [...new Set(stealer.map((row) => row.log_id))].map((id) => leaks.infections.get(id)?.country),
  };
}

function countByType(rows: LeakRow[], kind: string) {
  const stealer = rows.filter((row) => row.data_type === 'stealer').length;
  return { [`stealer_${kind}_count`]: stealer, [`combolist_${kind}_count`]: rows.length - stealer };
}

function topApplications(hosts: string[]) {
  return tally(hosts)
    .slice(0, TOP)
    .map(([application, count]) => ({ application, count }));
}

/** Counts rows by the parts that `partsOf` gives, in the order of those parts. */
function countByParts(rows: LeakRow[], partsOf: (row: LeakRow) => string[]) {
  return tally(rows.map((row) => partsOf(row).join(' ')))
    .sort(([a], [b]) => a.localeCompare(b, 'en'))
    .map(([parts, count]) => ({ parts: parts.split(' '), count }));
}

function timeline(rows: LeakRow[]) {
  return countByParts(rows, (row) => [...dayOf(row).split('-', 2), row.data_type]).map(
    ({ parts: [year, month, source], count }) => ({
      Year: Number(year),
      Month: Number(month),
      Count: count,
      source,
    }),
  );
}

function latestEvents(rows: LeakRow[]) {
  return countByParts(rows, (row) => [dayOf(row), row.data_type, hostOf(row)])
    .reverse()
    .slice(0, TOP)
    .map(({ parts: [date, type, application], count }) => ({ application, records: count, type, date }));
}

const METRICS: Record<string, (exposure: ReturnType<typeof exposureOf>) => object> = {
  consumer_count: ({ consumer }) => countByType(consumer, 'consumer'),
  corporate_count: ({ corporate }) => countByType(corporate, 'corporate'),
  computer_count: ({ stealer }) => ({ computer_count: distinct(stealer.map((row) => row.hostname)) }),
  ip_address_count: ({ stealer }) => ({ ip_address_count: distinct(stealer.map((row) => row.ip)) }),
  application_count: ({ ownHosts }) => ({ application_count: distinct(ownHosts) }),
  third_party_application_count: ({ otherHosts }) => ({
    third_party_application_count: distinct(otherHosts),
  }),
  consumer_incident_timeline: ({ consumer }) => timeline(consumer),
  corporate_incident_timeline: ({ corporate }) => timeline(corporate),
  applications: ({ ownHosts }) => topApplications(ownHosts),
  third_party_applications: ({ otherHosts }) => topApplications(otherHosts),
  latest_consumer_events: ({ consumer }) => latestEvents(consumer),
  latest_corporate_events: ({ corporate }) => latestEvents(corporate),
  country_stats: ({ countries }) => tally(countries).map(([country, total]) => ({ country, total })),
};

export const overallStats: Operation = {
  queryType: 'overall_stats',
  billing: dailyBilling(200),
  answer(body, vendor) {
    const domain = readDomain(body, vendor);
    const measure = Object.entries(METRICS).find(([metric]) => metric === body.metric)?.[1];
    if (!measure) throw invalid('Invalid metric.');
    const results = measure(exposureOf(domain, vendor));
    return {
      body: { success: true, target_domain: readQuery(body), results },
      free: Array.isArray(results) && results.length === 0,
    };
  },
};
