import type { Fault } from '../base/faults.ts';
import { count } from '../base/text/wording.ts';
import { DAY } from '../base/time.ts';
import type { FindingContext } from '../findings/context.ts';
import type { PollingContext } from '../polling/context.ts';
import { byKey } from '../polling/list-keys.ts';
import { sandboxSlot } from '../polling/sandbox.ts';
import { failuresOf, type List, recordOf, withoutOff } from '../polling/tracker/list.ts';
import { warnAfterOf, watchedSearches } from '../polling/watched.ts';
import { SANDBOX_WARNING } from '../vendor/client/page.ts';
import type { VendorContext } from '../vendor/context.ts';
import { type Failure, isRefusal, type Suspicion } from '../vendor/failure.ts';
import { keyFailureOf } from '../vendor/gate.ts';
import { domainsOfKey, hasSeveralKeys, nameForKey } from '../vendor/keys.ts';
import { balanceOf, othersSpending } from '../vendor/quotas/credits.ts';
import { QUOTAS, type Quota } from '../vendor/quotas/quota.ts';
import { quotasFor, sourceOf } from '../vendor/sources/registry.ts';
import { unlistedDomains } from '../vendor/watchlist.ts';
import { hasUnreadableRows, isStale, staleAt } from './coverage/current.ts';
import { countFailingSince, slowProblem } from './delay.ts';
import { isOwnKey, suffixOf } from './key-problems.ts';
import { type CurrentProblem, domainsNamedFor, sourceNamesOf, sourcesOf } from './problem.ts';

const FULL_READ_OVERDUE = 8 * DAY;

interface Rule {
  key: string;
  /** A blocking rule explains why a list is not polled, so no later rule reports that list again. */
  blocking: boolean;
  /** When it began to hold for this list; false or null if it does not. */
  since(list: List): number | false | null;
  title(sources: string, lists: List[]): string;
  advice: string | ((lists: List[]) => string);
  /** The failure to quote, if that may be another than `list.failure`. */
  failureOf?(list: List): Failure | null | undefined;
  /** The lists whose `since` dates the problem; all by default. It is needed if a list that joins later can have an earlier one. */
  earliest?(lists: List[]): List[];
}

const SUSPICIONS: Record<Suspicion, Pick<Rule, 'title' | 'advice'>> = {
  emptied: {
    title: (sources) => `The vendor has stopped sending the known ${sources} rows, so new ones may go unseen`,
    advice:
      'Ask the vendor why. Known rows do not alert again when they return. A list that stays empty for a week is taken to be so.',
  },
  cut: {
    title: (sources) => `The vendor serves only part of a ${sources} list, so new rows may go unseen`,
    advice: 'Ask the vendor to lift its limit. The rest of the list is then read by itself.',
  },
  field: {
    title: (sources) => `A field is missing from the vendor's ${sources} rows, so they are not being stored`,
    advice:
      'The API may have changed: upgrade leakbell, or ask the vendor. The rows are read once the field is back.',
  },
};

interface ProblemQuery {
  /** The moment at which polls had to be on time: the start of a single sweep, or else now. */
  asOf: number;
  /** leakbell's own, by task. */
  faults: Record<string, Fault>;
  /** The domains of whoever is to be told; null for all. */
  scope: string[] | null;
}

export function pollProblems(context: PollingContext, lists: List[], query: ProblemQuery): CurrentProblem[] {
  const ofKeys = byKey(context, lists).flatMap(([own, polled]) =>
    problemsOfKey(own, polled, query).map((problem) => ({
      ...problem,
      key: problem.key + suffixOf(own.settings.key),
    })),
  );
  return [...sandboxProblem(context), ...ofKeys];
}

function problemsOfKey(
  context: PollingContext,
  lists: List[],
  { asOf, faults, scope }: ProblemQuery,
): CurrentProblem[] {
  // A client whose shared list is polled with another's key is told that it is late, and not why.
  const isOwn = isOwnKey(context.settings, scope);
  const problems = isOwn ? keyProblem(context) : [];
  const isLateExplained =
    problems.length > 0 ||
    nameForKey('poll', context.settings) in faults ||
    Object.values(faults).some(({ cause }) => cause === 'storage');
  let unexplained = withoutOff(lists);
  for (const { key, blocking, since, title, advice, failureOf, earliest } of rules(context, asOf, isOwn)) {
    const affected = unexplained.filter((list) => typeof since(list) === 'number');
    if (affected.length === 0 || (isLateExplained && key === 'stale')) continue;
    if (blocking) unexplained = unexplained.filter((list) => typeof since(list) !== 'number');
    problems.push({
      key,
      blocking,
      advice: typeof advice === 'string' ? advice : advice(affected),
      title: title(sourceNamesOf(affected), affected),
      detail: affected
        .flatMap(
          (list) =>
            failureOf?.(list) ?? list.failure ?? failuresOf(list.state).filter((one) => !isRefusal(one)),
        )
        .at(0)?.message,
      since: Math.min(...(earliest?.(affected) ?? affected).map((list) => Number(since(list)))),
      domains: domainsNamedFor(context.settings, affected),
      sources: sourcesOf(affected),
    });
  }
  return [
    ...problems,
    ...(isLateExplained ? [] : slowProblem(context, unexplained, asOf)),
    ...watchlistProblem(context),
  ];
}

