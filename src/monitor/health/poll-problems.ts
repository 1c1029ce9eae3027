import { quotaOf } from '../../api/gate.ts';
import { ALL_DOMAINS, type Stream, withoutOff } from '../../core/stream.ts';
import { DAY } from '../../core/time.ts';
import { count, listSome } from '../../core/wording.ts';
import { SOURCES } from '../../sources/registry.ts';
import { standingOf } from '../budget/credits.ts';
import type { Context } from '../context.ts';
import { hasUnreadableRows, isStale } from './coverage.ts';
import { keyFailureSlot } from './key-failure.ts';
import type { CurrentProblem } from './problem.ts';
import { unlistedDomains } from './watchlist.ts';

const FULL_READ_OVERDUE = 8 * DAY;

interface Rule {
  key: string;
  /** A blocking rule explains why a stream is not polled, so no later rule reports that stream again. */
  blocking: boolean;
  /** When it began to hold for this stream; false or null if it does not. */
  since(stream: Stream): number | false | null;
  title(sources: string, streams: Stream[]): string;
  advice: string;
}

/**
 * @param asOf the moment at which polls had to be on time: the start of a single sweep, or else now
 * @param isExplained a fault of our own already says why polls are late
 */
export function pollProblems(
  context: Context,
  streams: Stream[],
  asOf: number,
  isExplained: boolean,
): CurrentProblem[] {
  const problems = keyProblem(context);
  const isLateExplained = isExplained || problems.length > 0;
  let unexplained = withoutOff(streams);
  for (const { key, blocking, since, title, advice } of rules(context, asOf)) {
    const affected = unexplained.filter((stream) => typeof since(stream) === 'number');
    if (affected.length === 0 || (isLateExplained && key === 'stale')) continue;
    if (blocking) unexplained = unexplained.filter((stream) => typeof since(stream) !== 'number');
    const domains = new Set(affected.map(({ domain }) => domain));
    problems.push({
      key,
      blocking,
      advice,
      title: title(listSome([...new Set(affected.map(({ source }) => source))], 6), affected),
      detail: affected.find(({ failure }) => failure)?.failure?.message,
      since: Math.min(...affected.map((stream) => Number(since(stream)))),
      domains: domains.has(ALL_DOMAINS) ? [] : [...domains],
    });
  }
  return [...problems, ...watchlistProblem(context)];
}

function rules(context: Context, asOf: number): Rule[] {
  const now = context.clock.now();
  const isOutOfFeedCredits = standingOf(context, 'feed').spendable < 1;
  const isFeed = ({ source }: Stream) => SOURCES[source].reach === 'feed';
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
      key: 'unreadable-reply',
      blocking: true,
      // One bad reply to a stream that has worked is a blip, and its retry comes within a minute.
      since: ({ failure, checkedAt }) =>
        (failure?.cause === 'endless' ||
          (failure?.cause === 'unreadable' && (failure.count > 1 || checkedAt === null))) &&
        failure.since,
      title: (sources) => `The vendor's ${sources} replies cannot be read`,
      advice:
        'Check that api.url is right and that no proxy rewrites replies. If the API has changed, upgrade leakbell.',
    },
    {
      key: 'feed-behind',
      blocking: true,
      since: (stream) =>
        isFeed(stream) &&
        stream.read !== null &&
        !stream.failure &&
        (isOutOfFeedCredits || isStale(stream, asOf)) &&
        stream.checkedAt,
      title: (sources) => `The ${sources} scan is falling behind`,
      advice: 'The feed grows faster than its credits can read it. Ask the vendor for a larger feed quota.',
    },
    reserveRule(context, 'daily'),
    reserveRule(context, 'feed'),
    {
      key: 'stale',
      blocking: true,
      since: (stream) =>
        isStale(stream, stream.failure ? now : asOf) && (stream.checkedAt ?? stream.createdAt),
      title: (sources) => `No successful ${sources} poll for three intervals`,
      advice:
        'Check that the worker is running and can reach the vendor. Nothing is lost: it catches up by itself.',
    },
    {
      key: 'baseline',
      blocking: false,
      since: ({ fullReadAt, createdAt }) => fullReadAt === null && now - createdAt > DAY && createdAt,
      title: (sources) => `The first ${sources} read is unfinished after a day`,
      advice:
        'It goes on as credits allow; "leakbell status" shows how far it is. A larger quota would speed it up.',
    },
    {
      key: 'full-read',
      blocking: false,
      since: ({ fullReadAt, known, source }) =>
        SOURCES[source].reach === 'domain' &&
        known > 0 &&
        now - (fullReadAt ?? now) > FULL_READ_OVERDUE &&
        fullReadAt,
      title: (sources) => `The weekly full ${sources} read is overdue`,
      advice:
        'Until it is done, a removed row can hide a new one. See "leakbell plan" and the log for the cause.',
    },
    {
      key: 'unreadable-rows',
      blocking: false,
      since: (stream) => hasUnreadableRows(stream, now) && stream.unreadableGrewAt,
      title: (sources, streams) =>
        `${count(
          streams.reduce((sum, { unreadable }) => sum + unreadable, 0),
          `${sources} row`,
        )} could not be read`,
      advice:
        "They lack the fields that identify a finding. The other rows were read; look these up on the vendor's site.",
    },
  ];
}

function reserveRule(context: Context, quota: 'daily' | 'feed'): Rule {
  const now = context.clock.now();
  const { spendable, remaining, ledger } = standingOf(context, quota);
  const isDue = ({ waitingSince, checkedAt, intervalMs }: Stream) =>
    waitingSince !== null || (checkedAt ?? 0) + intervalMs <= now;
  return {
    key: `reserve/${quota}`,
    blocking: true,
    since: (stream) =>
      spendable < 1 &&
      quotaOf(SOURCES[stream.source].operation) === quota &&
      isDue(stream) &&
      (ledger.observedAt || now),
    title: () =>
      `The ${quota} credits ${remaining === 0 ? 'are used up' : 'are down to the reserve'}, so polls are paused`,
    advice:
      'They resume when the quota resets. If this recurs, see "leakbell plan", and ask who else uses the key. If the plan has shrunk, set api.quota.',
  };
}

function keyProblem(context: Context): CurrentProblem[] {
  const { failure } = keyFailureSlot(context).get();
  if (!failure) return [];
  const title = 'The vendor refuses the API key, so nothing is being checked';
  const advice = 'Set a valid api.key (or WHITEINTEL_API_KEY) and restart leakbell.';
  return [{ key: 'key', title, advice, since: failure.since, domains: [], blocking: true }];
}

function watchlistProblem(context: Context): CurrentProblem[] {
  const domains = unlistedDomains(context);
  if (domains.length === 0) return [];
  const title = "Not on the vendor's lookalike watchlist, so no lookalikes will be found";
  const advice = "Add each domain to the watchlist on the vendor's site.";
  return [{ key: 'watchlist', title, advice, since: context.clock.now(), domains, blocking: false }];
}
