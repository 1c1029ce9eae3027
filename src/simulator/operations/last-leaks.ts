import { DAY, HOUR } from '../../base/time.ts';
import { isRestricted } from '../account.ts';
import type { Selection } from '../data/domain-leaks.ts';
import { typedPage } from '../paging.ts';
import { isInteger, type Period, readChoice, readFlag, readPaging, readQuery } from '../parameters.ts';
import type { Quirks } from '../quirks.ts';
import { declined, forbidden, invalid } from '../refusal.ts';
import { showLastLeak } from '../shapes.ts';
import { listedBy } from './leaks.ts';
import { dailyBilling, freeWhenEmpty, needsEnterprise, type Operation, UPGRADE } from './operation.ts';

const MAX_DAYS = 30;

function readWindow(days: unknown, now: number, { windowInWholeDays }: Quirks): Period {
  if (!isInteger(days) || days < 1 || days > MAX_DAYS) {
    throw invalid(`The days parameter must be an integer between 1 and ${MAX_DAYS}.`);
  }
  const start = now - days * DAY;
  const sinceMidnight = windowInWholeDays === null ? 0 : (start + windowInWholeDays * HOUR) % DAY;
  return { start: start - sinceMidnight, end: Infinity };
}

export const lastLeaks: Operation = {
  queryType: 'last_leaks',
  billing: dailyBilling(200),
  isMissing: (quirks) => quirks.lastLeaks === 'missing',
  outsidePlan: needsEnterprise,
  answer(body, vendor) {
    const { account, store, quirks, now } = vendor;
    if (quirks.lastLeaks === 'refused') throw forbidden(UPGRADE);
    const query = readQuery(body).toLowerCase();
    if (isRestricted(account, query)) throw declined('This query is restricted.');
    const window = readWindow(body.days, now(), quirks);
    const type = readChoice(body, 'data_type', ['all', 'stealer', 'combolist']);
    const breachType = readChoice(body, 'breach_type', ['all', 'corporate', 'consumer']);
    const sortBy = readChoice(body, 'sortBy', ['index_date', 'log_date']);
    const masked = readFlag(body, 'mask_password');
    const paging = readPaging(body);
    if (quirks.lastLeaks === 'always-empty') return freeWhenEmpty([]);

    const corporate: Selection = {
      type,
      order: sortBy === 'log_date' || quirks.windowByLogDate ? 'datedAt' : 'indexedAt',
      staff: quirks.ownSiteIsConsumer ? 'elsewhere' : 'all',
      subdomainMail: !quirks.subdomainMailUnlisted,
    };
    const selections: Record<typeof breachType, Selection> = {
      corporate,
      consumer: { ...corporate, staff: 'none', site: query },
      all: { ...corporate, site: query },
    };
    const leaks = store.leaks.ofDomain(query);
    const listOf = (type: Selection['type']) =>
      listedBy(vendor, leaks, { ...selections[breachType], type }, window);

    return freeWhenEmpty(
      typedPage(listOf, type, paging, { quirks, now }).map((row) => {
        const isCorporate = breachType !== 'consumer' && leaks.selects(corporate, row);
        const indexedAt = leaks.filings.get(row)?.indexedAt ?? 0;
        return showLastLeak(row, { masked, isCorporate, indexedAt }, quirks);
      }),
    );
  },
};
