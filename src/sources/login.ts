import type { LeakRow } from '../api/rows/leak.ts';
import { companyLoginReason } from '../core/company-login.ts';
import type { WatchedDomain } from '../core/domain.ts';
import type { LoginDetails } from '../core/finding.ts';
import { utcDay } from '../core/time.ts';

export function loginDetails({ url, site }: LeakRow, domain: WatchedDomain): LoginDetails {
  // An Android package is named in reverse, so `evil.example.com` would be no host of ours.
  const companyLogin = !url?.startsWith('android:') && companyLoginReason(site, domain) !== null;
  return { url, site, companyLogin, password: 'plaintext' };
}

/** An identity part: the row's UTC day, or nothing for an undated row. */
export function dayPart({ date }: LeakRow): string {
  return date === null ? '' : utcDay(date);
}
