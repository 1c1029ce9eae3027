import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import type { Io } from '../app/io.ts';
import { Refused } from '../cases/refusal.ts';
import { ConfigError } from '../config/config-error.ts';
import { StorageError } from '../db/storage-error.ts';
import { isApiError } from '../vendor/client/errors.ts';
import { registerAccounts } from './accounts.ts';
import { registerBackup } from './backup.ts';
import { registerCases } from './cases/command.ts';
import { registerCaseEdits } from './cases/edits.ts';
import { registerTriage } from './cases/triage.ts';
import { registerCheck } from './check.ts';
import { registerContain } from './contain.ts';
import { registerDemo } from './demo/command.ts';
import { registerDigest } from './digest.ts';
import { registerDoctor } from './doctor.ts';
import { CommandFailure, UsageError } from './errors.ts';
import { registerFindings } from './findings/command.ts';
import { registerInit } from './init/command.ts';
import { registerBlocklist, registerTakedown } from './lookalikes.ts';
import { registerLookup } from './lookup/command.ts';
import { registerOnce } from './once.ts';
import { registerOutbox } from './outbox.ts';
import { registerPlan } from './plan.ts';
import { registerPurge } from './purge.ts';
import { registerReport } from './report.ts';
import { registerRun } from './run.ts';
import { registerStatus } from './status.ts';
import { registerTell } from './tell.ts';
import { registerTestChannel } from './test-channel.ts';
import { registerWatchlist } from './watchlist.ts';

/** In the order of `--help`, under its headings. */
const COMMANDS: Record<string, ((program: Command, io: Io) => void)[]> = {
  'Setting up': [
    registerDemo,
    registerInit,
    registerCheck,
    registerTestChannel,
    registerWatchlist,
    registerDoctor,
  ],
  Watching: [registerRun, registerOnce, registerStatus, registerPlan],
  Responding: [
    registerCases,
    registerAccounts,
    registerTriage,
    registerCaseEdits,
    registerContain,
    registerTell,
    registerBlocklist,
    registerTakedown,
  ],
  'Searching and reporting': [registerFindings, registerLookup, registerDigest, registerReport],
  Upkeep: [registerOutbox, registerBackup, registerPurge],
};

const EXAMPLES = `
Examples:
  leakbell demo                       see it work, with no key
  leakbell init                       write a config
  leakbell check --live               try the key, Redis and SMTP
  leakbell run                        watch until stopped
  leakbell cases --status open        list what is left to do
  leakbell accounts                   list the accounts that are still exposed

Exit status: 0 done, 1 something failed or was left undone, 2 bad usage or config.`;

export function createProgram(io: Io): Command {
  const { version } = createRequire(import.meta.url)('leakbell/package.json');
  const program = new Command('leakbell')
    .description('Watches your domains for leaked credentials, lookalikes, breaches and leak-site posts.')
    .version(version)
    .option(
      '--config <file>',
      'the config file (else LEAKBELL_CONFIG, ./leakbell.yaml, or the environment alone)',
    )
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeOut: (text) => io.stdout.write(text), writeErr: (text) => io.stderr.write(text) })
    .allowExcessArguments(false)
    .exitOverride()
    .addHelpText('after', EXAMPLES);
  for (const [heading, commands] of Object.entries(COMMANDS)) {
    program.commandsGroup(`${heading}:`);
    for (const register of commands) register(program, io);
  }
  return program.commandsGroup('Help:').helpCommand(true);
}

/** Answers the exit status. */
export async function runCli(args: string[], io: Io): Promise<number> {
  try {
    await createProgram(io).parseAsync(args, { from: 'user' });
    return 0;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    const isUsage =
      error instanceof UsageError ||
      error instanceof ConfigError ||
      (error instanceof Refused && error.reason === 'invalid');
    const isFailure =
      error instanceof CommandFailure ||
      error instanceof Refused ||
      error instanceof StorageError ||
      isApiError(error);
    // Only the stack of an unforeseen error is shown: its other properties may hold a URL or a request.
    io.stderr.write(
      `leakbell: ${isUsage || isFailure ? error.message : error instanceof Error ? error.stack : error}\n`,
    );
    return isUsage ? 2 : 1;
  }
}
