import { SOURCE_NAMES, type SourceName } from '../../core/finding.ts';
import type { Credits } from '../../core/notice.ts';
import { isOff, type Stream } from '../../core/stream.ts';
import { NEEDING_ACTION } from '../../store/groups.ts';
import { sumTallies } from '../../store/totals.ts';
import { type BaselineProgress, baselineProgress } from '../baseline/progress.ts';
import { knownCredits } from '../budget/credits.ts';
import type { Context } from '../context.ts';
import { backlogs, type ChannelBacklog } from '../delivery/outbox.ts';
import { watchedStreams } from '../watched.ts';
import type { CurrentProblem } from './problem.ts';
import { currentProblems } from './problems.ts';

export interface SourceStatus {
  source: SourceName;
  isOff: boolean;
  /** The last success of the stream that has gone longest without; null while any has had none. */
  checkedAt: number | null;
  /** The same, counting a stream that has had none from when it was added. */
  blindSince: number;
  unreadableRows: number;
}

export interface Status {
  /** False until a poll has succeeded: before that, having no problems means nothing. */
  hasPolled: boolean;
  problems: CurrentProblem[];
  sources: SourceStatus[];
  baseline: BaselineProgress | null;
  credits: Credits[];
  findings: { total: number; needingAction: number };
  outbox: ChannelBacklog[];
}

export function statusOf(context: Context): Status {
  const { store, settings } = context;
  const streams = watchedStreams(context);
  return {
    hasPolled: streams.some(({ checkedAt }) => checkedAt !== null),
    problems: currentProblems(context, { streams }),
    sources: SOURCE_NAMES.filter((source) => source in settings.sources).map((source) =>
      sourceStatus(
        source,
        streams.filter((stream) => stream.source === source),
      ),
    ),
    baseline: baselineProgress(context),
    credits: knownCredits(context),
    findings: {
      total: sumTallies(store.totals.current({})),
      needingAction: sumTallies(store.totals.current(NEEDING_ACTION)),
    },
    outbox: backlogs(context),
  };
}

function sourceStatus(source: SourceName, streams: Stream[]): SourceStatus {
  const blindSince = Math.min(...streams.map(({ checkedAt, createdAt }) => checkedAt ?? createdAt));
  return {
    source,
    isOff: streams.some(isOff),
    checkedAt: streams.some(({ checkedAt }) => checkedAt === null) ? null : blindSince,
    blindSince,
    unreadableRows: streams.reduce((sum, { unreadable }) => sum + unreadable, 0),
  };
}
