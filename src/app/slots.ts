import { z } from 'zod';
import { type Eraser, eraseFromFailure, eraseFromProblem, otherDomains } from '../findings/eraser.ts';
import { SEVERITIES } from '../findings/finding.ts';
import { UNTRIED } from '../polling/tracker/trust.ts';
import { FAILURE_CAUSES } from '../vendor/failure.ts';

// All that the `state` table holds. It is bookkeeping that can be learned again, so a field that is missing
// or malformed takes its initial value. Keys and field names are stored data.

export interface Declaration<Value> {
  /** A slot's key is this, and then its parts, with a slash before each. */
  key: string;
  schema: z.ZodType<Value>;
  /** Takes a person or a domain out of it. */
  erase(value: Value, eraser: Eraser): Value;
}

/** @param erase `impersonal` for one that can name no person or domain */
function declare<Schema extends z.ZodType>(
  key: string,
  schema: Schema,
  erase: Declaration<z.output<Schema>>['erase'] | 'impersonal',
): Declaration<z.output<Schema>> {
  const checked = schema as z.ZodType<z.output<Schema>>;
  return { key, schema: checked, erase: erase === 'impersonal' ? (value) => value : erase };
}

const amount = z.number().catch(0);
const optionalAmount = z.number().nullable().catch(null);
const flag = z.boolean().catch(false);
const text = z.string().catch('');
const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).catch(() => []);
const byKey = <Item extends z.ZodType>(item: Item) => z.record(z.string(), item).catch(() => ({}));

function mapValues<Value>(record: Record<string, Value>, change: (value: Value) => Value) {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}

const trust = z
  .object({ heldAt: optionalAmount, failedAt: optionalAmount, missedAt: optionalAmount, misses: amount })
  .catch(UNTRIED);

const failure = z.object({ cause: z.enum(FAILURE_CAUSES), message: text, since: amount, count: amount });

const problem = z.object({
  key: z.string(),
  title: text,
  detail: z.string().optional(),
  advice: text,
  since: amount,
  domains: listOf(z.string()),
});

