import type { Account } from '../account.ts';
import type { Store } from '../data/store.ts';
import type { Body } from '../parameters.ts';
import type { Quirks } from '../quirks.ts';
import type { QuotaName } from '../quotas.ts';
import type { Refusal } from '../refusal.ts';

export interface Call {
  time: number;
  queryType: string;
}

export interface Vendor {
  account: Account;
  quirks: Quirks;
  store: Store;
  now(): number;
  /** The latest calls served, oldest first. */
  calls: Call[];
  /** How many it has served in all. */
  answered: number;
}

export interface Answer {
  body: Record<string, unknown>;
  /** An empty reply that is documented as costing nothing. */
  free?: boolean;
}

export interface Billing {
  /** A charged reply spends one credit of each. The counter shows the last. */
  quotas: [QuotaName, ...QuotaName[]];
  counter: string;
  /** The status when the daily or feed quota is spent. With `either`, a quirk decides. */
  outOfQuota: 403 | 200 | 'either';
}

export interface Operation {
  /** Its name in the audit log. */
  queryType: string;
  billing?: Billing;
  /** Where it is shorter than the account's. */
  coolDownMs?: number;
  /** Where it differs from HTTP 400. */
  malformedJson?: () => Refusal;
  /** Where the text of the 403 for a missing or wrong key differs. */
  badKey?: string;
  isMissing?(quirks: Quirks): boolean;
  /** The text of the 403, if the plan does not include the operation. */
  outsidePlan?(account: Account): string | undefined;
  /** Throws a `Refusal` to turn the request down. */
  answer(body: Body, vendor: Vendor): Answer;
}

export const UPGRADE =
  'API calls are only available for Enterprise and Higher tiers. Please upgrade your account.';

export function dailyBilling(outOfQuota: Billing['outOfQuota']): Billing {
  return { quotas: ['daily'], counter: 'remaining_daily_calls', outOfQuota };
}

export function freeWhenEmpty(results: unknown[]): Answer {
  return { body: { success: true, results }, free: results.length === 0 };
}

export function needsEnterprise({ tier }: Account): string | undefined {
  return tier === 'basic' ? UPGRADE : undefined;
}

export function needsThreatIntelligence({ tier }: Account): string | undefined {
  return tier === 'threat-intelligence'
    ? undefined
    : 'This endpoint is only available for Threat Intelligence licenses.';
}

/** How often each value occurs: the most frequent first, then alphabetically. Missing values are left out. */
export function tally(values: (string | null | undefined)[]): [value: string, count: number][] {
  const counts = new Map<string, number>();
  for (const value of values) {
    if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return [...counts].sort(([a, countA], [b, countB]) => countB - countA || a.localeCompare(b, 'en'));
}