function rules(context: PollingContext, asOf: number, knowsCredits: boolean): Rule[] {
  const now = context.clock.now();
  const isOutOfFeedCredits = balanceOf(context, 'feed').spendable < 1;
  // A bug in any check or search counts, even while the main check works: the row that it fails on may be a leak.
  const bugOf = (list: List) =>
    [list, ...(sourceOf(list.source).isSearched ? watchedSearches(context) : [])]
      .flatMap(({ state }) => failuresOf(state))
      .find(({ cause }) => cause === 'bug');
  // A failure stays on record when the worker stops, so it is the cause only while it is being retried.
  const keepsFailing = ({ source, failure, state }: List) =>
    failure !== null &&
    Object.values(state.tasks).some(
      (task) =>
        task.failure && now - (task.waitingSince + task.restMs) <= warnAfterOf(context.settings, source),
    );
  return [
    {
      key: 'plan',
      blocking: true,
      since: ({ failure }) => (failure?.cause === 'lapsed' || failure?.cause === 'plan') && failure.since,
      title: (sources) => `Your plan with the vendor does not cover ${sources}, so that is not being checked`,
      advice:
        'Ask the vendor whether the plan has lapsed. If this is intended, set each such source to false.',
    },
    {
      key: 'query',
      blocking: true,
      since: ({ failure }) => failure?.cause === 'query' && failure.since,
      title: (sources) => `The vendor refuses the ${sources} query`,
      advice: 'If the domain is restricted, ask the vendor to allow it, or stop watching it.',
    },
    {
      key: 'poll-bug',
      blocking: true,
      since: (list) => bugOf(list)?.since ?? null,
      failureOf: bugOf,
      title: (sources) => `Polls of ${sources} fail with an unexpected error`,
      advice: 'This is a fault in leakbell. Please report it, with the log.',
    },
    {
      key: 'unreadable-reply',
      blocking: true,
      // One bad reply to a list that has worked is a blip, and its retry comes within a minute.
      since: ({ failure, readAt }) =>
        (failure?.cause === 'endless' ||
          (failure?.cause === 'unreadable' && (failure.count > 1 || readAt === null))) &&
        failure.since,
      title: (sources) => `The vendor's ${sources} replies cannot be read`,
      advice:
        'Check that api.url is right and that no proxy rewrites replies. If the API has changed, upgrade leakbell.',
    },
    ...Object.entries(SUSPICIONS).map(([cause, wording]) => suspicionRule(cause, wording)),
    {
      key: 'feed-behind',
      blocking: true,
      since: (list) =>
        !!list.state.tasks.scan?.request &&
        !list.failure &&
        (isOutOfFeedCredits || isStale(list, asOf)) &&
        list.checkedAt,
      title: (sources) => `The ${sources} scan is falling behind`,
      advice: 'The feed grows faster than its credits can read it. Ask the vendor for a larger feed quota.',
    },
    ...(knowsCredits ? QUOTAS.map((quota) => reserveRule(context, quota)) : []),
    {
      key: 'stale',
      blocking: true,
      since: (list) => isStale(list, list.failure ? now : asOf) && (list.checkedAt ?? list.state.createdAt),
      // A list that is checked seldom goes stale last, though its last check is the oldest.
      earliest: (lists) => lists.toSorted((a, b) => staleAt(a) - staleAt(b)).slice(0, 1),
      title: (sources, lists) =>
        lists.some(keepsFailing)
          ? `Requests to the vendor for ${sources} keep failing`
          : `No poll of ${sources} has succeeded for three intervals`,
      advice: (lists) =>
        lists.some(keepsFailing)
          ? 'The worker is running. The fault lies with the vendor, or on the way there. Nothing is lost: it catches up by itself.'
          : 'Check that the worker is running. Nothing is lost: it catches up by itself.',
    },
    {
      key: 'counts',
      blocking: false,
      since: (list) => !list.failure && countFailingSince(context, list),
      title: (sources) =>
        `Some ${sources} checks keep failing, so a row that the others cannot see would be late`,
      advice: '"leakbell status --streams" shows which fail, and why. They are retried until they work.',
    },
    {
      key: 'baseline',
      blocking: false,
      since: ({ readAt, state: { createdAt } }) => readAt === null && now - createdAt > DAY && createdAt,
      title: (sources) => `The first ${sources} read is unfinished after a day`,
      advice:
        'It goes on as credits allow; "leakbell status" shows how far it is. A larger quota would speed it up.',
    },
    {
      key: 'full-read',
      blocking: false,
      since: ({ readAt, state }) =>
        state.plan.backgroundMs !== null &&
        state.rows > 0 &&
        now - (readAt ?? now) > FULL_READ_OVERDUE &&
        readAt,
      title: (sources) => `The weekly full ${sources} read is overdue`,
      advice:
        'Until it is done, a removed row can hide a new one. See "leakbell plan" and the log for the cause.',
    },
    {
      key: 'unreadable-rows',
      blocking: false,
      since: (list) => hasUnreadableRows(list, now) && list.state.unreadableGrewAt,
      title: (sources, lists) =>
        `${count(
          lists.reduce((sum, { state }) => sum + state.unreadable, 0),
          `${sources} row`,
        )} could not be read`,
      advice:
        "They lack the fields that identify a finding. The other rows were read; look these up on the vendor's site.",
    },
  ];
}

