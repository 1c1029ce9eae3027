import { Command, InvalidArgumentError, Option } from 'commander';
import { formatDuration, MINUTE } from '../../src/base/time.ts';
import type { Verdict } from './audit.ts';
import { failuresOf, type Report, runChaos } from './chaos.ts';
import type { EngineName } from './stage.ts';

const ENGINES: EngineName[] = ['embedded', 'bullmq'];

function upTo(most: number) {
  return (text: string): number => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from 1 to ${most}.`);
  };
}

const { seed, kills, records, minutes, engine } = new Command('npm run chaos --')
  .description('Kills the built worker again and again, amid faults, and checks what the receivers got.')
  .option('--seed <number>', 'chooses the records, the faults and the moments', upTo(2 ** 31), 1)
  .option('--kills <number>', 'SIGKILLs on each engine', upTo(10_000), 200)
  .option('--records <number>', 'records planted on each engine', upTo(1_000_000), 10_000)
  .option('--minutes <number>', 'the run fails if it takes longer', upTo(600), 30)
  .addOption(new Option('--engine <name>', 'only this engine').choices(ENGINES))
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts();

function describeVerdict({ messages, resent, lost, repeated, unexpected }: Verdict): string {
  return `${lost} lost, ${repeated} repeated, ${unexpected} unexpected; ${messages} messages, ${resent} resent unchanged`;
}

function describe(report: Report, ms: number): string {
  const { injected, midWork, midRequest, midRead, midDelivery, midAction, actions, slack } = report;
  return `${report.engine} engine, seed ${seed}, ${formatDuration(ms)}
  records   ${report.records}, of which ${report.deliveredInStorm} reached the webhook before the faults ended
  lists     ${report.duplicates} logins under a second path, ${report.removed} old rows removed
  kills     ${report.kills}, ${midWork} mid-work (${midRequest} in a request, ${midRead} in a read, ${midDelivery} in a delivery, ${midAction} in an action)
  faults    ${injected.vendor} vendor, ${injected.webhook + injected.updates} webhook, ${injected.mail} mail, ${injected.slack} Slack, ${injected.lookup + injected.action} directory, ${report.redisFaults} Redis
  throttled ${report.throttled} times, injected 429s aside
  webhook   ${describeVerdict(report.webhook)}
  mail      ${describeVerdict(report.mail)}
  cases     ${describeVerdict(report.cases)}
  slack     ${slack.lost} lost, ${slack.repeated} repeated; ${slack.messages} messages for ${slack.cases} cases, ${slack.applied} of ${slack.presses} presses applied
  actions   ${actions.unsettled} unsettled, ${actions.outsideRails} outside the rails, ${actions.lost} lost, ${actions.repeated} repeated; ${actions.done} done, ${actions.unknown} unknown, ${actions.refused} left to people, ${actions.resent} sent again`;
}

const stopping = new AbortController();
setTimeout(() => stopping.abort(new Error(`it took over ${minutes} minutes`)), minutes * MINUTE).unref();
for (const name of ['SIGINT', 'SIGTERM'])
  process.once(name, () => stopping.abort(new Error('it was stopped')));

async function failuresOn(name: EngineName): Promise<string[]> {
  const startedAt = Date.now();
  try {
    const report = await runChaos({ engine: name, seed, kills, records, signal: stopping.signal });
    console.log(describe(report, Date.now() - startedAt));
    return failuresOf(report).map((failure) => `${name}: ${failure}`);
  } catch (error) {
    return [`${name}: ${error instanceof Error ? error.message : error}`];
  }
}

const failures = (await Promise.all((engine ? [engine] : ENGINES).map(failuresOn))).flat();
console.log(failures.map((failure) => `FAILED ${failure}`).join('\n') || 'Nothing lost, nothing repeated.');
process.exitCode = failures.length > 0 ? 1 : 0;
