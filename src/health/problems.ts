import type { AccountContext } from '../accounts/context.ts';
import { errorIn } from '../accounts/people/readable.ts';
import { peopleFileFor } from '../accounts/person.ts';
import { isTeamToldOfHealth } from '../alerts/channels/channel.ts';
import type { AlertContext } from '../alerts/context.ts';
import { backlogs, type ChannelBacklog } from '../alerts/outbox/outbox.ts';
import type { Fault } from '../base/faults.ts';
import { count } from '../base/text/wording.ts';
import { isNear, MINUTE } from '../base/time.ts';
import { unsettledActions } from '../directories/containment/action-table.ts';
import type { DirectoryContext } from '../directories/context.ts';
import { directorySlot } from '../directories/status.ts';
import type { FindingSettings } from '../findings/context.ts';
import type { PollingContext } from '../polling/context.ts';
import type { List } from '../polling/tracker/list.ts';
import { watchedLists } from '../polling/watched.ts';
import { organisationKeyOf } from '../targets/domain.ts';
import { knownSince } from './announce.ts';
import { faultsSlot } from './faults.ts';
import { pollProblems } from './poll-problems.ts';
import type { CurrentProblem } from './problem.ts';

const UNDELIVERED_TOO_LONG = 15 * MINUTE;
const DIRECTORY_FAILING_TOO_LONG = 10 * MINUTE;

const FAULT_WORDING: Record<Fault['cause'], Pick<CurrentProblem, 'title' | 'advice' | 'blocking'>> = {
  storage: {
    title: 'The database cannot be used, so nothing new is being found',
    advice: 'Fix the cause that is named. What was committed is safe, and work resumes by itself.',
    blocking: true,
  },
  redis: {
    title: 'Redis is failing, so the worker runs its jobs on its own timers',
    advice: 'Check the Redis server. Polls and alerts go on, and the jobs return to Redis by themselves.',
    blocking: false,
  },
  bug: {
    title: 'A task keeps failing with an unexpected error',
    advice: 'This is a fault in leakbell. Please report it, with the log.',
    blocking: true,
  },
  config: {
    title: 'The config could not be reloaded, so the one before it is still in use',
    advice: 'Fix the mistake that is named, and reload again. "leakbell check" lists every mistake.',
    blocking: false,
  },
  restart: {
    title: 'Part of the new config takes effect only after a restart',
    advice: 'Restart the worker. All other settings have been reloaded.',
    blocking: false,
  },
  slack: {
    title: "Slack's buttons do not work, since leakbell cannot connect to Slack to hear of presses",
    advice: 'Alerts do not depend on this. Fix the cause that is named; leakbell keeps trying.',
    blocking: false,
  },
};

/** Everything that is wrong now. It reads only the database and the people files, so every process gives the same answer. */
export function currentProblems(
  context: PollingContext,
  {
    asOf = context.clock.now(),
    lists = watchedLists(context),
    since = knownSince(context),
    scope = null,
  }: { scope?: string[] | null; asOf?: number; lists?: List[]; since?: Map<string, number> } = {},
): CurrentProblem[] {
  const faults = faultsSlot(context.db).get();
  return [
    ...faultProblems(Object.values(faults)),
    ...pollProblems(context, lists, { asOf, scope, faults }),
    ...backlogs(context).flatMap((backlog) => deliveryProblems(context, backlog)),
    ...peopleProblems(context),
    ...directoryProblems(context),
    ...containmentProblems(context),
  ].map((problem) => ({ ...problem, since: Math.min(problem.since, since.get(problem.key) ?? Infinity) }));
}

/** One for each cause, however many tasks it breaks. */
export function faultProblems(faults: Fault[]): CurrentProblem[] {
  const oldest = new Map(faults.toSorted((a, b) => b.since - a.since).map((fault) => [fault.cause, fault]));
  return [...oldest.values()].map(({ cause, detail, since }) => ({
    key: cause,
    ...FAULT_WORDING[cause],
    detail,
    since,
    domains: [],
  }));
}