export const SLOTS = {
  /** Keeps instances apart that share a Redis or a pager. */
  instance: declare('instance', z.object({ id: text }), 'impersonal'),

  redisEmptied: declare('redis-emptied', z.object({ at: amount }), 'impersonal'),

  /** Of the config that the running worker has loaded; empty once it has stopped. */
  config: declare('config', z.object({ fingerprint: text }), 'impersonal'),
  /** The id of the API key that the streams were last polled with. */
  apiKey: declare('key', z.object({ id: text }), 'impersonal'),

  /** A refused key stops every stream, so it is kept once, not on each of them. */
  keyFailure: declare(
    'key-failure',
    z.object({ failure: failure.nullable().catch(null), pausedUntil: amount }),
    (value, eraser) => ({ ...value, failure: eraseFromFailure(eraser, value.failure) }),
  ),

  gate: declare(
    'gate',
    z.object({ repliedAt: amount, penaltyMs: amount, inFlight: flag, replyMs: amount }),
    'impersonal',
  ),

  /** Since when replies have come from the vendor's sandbox. */
  sandbox: declare('sandbox', z.object({ since: optionalAmount }), 'impersonal'),

  /** The vendor's own. `listed` is null while it has not given it; `askedAbout` was watched at the time. */
  watchlist: declare(
    'watchlist',
    z.object({
      listed: z.array(z.string()).nullable().catch(null),
      askedAbout: listOf(z.string()),
      triedAt: amount,
      nextAt: amount,
    }),
    (value, eraser) => ({
      ...value,
      listed: value.listed && otherDomains(eraser, value.listed),
      askedAbout: otherDomains(eraser, value.askedAbout),
    }),
  ),

  /** By key id and quota. */
  ledger: declare(
    'ledger',
    z.object({
      remaining: optionalAmount,
      observedAt: amount,
      cycleStartedAt: optionalAmount,
      peaks: listOf(z.object({ day: amount, size: amount })),
      empties: byKey(amount),
      uncounted: amount,
      doubtful: amount,
      verdicts: byKey(z.object({ free: flag, testedAt: amount, promising: flag })),
    }),
    'impersonal',
  ),

  /** By key id: when the credit counter was read for its own sake. */
  counterChecks: declare(
    'counter-checks',
    z.object({ tests: listOf(amount), failedAt: amount }),
    'impersonal',
  ),

  /** By key id and operation: what the vendor's pages have been like. `hasEnded`: one past the first was empty. */
  served: declare(
    'served',
    z.object({
      largestPage: amount,
      highestPage: amount,
      isCut: flag,
      hasEnded: flag,
      ruledOutAt: optionalAmount,
    }),
    'impersonal',
  ),

  /** By key id, and for staff hosts by operation too. `hasOwnDates`: the window has shown an old-dated row, so its dates are not the day of indexing. */
  trust: declare(
    'trust',
    z.object({ window: trust, dates: trust, isRefusalTold: flag, hasOwnDates: flag }),
    'impersonal',
  ),

  /** By target: how many outside addresses have had a login there, and a hash of the domains that were not outside. */
  staffHost: declare('staff-host', z.object({ outsiders: amount, insiders: text }), 'impersonal'),

  /** By key id: until when infection records are taken to be outside the plan, and the calls that have failed in a row. */
  infectionContext: declare(
    'infection-context',
    z.object({ until: amount, failures: amount, failedAt: amount }),
    'impersonal',
  ),

  /** By organisation: how its last call went, and when people were last told that `perHour` was reached. */
  directory: declare(
    'directory',
    z.object({
      failure: z.object({ reason: text, isFinal: flag, since: amount, count: amount }).nullable().catch(null),
      triedAt: amount,
      retryAfterMs: amount,
      limitToldAt: amount,
      /** Why sessions cannot be ended. `checkedAt` is null unless the directory says that the permission is missing. */
      cannotAct: z
        .object({ reason: text, since: amount, checkedAt: amount.nullable() })
        .nullable()
        .catch(null),
    }),
    (value, { redact }) => ({
      ...value,
      failure: value.failure && { ...value.failure, reason: redact(value.failure.reason) },
      cannotAct: value.cannotAct && { ...value.cannotAct, reason: redact(value.cannotAct.reason) },
    }),
  ),

  /** For each domain with `contain.auto`: the last case from before that was switched on. */
  containAfter: declare('contain-after', byKey(amount), (after, { forgets }) =>
    Object.fromEntries(Object.entries(after).filter(([domain]) => domain !== forgets)),
  ),

  /** By the id of a system user, and in that by case: the accounts that `leakbell contain` last offered, as digests. */
  commandPreviews: declare('command-previews', byKey(listOf(text)), 'impersonal'),

  /**
   * When a backup was last restored, and whether a worker has yet to resume from it. Accounts of the cases up to
   * `throughCase` may have been contained in the time that was lost.
   */
  restore: declare('restore', z.object({ at: amount, isDue: flag, throughCase: amount }), 'impersonal'),

  /** Failures of leakbell's own machinery, by task. */
  faults: declare(
    'faults',
    byKey(
      z.object({
        cause: z.enum(['storage', 'redis', 'bug', 'config', 'restart']),
        detail: text,
        since: amount,
        renewedAt: amount,
      }),
    ),
    (faults, { redact }) => mapValues(faults, (fault) => ({ ...fault, detail: redact(fault.detail) })),
  ),

  /** By channel, or with no part for the log: the problems that it has been told of, and a pager's incident for each. */
  announced: declare(
    'announced',
    byKey(z.object({ problem, at: amount, incident: z.string().optional() })),
    (announced, eraser) =>
      mapValues(announced, (one) => ({ ...one, problem: eraseFromProblem(eraser, one.problem) })),
  ),

  /** By channel. */
  pace: declare(
    'pace',
    z.object({
      attemptedAt: amount,
      gapMs: amount,
      failures: amount,
      newFailures: amount,
      newFailureAt: amount,
    }),
    'impersonal',
  ),

  /** By channel: the summaries that it has had lately, by batch. */
  summaries: declare(
    'summaries',
    byKey(z.object({ at: amount, severity: z.enum(SEVERITIES) })),
    'impersonal',
  ),

  /** By channel. */
  lastFold: declare('last-fold', z.object({ at: amount }), 'impersonal'),

  /** By channel: the local day that its last digest was for, when that was made, and the last finding and event in it. */
  digest: declare(
    'digest',
    z.object({ day: text, at: amount, throughSeq: amount, throughEvent: amount }),
    'impersonal',
  ),

  /** By channel: the last event that was weighed for it, or null while it takes none, and when its last updates were made. */
  updates: declare(
    'updates',
    z.object({ throughEvent: optionalAmount, madeAt: listOf(amount) }),
    'impersonal',
  ),
};
