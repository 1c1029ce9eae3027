import type { Command } from 'commander';
import type { Io } from '../app/io.ts';
import { count } from '../base/text/wording.ts';
import { ConfigError } from '../config/config-error.ts';
import { StorageError } from '../db/storage-error.ts';
import { type Diagnosis, diagnose, type Result } from '../vendor/doctor/doctor.ts';
import { withKey } from '../vendor/keys.ts';
import { CommandFailure, UsageError } from './errors.ts';
import { addExamples } from './examples.ts';
import { chosenKey, KEY_OPTION } from './key-choice.ts';
import { wholeNumber } from './lookup/flags.ts';
import { print, printJson } from './output.ts';
import { withApp } from './with-app.ts';

const DEFAULT_CREDITS = 10;
const LABELS: Record<Result['verdict'], string> = {
  holds: 'holds',
  fails: 'FAILS',
  unknown: 'could not tell',
};
const LABEL_WIDTH = LABELS.unknown.length + 2;

export function registerDoctor(program: Command, io: Io): void {
  const command = program
    .command('doctor')
    .description('test what the speed of alerts rests on, with your key; the output is safe to share')
    .option('--credits <number>', 'the most credits to spend', wholeNumber, DEFAULT_CREDITS)
    .option(...KEY_OPTION)
    .option('--json', 'print JSON')
    .action(async ({ credits, json, org }) => {
      if (!Number.isSafeInteger(credits))
        throw new UsageError('--credits must be a whole number, 0 or more.');
      await withApp(command, io, { logLevel: 'error' }, async ({ context, clientOf }) => {
        const key = chosenKey(context, org);
        const show = json ? undefined : (result: Result) => print(io, `${describe(result)}\n`);
        const diagnosis = await diagnose(withKey(context, key), clientOf(key), credits, show);
        const version = program.version();
        if (json) printJson(io, { version, ...diagnosis });
        else print(io, `leakbell ${version}: ${summarise(diagnosis)}`);
        const toDo = diagnosis.results.flatMap(({ evidence, advice }) =>
          advice ? `${evidence} ${advice}` : [],
        );
        if (toDo.length > 0) throw new CommandFailure(toDo.join(' '));
      }).catch((error: unknown) => {
        throw withoutNames(error);
      });
    });
  addExamples(command, 'doctor', 'doctor --credits 20 --json');
}

function describe({ verdict, claim, evidence, effect, advice }: Result): string {
  const lines = [claim, evidence, effect, ...(advice ? [`To do: ${advice}`] : [])];
  return LABELS[verdict].padEnd(LABEL_WIDTH) + lines.join(`\n${' '.repeat(LABEL_WIDTH)}`);
}

function summarise({ results, credits }: Diagnosis): string {
  const tally = (verdict: Result['verdict']) => results.filter((result) => result.verdict === verdict).length;
  return (
    `${tally('holds')} held, ${tally('fails')} failed, ${tally('unknown')} could not be told. ` +
    `At most ${credits.spent} of ${count(credits.allowed, 'credit')} spent.`
  );
}

/** Other commands' errors name files, folders and domains, which a bug report must not. */
function withoutNames(error: unknown): Error {
  if (error instanceof CommandFailure || error instanceof UsageError) return error;
  if (error instanceof ConfigError)
    return new UsageError('The config cannot be used. "leakbell check" says why.');
  if (error instanceof StorageError) {
    return new CommandFailure('The data folder cannot be used. "leakbell status" says why.');
  }
  const { name, stack = '' } = error instanceof Error ? error : new Error();
  const [, place = 'an unknown place'] = /^ +at .*[\\/]([\w.-]+:\d+):\d+\)?$/m.exec(stack) ?? [];
  return new CommandFailure(`An unforeseen ${name} at ${place} stopped the tests. Please report it.`);
}
