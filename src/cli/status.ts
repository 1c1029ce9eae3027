import type { Command } from 'commander';
import { severitiesPhrase, verdictOn, type Workload } from '../accounts/verdict.ts';
import type { Io } from '../app/io.ts';
import { localTimezone } from '../base/calendar.ts';
import { inert } from '../base/text/inert-text.ts';
import { ago, count, listSome, number } from '../base/text/wording.ts';
import { formatDuration } from '../base/time.ts';
import { publicGap, recentGaps } from '../health/coverage/recent.ts';
import type { RecentGap } from '../health/coverage/spans.ts';
import { recentGapPhrase } from '../health/coverage/wording.ts';
import type { Problem } from '../health/problem.ts';
import { isHealthy, statusOf, type WorkerStatus } from '../health/status.ts';
import { describeProgress } from '../polling/baseline/progress.ts';
import { lastCue } from '../polling/cues.ts';
import { type PlanReport, planReport } from '../polling/planner/plan-report.ts';
import { operator } from '../targets/actor.ts';
import { eachKey } from '../vendor/keys.ts';
import { quotaName } from '../vendor/quotas/credits.ts';
import { backlogTable } from './backlog.ts';
import { CommandFailure } from './errors.ts';
import { addExamples } from './examples.ts';
import { print, printJson } from './output.ts';
import { hasConfigChanged } from './reload.ts';
import { STREAMS_OPTION, streamTable } from './stream-table.ts';
import { formatTable } from './table.ts';
import { withApp } from './with-app.ts';

const CONFIG_CHANGED =
  'The config differs from the one that the worker runs. To load it, send the worker SIGHUP: systemctl reload leakbell.';

export function registerStatus(program: Command, io: Io): void {
  const command = program
    .command('status')
    .description('show health, credits and the outbox; exit 1 when unhealthy')
    .option('--json', 'print JSON')
    .option(...STREAMS_OPTION)
    .action(({ json, streams }) =>
      withApp(command, io, {}, (app) => {
        const { config, context } = app;
        const gaps = recentGaps(context, null);
        const configChanged = hasConfigChanged(app);
        const cues = eachKey(context).flatMap((own) => lastCue(own) ?? []);
        const cue = cues.sort((a, b) => b.at - a.at)[0] ?? null;
        const status = statusOf(context, operator());
        const healthy = isHealthy(status);
        const problems = status.problems.map(({ channel, sources, ...problem }) => problem);
        const [plans, now] = [eachKey(context).map(planReport), context.clock.now()];
        const planned = plans.flatMap((plan) => plan.streams);
        const { work, ...rest } = status;
        if (json)
          printJson(io, {
            healthy,
            ...rest,
            verdict: verdictOn(work).state,
            accountsExposed: work.exposed,
            problems,
            streams: planned,
            recentGaps: gaps.map(publicGap),
            configChanged,
            lastCue: cue,
          });
        else printStatus(io, status, gaps, plans, cue, now);
        if (streams && !json) print(io, streamTable(planned, now));
        if (configChanged && !json) print(io, CONFIG_CHANGED);
        if (healthy) return;
        const why =
          problems.length > 0
            ? count(problems.length, 'problem')
            : `no poll has succeeded in ${config.dataDir}`;
        throw new CommandFailure(`Unhealthy: ${why}`);
      }),
    );
  addExamples(command, 'status', 'status --json');
}

function printStatus(
  io: Io,
  status: WorkerStatus,
  gaps: RecentGap[],
  plans: PlanReport[],
  cue: ReturnType<typeof lastCue>,
  now: number,
): void {
  const { problems, sources, baseline, credits, work, findings, outbox } = status;
  const { exposed } = work;
  const delayOf = (name: string) => {
    const delays = plans
      .flatMap((plan) => plan.sources)
      .flatMap(({ source, delayMs }) => (source === name ? delayMs : []));
    return delays.length > 0 ? formatDuration(Math.max(...delays)) : '';
  };
  const sourceRows = sources.map(({ source, isOff, checkedAt, unreadableRows }) => [
    source,
    delayOf(source),
    isOff ? 'outside your plan' : ago(checkedAt, now),
    unreadableRows > 0 ? count(unreadableRows, 'unreadable row') : '',
  ]);
  const left = credits.map((one) => `${one.remaining} of ${one.size} ${quotaName(one)}`);
  const gap = recentGapPhrase(gaps, localTimezone());
  print(
    io,
    isHealthy(status) && healthyLine(work),
    ...problems.map((problem) => describeProblem(problem, now)),
    gap && `Recent gap: ${gap}`,
    formatTable(['source', 'delay', 'all domains checked', ''], sourceRows),
    baseline && describeProgress(baseline),
    [
      `Accounts: ${exposed.total > 0 ? `${number(exposed.total)} exposed: ${severitiesPhrase(exposed)}` : 'none exposed'}`,
      `Cases:    ${casesPhrase(work)}`,
      `Findings: ${number(findings.total)} stored`,
      `Credits:  ${left.join(', ') || 'not known yet'}`,
      `Outbox:   ${outbox.length > 0 ? `waiting for ${count(outbox.length, 'channel')}` : 'empty'}`,
      ...(cue
        ? [`Last cue: ${ago(cue.at, now)}${cue.isWatched ? '' : ', about nothing that is watched'}`]
        : []),
    ].join('\n'),
    outbox.length > 0 && backlogTable(outbox, now),
  );
}

/** "Healthy" is about leakbell, and by itself could pass for an all clear. */
function healthyLine(work: Workload): string {
  const { state, headline } = verdictOn(work);
  return state === 'clear' || state === 'minor' ? 'Healthy' : `Healthy, but ${headline}`;
}

function casesPhrase({ toDo, inProgress, overdue, stalled, backlog }: Workload): string {
  return [
    count(toDo, 'needs action', 'need action'),
    `${number(inProgress)} in progress`,
    `${number(overdue)} overdue`,
    stalled > 0 && `${number(stalled)} stalled`,
    backlog > 0 && `${number(backlog)} critical or high from history`,
  ]
    .filter(Boolean)
    .join(', ');
}

function describeProblem({ title, detail, advice, since, domains }: Problem, now: number): string {
  const lines = [`PROBLEM: ${title} (began ${ago(since, now)})`, listSome(domains, 5), detail ?? '', advice];
  return lines
    .map((line) => inert(line))
    .filter(Boolean)
    .join('\n  ');
}
