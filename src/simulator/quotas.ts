import { DAY } from '../base/time.ts';

export type QuotaName = 'daily' | 'feed' | 'username';

export interface Quotas {
  remaining(quota: QuotaName): number;
  spend(quota: QuotaName, credits: number): void;
  reset(): void;
}

/** Counters that refill `resetAtMs` into each UTC day. */
export function createQuotas(sizes: Record<QuotaName, number>, now: () => number, resetAtMs: number): Quotas {
  const today = () => Math.floor((now() - resetAtMs) / DAY);
  let day = today();
  let left = { ...sizes };

  function reset(): void {
    day = today();
    left = { ...sizes };
  }

  function remaining(quota: QuotaName): number {
    if (today() > day) reset();
    return left[quota];
  }

  function spend(quota: QuotaName, credits: number): void {
    const after = Math.max(0, remaining(quota) - credits);
    left[quota] = after;
  }

  return { remaining, spend, reset };
}
