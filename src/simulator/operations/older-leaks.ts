import { DAY } from '../../base/time.ts';
import { isInteger, readFlag, readLimit, readPeriod, readQuery } from '../parameters.ts';
import { invalid } from '../refusal.ts';
import { showUrl } from '../shapes.ts';
import { readDomain, staffLeaks } from './leaks.ts';
import { dailyBilling, type Operation } from './operation.ts';

export const corporateEmailLeaks: Operation = {
  queryType: 'corporate_email_leaks',
  billing: { ...dailyBilling(403), counter: 'remaining_daily_api_calls' },
  answer(body, vendor) {
    const { quirks, now } = vendor;
    const domain = readDomain(body, vendor);
    // The operation has no such parameter, yet this is its one documented error.
    if (body.type !== undefined) throw invalid('Invalid type.');
    const systemInfo = readFlag(body, 'include_system_info');
    const limit = Math.min(readLimit(body, 500, Number.MAX_SAFE_INTEGER), quirks.limitCap ?? Infinity);
    const today = Math.floor(now() / DAY) * DAY;
    const period = readPeriod(body, { start: today - 7 * DAY, end: today + DAY });
    const listing = staffLeaks(domain, 'all', period, vendor);

    const data = listing.slice(0, limit).map((row) => {
      if (row.data_type === 'raw') return row.value;
      const { url, username, password, log_date } = row;
      return {
        url: showUrl(url, quirks),
        username,
        password: quirks.ignoreMasking ? password : '********',
        log_date,
        ...(systemInfo && row.data_type === 'stealer' && { hostname: row.hostname, ip: row.ip }),
      };
    });
    return { body: { total_leaks: listing.length, data } };
  },
};

/** The vendor documents neither the reply nor a cost, so the shape here is a guess. */
export const combolistUsernameLeaks: Operation = {
  queryType: 'combolist_username_leaks',
  answer(body, { store }) {
    const email = readQuery(body);
    if (!/^[^@\s]+@[^@\s]+$/.test(email)) throw invalid('Query must be an email address.');
    const limit = readLimit(body, 20, 100);
    const startId = body.start_id ?? 0;
    if (!isInteger(startId) || startId < 0) throw invalid('start_id must be an integer.');

    const oldestFirst = store.leaks.matching('username', email, 'combolist').slice().reverse();
    if (readFlag(body, 'boolean')) return { body: { success: true, breached: oldestFirst.length > 0 } };
    const results = oldestFirst
      .map((row, index) => ({ id: index + 1, ...row }))
      .filter(({ id }) => id >= startId)
      .slice(0, limit);
    return { body: { success: true, results } };
  },
};