function suspicionRule(cause: string, wording: Pick<Rule, 'title' | 'advice'>): Rule {
  const failureOf = ({ state }: List) => failuresOf(state).find((failure) => failure.cause === cause);
  return {
    key: `suspect/${cause}`,
    blocking: true,
    since: (list) => failureOf(list)?.since ?? null,
    failureOf,
    ...wording,
  };
}

function reserveRule(context: VendorContext, quota: Quota): Rule {
  const now = context.clock.now();
  const balance = balanceOf(context, quota);
  const { spendable, remaining, ledger } = balance;
  // It goes by the shorter of the planned and the last interval, since a lack of credits itself stretches the plan.
  const isDue = ({ intervalMs, state }: List) =>
    state.plan.main in state.tasks ||
    (recordOf(state, state.plan.main).checkedAt ?? 0) + Math.min(intervalMs, state.lastIntervalMs) <= now;
  return {
    key: `reserve/${quota}`,
    blocking: true,
    since: (list) =>
      spendable < 1 && quotasFor(list.source).includes(quota) && isDue(list) && (ledger.observedAt || now),
    title: () =>
      `The ${quota} credits ${remaining === 0 ? 'are used up' : 'are down to the reserve'}, so polls are paused`,
    advice: `They resume when the quota resets. ${othersSpending(balance) ?? 'If this recurs, see "leakbell plan", and ask who else uses the key.'} ${
      quota === 'username'
        ? 'Only private addresses wait for these.'
        : 'If the plan has shrunk, set api.quota.'
    }`,
  };
}

function keyProblem(context: VendorContext): CurrentProblem[] {
  const failure = keyFailureOf(context);
  if (!failure) return [];
  const title = hasSeveralKeys(context.settings)
    ? 'The vendor refuses an API key, so what it watches is not being checked'
    : 'The vendor refuses the API key, so nothing is being checked';
  const setting = context.settings.key.owner
    ? 'api.key under the organisation'
    : 'api.key (or WHITEINTEL_API_KEY)';
  const advice = `Set a valid ${setting} and reload or restart leakbell.`;
  return [
    {
      key: 'key',
      title,
      advice,
      since: failure.since,
      domains: domainsOfKey(context.settings),
      blocking: true,
    },
  ];
}

function sandboxProblem(context: FindingContext): CurrentProblem[] {
  const { since } = sandboxSlot(context.db).get();
  if (since === null) return [];
  const title = "The data is made up: it comes from the vendor's sandbox, so nothing real is being checked";
  return [{ key: 'sandbox', title, advice: SANDBOX_WARNING, since, domains: [], blocking: true }];
}

function watchlistProblem(context: VendorContext): CurrentProblem[] {
  const domains = unlistedDomains(context);
  if (domains.length === 0) return [];
  const title = "Not on the vendor's lookalike watchlist, so no lookalikes will be found";
  const advice = 'Run "leakbell watchlist --add-missing", or add each domain on the vendor\'s site.';
  return [{ key: 'watchlist', title, advice, since: context.clock.now(), domains, blocking: false }];
}
