import { SECOND } from '../base/time.ts';
import type { Account, Tier } from './account.ts';
import { createHistory, type History, type HistoryCounts } from './data/history.ts';
import { seededRandom } from './data/random.ts';
import { createRecords, type Records } from './data/records.ts';
import { createRemovals, type Removals } from './data/removals.ts';
import { Store } from './data/store.ts';
import { type Fault, sendFault } from './faults.ts';
import type { Body } from './parameters.ts';
import { NO_QUIRKS, type Quirks } from './quirks.ts';
import { createQuotas, type QuotaName } from './quotas.ts';
import { listen, readRequest, sendReply } from './server.ts';
import { type ApiReply, type ApiRequest, createService, type Stats } from './service.ts';

export { PLANTED_PASSWORD } from './data/samples.ts';
export { webhookCall } from './webhook.ts';
export type { Fault, Quirks };

export interface SimulatorOptions {
  key?: string;
  now?: () => number;
  port?: number;
  throttleMs?: number;
  tier?: Tier;
  feedAddOn?: boolean;
  quota?: Partial<Record<QuotaName, number>>;
  /** When the quotas refill, as an offset into the UTC day. */
  resetAtMs?: number;
  watchlist?: string[];
  freeSlots?: number;
  restricted?: string[];
  seed?: number;
  quirks?: Partial<Quirks>;
}

type AccountOptions = Pick<
  SimulatorOptions,
  'tier' | 'feedAddOn' | 'quota' | 'watchlist' | 'freeSlots' | 'restricted'
>;
type Customer = Pick<Simulator, 'key' | 'account' | 'stats' | 'remaining' | 'spend' | 'resetQuotas'>;

type RequestListener = (request: { path: string; body: Body }) => Fault | undefined;

export interface Simulator {
  url: string;
  /** The key that it started with. Change `account.key` to revoke it. */
  key: string;
  /** Fields of `account` and `quirks` may be changed at any time. */
  readonly account: Account;
  readonly quirks: Quirks;
  data: Records & Removals & { addHistory(domain: string, counts: HistoryCounts): History };
  stats: Stats;
  remaining(quota: QuotaName): number;
  /** Another customer's key, with its own plan, quotas and throttle. It is served the same data. */
  addAccount(options: AccountOptions & { key: string }): Customer;
  /** Somebody else uses the key. */
  spend(quota: QuotaName, credits: number): void;
  resetQuotas(): void;
  /** Every listener runs before a request is served, and the first fault wins. Returns how to stop listening. */
  onRequest(listener: RequestListener): () => void;
  /** Answers as the server would, with no socket. A fault needs one, so it is a redirect to the server. */
  call(path: string, body: Body): ApiReply;
  close(): Promise<void>;
}

/** Listeners such as `(request) => seen.push(request)` return values by accident. */
function isFault(value: Fault | undefined): value is Fault {
  return typeof value === 'string' || typeof value?.status === 'number';
}

/** A stand-in for the vendor on loopback, written from its specification. */
export async function startSimulator(options: SimulatorOptions = {}): Promise<Simulator> {
  const { key = 'simulator-key-5d41c0de', now = Date.now, throttleMs = 5 * SECOND } = options;
  const quirks = { ...NO_QUIRKS, ...options.quirks };
  const store = new Store(now);
  const random = seededRandom(options.seed ?? 1);
  const records = createRecords(store, now, random);
  const customers: (Customer & { serve: ReturnType<typeof createService> })[] = [];
  const first = addAccount({ ...options, key });

  const listeners = new Set<RequestListener>();
  const redirected = new Map<string, { request: ApiRequest; fault: Fault }>();

  function addAccount(own: AccountOptions & { key: string }) {
    const {
      key,
      tier = 'threat-intelligence',
      feedAddOn = true,
      watchlist,
      freeSlots = 10,
      restricted = [],
    } = own;
    const { daily = 500, feed = 20, username = 100 } = own.quota ?? {};
    const account: Account = { key, tier, feedAddOn, watchlist, freeSlots, restricted };
    const spent = { daily: 0, feed: 0, username: 0 };
    const stats: Stats = { requests: 0, throttled: 0, invalid: 0, quotaRefusals: 0, spent };
    const quotas = createQuotas({ daily, feed, username }, now, options.resetAtMs ?? 0);
    const serve = createService(
      { account, quirks, store, now, calls: [], answered: 0 },
      quotas,
      stats,
      throttleMs,
    );
    const { remaining, spend, reset: resetQuotas } = quotas;
    const customer = { key, account, stats, remaining, spend, resetQuotas, serve };
    customers.push(customer);
    return customer;
  }

  /** The first account refuses a key that is nobody's. */
  const customerOf = (body?: Body) => customers.find(({ account }) => account.key === body?.apikey) ?? first;
  const serve = (request: ApiRequest) => customerOf(request.body).serve(request);

  function announce(path: string, body: Body = {}): Fault | undefined {
    customerOf(body).stats.requests += 1;
    return [...listeners].map((listener) => listener({ path, body })).find(isFault);
  }

  const server = await listen(options.port ?? 0, (incoming, bytes, response) => {
    const sent = readRequest(incoming, bytes);
    const { request, fault } = redirected.get(sent.path) ?? {
      request: sent,
      fault: announce(sent.path, sent.body),
    };
    if (fault) sendFault(response, fault, throttleMs, () => serve(request));
    else sendReply(response, serve(request), quirks.gzip);
  });

  return {
    ...server,
    ...first,
    addAccount,
    quirks,
    data: {
      ...records,
      ...createRemovals(store, now, random),
      addHistory: createHistory(records, now, random),
    },

    call(path, body) {
      const request = { path, isJsonPost: true, body };
      const fault = announce(path, body);
      if (!fault) return serve(request);
      const place = `/faults/${redirected.size}`;
      redirected.set(place, { request, fault });
      return { status: 307, json: '', headers: { location: server.url + place } };
    },
    onRequest(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}