function deliveryProblems({ channels, clock }: AlertContext, backlog: ChannelBacklog): CurrentProblem[] {
  const { channel: name, refused, refusedSince, waitingSince, lastError } = backlog;
  // One client's channel must not stop the heartbeat for all, as long as the team can be told of it.
  const isScoped = channels.some((channel) => channel.name === name && channel.routing.scope !== null);
  const shared = {
    detail: lastError ?? undefined,
    domains: [],
    blocking: !(isScoped && isTeamToldOfHealth(channels)),
  };
  const problems: CurrentProblem[] = [];
  if (!channels.some((channel) => channel.name === name)) {
    return [
      {
        ...shared,
        key: `orphaned/${name}`,
        title: `Messages are waiting for channel ${name}, which is no longer configured`,
        advice: `Configure it again, or discard them with "leakbell outbox drop ${name}".`,
        since: waitingSince ?? refusedSince ?? clock.now(),
        blocking: false,
        channel: { name, canBeTold: false },
      },
    ];
  }
  if (refusedSince !== null) {
    problems.push({
      ...shared,
      key: `parked/${name}`,
      title: `Channel ${name} refused ${count(refused, 'message')}`,
      advice: 'Fix the cause, then run "leakbell outbox retry". Other messages are not held up.',
      since: refusedSince,
      channel: { name, canBeTold: true },
    });
  }
  if (waitingSince !== null && !isNear(waitingSince, UNDELIVERED_TOO_LONG, clock.now())) {
    problems.push({
      ...shared,
      key: `undelivered/${name}`,
      title: `Messages for channel ${name} have been waiting for over 15 minutes`,
      advice: 'They are retried until they get through. "leakbell outbox" shows why they have not.',
      since: waitingSince,
      channel: { name, canBeTold: false },
    });
  }
  return problems;
}

function peopleProblems(context: AccountContext): CurrentProblem[] {
  const { peopleFiles, settings, clock } = context;
  return peopleFiles.flatMap((file) => {
    const { organisation } = file;
    const error = errorIn(context, file);
    if (error === null) return [];
    return {
      key: organisation === null ? 'people-file' : `people-file/${organisation}`,
      title: 'The people file cannot be read',
      detail: error,
      advice:
        'Fix the file. Until then, findings are ranked by the last good version that this worker read, if any.',
      since: clock.now(),
      domains: [...settings.domains.values()].flatMap((domain) =>
        peopleFileFor(peopleFiles, domain) === file ? domain.name : [],
      ),
      blocking: false,
    };
  });
}

function directoryProblems({ db, settings, directories }: DirectoryContext): CurrentProblem[] {
  return [...directories].flatMap(([organisation, { label }]) => {
    const { failure, triedAt } = directorySlot(db, organisation).get();
    if (!failure || (!failure.isFinal && triedAt - failure.since < DIRECTORY_FAILING_TOO_LONG)) return [];
    return {
      key: `directory/${organisation}`,
      title: `The directory (${label}) is failing, so accounts are not being checked or contained`,
      detail: failure.reason,
      advice:
        'Alerts still go out. Fix the cause that is named; "leakbell check --live" tests the directory.',
      since: failure.since,
      domains: domainsOf(settings, organisation),
      blocking: false,
    };
  });
}

/** Lookups may work while actions fail, so this problem is separate from the directory's. */
function containmentProblems({ db, settings, directories, clock }: DirectoryContext): CurrentProblem[] {
  return [...directories].flatMap(([organisation, { label }]) => {
    const { cannotAct } = directorySlot(db, organisation).get();
    const [oldest] = unsettledActions(db, organisation, 1);
    const isStuck = oldest && oldest.sends > 0 && clock.now() - oldest.queuedAt >= DIRECTORY_FAILING_TOO_LONG;
    const trouble = cannotAct ?? (isStuck && { reason: oldest.reason, since: oldest.queuedAt });
    if (!trouble) return [];
    const domains = domainsOf(settings, organisation);
    if (!domains.some((name) => settings.domains.get(name)?.organisation?.contain)) return [];
    return {
      key: `contain/${organisation}`,
      title: `Sessions cannot be ended in the directory (${label})`,
      detail: trouble.reason ?? undefined,
      advice: cannotAct
        ? 'Grant what is named, then use "leakbell contain" on each open infection.'
        : 'It is tried for an hour. Meanwhile, end the sessions of each open infection in the directory itself.',
      since: trouble.since,
      domains,
      blocking: false,
    };
  });
}

function domainsOf({ domains }: FindingSettings, organisation: string): string[] {
  return [...domains.values()]
    .filter((domain) => organisationKeyOf(domain) === organisation)
    .map(({ name }) => name);
}
