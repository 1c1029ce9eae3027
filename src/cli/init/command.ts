import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import type { Command } from 'commander';
import type { Io } from '../../app/io.ts';
import { inert } from '../../base/text/inert-text.ts';
import { count, listSome } from '../../base/text/wording.ts';
import { ConfigError } from '../../config/config-error.ts';
import { processEnvironment, withEnvFile } from '../../config/environment.ts';
import { DEFAULT_FILE } from '../../config/load.ts';
import { CommandFailure, UsageError } from '../errors.ts';
import { addExamples } from '../examples.ts';
import { CHOICE_NAMES } from './answers.ts';
import { openPrompter } from './prompter.ts';
import { chooseSetup } from './setup.ts';
import { configText, envText, type Setup } from './templates.ts';

interface InitOptions {
  config?: string;
  domain?: string[];
  channel?: string[];
  emailFrom?: string;
  emailTo?: string[];
}

export function registerInit(program: Command, io: Io): void {
  const command = program
    .command('init')
    .description(
      'write a config and a private .env; secrets come from the environment, or are asked for without echo',
    )
    .option('--domain <domain...>', 'a domain to watch')
    .option('--channel <type...>', `where alerts go: ${CHOICE_NAMES.join(', ')} or none`)
    .option('--email-from <address>', 'the sender of email')
    .option('--email-to <address...>', 'who gets email')
    .action((): Promise<void> => init(command.optsWithGlobals(), io));
  addExamples(command, 'init', 'init --domain example.com example.org --channel slack');
}

/** Writes a config and a private `.env` beside it. A file that exists is never touched. */
export async function init(options: InitOptions, io: Io): Promise<void> {
  const file = resolve(io.cwd, options.config || io.env.LEAKBELL_CONFIG || DEFAULT_FILE);
  const envFile = join(dirname(file), '.env');
  if (existsSync(file))
    throw new UsageError(`${inert(file)} exists already: edit it, or name another with --config`);

  const addresses = {
    ...(options.emailFrom && { EMAIL_FROM: options.emailFrom }),
    ...(options.emailTo?.length && { EMAIL_TO: options.emailTo.join(',') }),
  };
  const writesEnv = !existsSync(envFile);
  const wantsEmail = Object.keys(addresses).length > 0;
  if (wantsEmail && !writesEnv) {
    throw new UsageError(
      `${inert(envFile)} exists already: set EMAIL_FROM and EMAIL_TO there, in place of the flags`,
    );
  }
  const environment = withEnvFile(processEnvironment({ ...io.env, ...addresses }, io.cwd), dirname(file));
  if (environment.mistakes.length > 0) throw new ConfigError(environment.mistakes);

  const channels = options.channel ?? [];
  const prompter = io.stdin.isTTY ? openPrompter(io) : null;
  const setup = await chooseSetup({
    domains: options.domain ?? [],
    channels: wantsEmail && channels.length > 0 ? [...channels, 'email'] : channels,
    environment,
    prompter,
    writesEnv,
  }).finally(() => prompter?.close());

  if (writesEnv) create(envFile, envText(setup), 0o600);
  create(file, configText(setup), 0o644);
  const shown = (path: string) => inert(relative(io.cwd, path));
  io.stdout.write(summary(setup, { file: shown(file), envFile: shown(envFile), writesEnv }));
}

function create(path: string, text: string, mode: number): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: 'wx', mode });
  } catch (error) {
    throw new CommandFailure(`Could not write ${inert(path)} (${(error as NodeJS.ErrnoException).code})`);
  }
}

function summary(
  setup: Setup,
  { file, envFile, writesEnv }: { file: string; envFile: string; writesEnv: boolean },
): string {
  const types = setup.channels.map(({ name }) => name);
  const unset = [...setup.variables].filter(([, value]) => value === '').map(([name]) => name);
  const flag = file === DEFAULT_FILE ? '' : ` --config ${/^[\w./-]+$/.test(file) ? file : `"${file}"`}`;
  const steps = [
    ...setup.channels.flatMap(({ fields, preparation }) =>
      preparation && fields.some(({ variable }) => unset.includes(variable)) ? preparation : [],
    ),
    ...(unset.length > 0 ? [`Set ${listSome(unset, unset.length)} in ${envFile}`] : []),
    `leakbell check --live${flag}`,
    ...(types.length > 0 ? [`leakbell test-channel${flag}`] : []),
    `leakbell run${flag}`,
  ];
  return [
    `Wrote ${file}: ${count(setup.domains.length, 'domain')}, with alerts ${types.length > 0 ? `to ${listSome(types, types.length)}` : 'printed'}.`,
    writesEnv
      ? `Wrote ${envFile}, which only you can read. Keep it out of version control.`
      : `Kept ${envFile} as it is.`,
    '',
    'Next:',
    ...steps.map((step, index) => `  ${index + 1}. ${step}`),
    '',
  ].join('\n');
}
