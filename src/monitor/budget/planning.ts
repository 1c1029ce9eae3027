import { SOURCE_NAMES } from '../../core/finding.ts';
import type { Paging } from '../../core/page-read.ts';
import { type Allotment, type Capacity, type Cost, type Demand, plan } from '../../core/planner.ts';
import { changeRate, isOff, pageCount, type Stream } from '../../core/stream.ts';
import { DAY } from '../../core/time.ts';
import { SOURCES } from '../../sources/registry.ts';
import type { Context } from '../context.ts';
import { floorOf, watchedStreams } from '../watched.ts';
import { pacedAllowance, standingOf } from './credits.ts';
import { slotMs } from './gate.ts';
import { isProbed, mayProbe, pagingOf } from './paging.ts';

const NOTHING: Cost = { credits: 0, requests: 0 };

export interface PlannedStream extends Allotment {
  stream: Stream;
  demand: Demand;
  method: 'probe' | 'read' | 'scan';
}

export interface CurrentPlan {
  streams: PlannedStream[];
  capacity: Capacity;
  fullReadEveryMs: number;
  fullReadsPerDay: Cost;
  credits: {
    /** Daily credits a day for polls and what they find, and the latter's part of that. */
    daily: number;
    changes: number;
    /** Feed credits a day that scans would take at their configured interval. */
    scansWanted: number;
    /** Feed credits, beyond a usual scan's, for the three-day scans due before the quota resets. */
    deepScans: number;
  };
}

/** Gathers what the planner needs from the store. It writes nothing. */
export function currentPlan(context: Context): CurrentPlan {
  const now = context.clock.now();
  const all = watchedStreams(context).filter((stream) => !isOff(stream));
  const wishes = SOURCE_NAMES.flatMap((source) => {
    const paging = pagingOf(context, source);
    return all.filter((stream) => stream.source === source).map((stream) => wishOf(context, stream, paging));
  });

  const feed = standingOf(context, 'feed');
  const deepScans = all
    .filter((stream) => SOURCES[stream.source].reach === 'feed')
    .filter(({ fullReadAt }) => (fullReadAt ?? 0) + DAY < now + feed.dayLeft * DAY)
    .reduce((sum, { fullReadRequests }) => sum + fullReadRequests - 1, 0);
  const capacity = {
    dailyCredits: pacedAllowance(standingOf(context, 'daily')),
    feedCredits: pacedAllowance(feed, deepScans),
    requests: DAY / slotMs(context),
  };

  const { allotments, ...fullReads } = plan(
    wishes.map(({ demand }) => demand),
    capacity,
  );
  const streams = wishes.flatMap((wish, index) =>
    allotments[index] ? [{ ...wish, ...allotments[index] }] : [],
  );
  const sum = (onFeed: boolean, credits: (planned: PlannedStream) => number) =>
    streams
      .filter(({ demand }) => (demand.pool === 'feed') === onFeed)
      .reduce((total, planned) => total + credits(planned), 0);
  const credits = {
    daily: sum(false, ({ perDay }) => perDay.credits),
    changes: sum(false, ({ demand }) => demand.changesPerDay.measured * demand.change.credits),
    scansWanted: sum(true, ({ demand }) => (demand.poll.credits * DAY) / demand.floorMs),
    deepScans,
  };
  return { streams, capacity, ...fullReads, credits };
}

function wishOf(
  context: Context,
  stream: Stream,
  paging: Paging,
): Pick<PlannedStream, 'stream' | 'demand' | 'method'> {
  const { reach } = SOURCES[stream.source];
  const shared = {
    floorMs: floorOf(context.settings, stream.source),
    givesWayLast: stream.source === 'stealer',
    changesPerDay: changeRate(stream, context.clock.now()),
    change: NOTHING,
    fullRead: NOTHING,
  };
  if (reach === 'feed') {
    const poll = { credits: stream.readRequests, requests: stream.readRequests };
    return { stream, method: 'scan', demand: { ...shared, pool: 'feed', poll } };
  }

  const emptyCredits = paging.emptyReplies === 'free' ? 0 : 1;
  const pages = pageCount(stream);
  const wholeList = {
    credits: emptyCredits ? stream.fullReadRequests : pages,
    requests: stream.fullReadRequests,
  };
  const pool = reach === 'domain' ? 'domains' : 'lookalikes';
  // The first page of an empty list is as good as a probe.
  const probed =
    isProbed(context, stream, paging) || (mayProbe(context, stream.source) && stream.known === 0);
  if (!probed) return { stream, method: 'read', demand: { ...shared, pool, poll: wholeList } };

  // The probe that hit, then either every page, or the tail and as many pages as last time.
  const read = pages > 2 ? 1 + stream.readRequests : Math.max(pages, 1);
  const demand: Demand = {
    ...shared,
    pool,
    poll: { credits: emptyCredits, requests: 1 },
    change: { credits: 1 - emptyCredits + read, requests: read + 1 },
    fullRead: stream.known > 0 ? wholeList : NOTHING,
  };
  return { stream, method: 'probe', demand };
}
