import { NO_WORK, urgentOf, type Verdict, verdictOn, type Workload } from '../../accounts/verdict.ts';
import type { Tone } from '../../alerts/cards/model.ts';
import type { Channel } from '../../alerts/channels/channel.ts';
import type { SourceName } from '../../findings/finding.ts';
import type { Coverage } from '../../health/coverage/current.ts';
import { type CurrentProblem, mayHideSomething } from '../../health/problem.ts';
import type { CoverageGap } from '../../polling/gaps.ts';
import { isCatchingUp, isOff, type List } from '../../polling/tracker/list.ts';
import { organisationKeyOf, type WatchedDomain } from '../../targets/domain.ts';
import { SETTING_NAMES, settingOf } from '../../vendor/sources/registry.ts';

/** What a verdict on one organisation rests on. */
interface OrganisationFacts {
  /** The problems that stop the organisation's alerts, or may hide something of it. */
  problems: CurrentProblem[];
  lists: List[];
  gaps: CoverageGap[];
  /** Every source in use was checked at this time or later; null if one has never been. */
  checkedAt: number | null;
  work: Workload;
}

function isIn(...states: Verdict['state'][]) {
  return ({ work }: OrganisationFacts) => states.includes(verdictOn(work).state);
}

/** Its domains' leaks are not being checked, or nothing is. Without only the feed or lookalikes, it is partly watched. */
function isBlind({ problems, lists }: OrganisationFacts): boolean {
  const ofPolls = problems.filter(({ channel, blocking }) => blocking && !channel);
  const isStopped = (list: List) => ofPolls.some(({ sources }) => sources?.includes(list.source) ?? true);
  const inUse = lists.filter((list) => !isOff(list));
  return (
    ofPolls.length > 0 &&
    (inUse.every(isStopped) || inUse.some((list) => list.target.is === 'domain' && isStopped(list)))
  );
}

/** The worst first, and the first that holds is the verdict. */
const VERDICTS = [
  ['Blind', 'critical', isBlind],
  ['Overdue', 'critical', ({ work }) => work.overdue > 0],
  ['Needs action', 'high', isIn('to-do', 'backlog')],
  ['Alerts are stuck', 'critical', ({ problems }) => problems.some(({ channel }) => channel)],
  ['Accounts exposed', 'high', ({ work }) => urgentOf(work.exposed) > 0],
  ['Not watched', 'medium', ({ lists }) => lists.every(isOff)],
  ['Not checked yet', 'medium', ({ checkedAt }) => checkedAt === null],
  ['Partly watched', 'medium', ({ gaps, problems }) => gaps.length + problems.length > 0],
  ['Catching up', 'medium', ({ lists }) => lists.some(({ state }) => isCatchingUp(state))],
  ['In progress', 'low', isIn('in-progress')],
  ['Nothing urgent', 'low', isIn('minor')],
  ['All clear', 'good', () => true],
] as const satisfies [string, Tone, (standing: OrganisationFacts) => boolean][];

export interface OrganisationState extends Pick<OrganisationFacts, 'gaps' | 'checkedAt' | 'work'> {
  key: string;
  name: string;
  verdict: (typeof VERDICTS)[number][0];
  tone: Tone;
  /** By the config. */
  off: SourceName[];
}

interface Known {
  coverage: Coverage;
  problems: CurrentProblem[];
  channels: Channel[];
  /** By the organisation's key. */
  workloads: Map<string, Workload>;
}

export function sourcesOff(lists: List[]): SourceName[] {
  const inUse = new Set(lists.map(({ source }) => settingOf(source)));
  return SETTING_NAMES.filter((name) => !inUse.has(name));
}

/** By verdict, and then those with the most to do. */
export function organisationStates(
  domains: WatchedDomain[],
  lists: List[],
  known: Known,
): OrganisationState[] {
  const keys = new Map(domains.map((domain) => [domain.name, organisationKeyOf(domain)]));

  function byOrganisation<Thing>(things: Thing[], domainsOf: (thing: Thing) => Iterable<string>) {
    const groups = new Map([...keys.values()].map((key) => [key, new Set<Thing>()]));
    for (const thing of things)
      for (const domain of domainsOf(thing)) groups.get(keys.get(domain) ?? '')?.add(thing);
    return (key: string) => [...(groups.get(key) ?? [])];
  }

  const problemsOf = byOrganisation(known.problems, (problem) => {
    const { channel, domains: named } = problem;
    const heard = known.channels.find(({ name }) => name === channel?.name)?.routing.scope;
    if (heard) return heard;
    if (!mayHideSomething(problem)) return [];
    return named.length > 0 ? named : keys.keys();
  });
  const gapsOf = byOrganisation(known.coverage.gaps, (gap) => gap.domains);
  const listsOf = byOrganisation(lists, (list) => list.domains);
  const domainsOf = byOrganisation(domains, ({ name }) => [name]);

  const ranked = [...new Set(keys.values())].map((key) => {
    const own = domainsOf(key);
    const oldest = Math.min(
      ...listsOf(key).flatMap((list) => (isOff(list) ? [] : (list.checkedAt ?? Number.NaN))),
    );
    const shown = {
      gaps: gapsOf(key),
      checkedAt: Number.isFinite(oldest) ? oldest : null,
      work: known.workloads.get(key) ?? NO_WORK,
    };
    const rank = VERDICTS.findIndex(([, , holds]) =>
      holds({ ...shown, problems: problemsOf(key), lists: listsOf(key) }),
    );
    const [verdict, tone] = VERDICTS[rank] ?? VERDICTS[0];
    return {
      ...shown,
      key,
      name: own[0]?.organisation?.name ?? key,
      verdict,
      tone,
      off: sourcesOff(listsOf(key)),
      rank,
    };
  });
  return ranked.sort(
    (a, b) =>
      a.rank - b.rank ||
      b.work.toDo - a.work.toDo ||
      urgentOf(b.work.exposed) - urgentOf(a.work.exposed) ||
      b.work.minor - a.work.minor,
  );
}
