import type { Command } from 'commander';
import { nameOfFile, type PeopleNotes } from '../accounts/person.ts';
import type { Io } from '../app/io.ts';
import { type App, openPeopleFiles } from '../app/wiring.ts';
import { proxySetting } from '../base/http/proxy.ts';
import { inert } from '../base/text/inert-text.ts';
import { count, listSome } from '../base/text/wording.ts';
import type { Config } from '../config/config.ts';
import { ConfigError } from '../config/config-error.ts';
import { usersInSlack } from '../slack/access.ts';
import type { ContainPolicy } from '../targets/domain.ts';
import { CommandFailure } from './errors.ts';
import { addExamples } from './examples.ts';
import { liveChecks } from './live-checks.ts';
import { print } from './output.ts';
import { routingReport } from './routing-report.ts';
import { configOf, withApp } from './with-app.ts';

export function registerCheck(program: Command, io: Io): void {
  const command = program
    .command('check')
    .description('validate the config, and show which channel gets what')
    .option(
      '--live',
      'also try the key, the watchlist, Redis, SMTP and directories (up to a credit for each source)',
    )
    .action(async ({ live }) => {
      await checkConfig(configOf(command, io), io);
      if (live) await withApp(command, io, {}, (app) => checkLive(app, io));
    });
  addExamples(command, 'check', 'check --live');
}

async function checkConfig(config: Config, io: Io): Promise<void> {
  const files = (await openPeopleFiles(config)).map(({ organisation, read }) => ({
    organisation,
    ...read(),
  }));
  const errors = files.flatMap(({ error }) => error ?? []);
  if (errors.length > 0) throw new ConfigError(errors);
  const addresses = files.reduce((sum, { people }) => sum + people.size, 0);
  const { lines, warnings } = routingReport(config);
  const proxies = proxyReport(config.env);
  const users = usersReport(config);
  const domains = config.domains.map(({ name }) => name);
  const facts = [
    `${inert(config.file ?? 'The config in the environment')} is valid.`,
    `Domains: ${listSome(domains, 10)}`,
    ...describeOrganisations(config),
    `Sources: ${Object.keys(config.sources).join(', ')}`,
    `Engine:  ${config.redis ? 'BullMQ on Redis' : 'embedded'}`,
    `Data:    ${inert(config.dataDir)}`,
    ...users.lines,
    ...proxies.lines,
    ...(files.length > 0 ? [`People:  ${count(addresses, 'address', 'addresses')}`] : []),
  ];
  print(
    io,
    facts.join('\n'),
    lines.join('\n'),
    [...warnings, ...users.warnings, ...proxies.warnings].map((warning) => `Warning: ${warning}`).join('\n'),
  );
  for (const file of files) if (file.notes) print(io, `\n${peopleReport(nameOfFile(file), file.notes)}`);
}

function describeOrganisations({ domains, directories }: Config): string[] {
  const named = [...new Set(domains.flatMap(({ organisation }) => organisation ?? []))];
  const each = named.map(({ name, domains: own }) => `${inert(name)} (${count(own.length, 'domain')})`);
  const lines = {
    Organisations: each,
    'Staff hosts': named.flatMap(({ staffHosts }) => staffHosts),
    'Private addresses': named.flatMap(({ addresses }) => addresses.map(({ label }) => inert(label))),
    Suppliers: named.flatMap(({ suppliers }) => suppliers.map(({ domain }) => domain)),
    Directories: directories.map(({ organisation, settings }) => {
      const policy = named.find(({ key }) => key === organisation)?.contain;
      return `${organisation} (${settings.type}, ${describePolicy(policy)})`;
    }),
  };
  return Object.entries(lines).flatMap(([what, names]) =>
    names.length > 0 ? `${what}: ${listSome(names, 10)}` : [],
  );
}

function usersReport({ users, http, channels }: Config): { lines: string[]; warnings: string[] } {
  if (users.length === 0) return { lines: [], warnings: [] };
  const each = users.map(
    ({ name, role, scope }) => `${name} (${role}${scope ? ` for ${listSome(scope, 2)}` : ''})`,
  );
  const hasApp = channels.some(({ settings }) => 'appToken' in settings);
  const inSlack = hasApp ? usersInSlack(users) : [];
  const lockedOut = users
    .filter((user) => !inSlack.includes(user))
    .filter(({ token }) => !http || (!token && !http.oidc))
    .map(({ name }) => name);
  const lack = http ? 'a token, or http.oidc' : 'http.listen';
  return {
    lines: [`Users:   ${listSome(each, 10)}`],
    warnings: lockedOut.length > 0 ? [`${listSome(lockedOut, 5)} cannot sign in without ${lack}.`] : [],
  };
}

function describePolicy(policy: ContainPolicy | undefined): string {
  if (!policy) return 'reading only';
  return policy.auto
    ? `ends sessions by itself for up to ${count(policy.perHour, 'account')} an hour`
    : 'acts when a person confirms';
}

async function checkLive(app: App, io: Io): Promise<void> {
  let failures = 0;
  print(io);
  for await (const { verdict, subject, text } of liveChecks(app)) {
    if (verdict === 'FAILED') failures += 1;
    print(io, `${verdict.padEnd(6)}  ${subject.padEnd(17)}  ${inert(app.context.redact(text))}`);
  }
  if (failures > 0) throw new CommandFailure(`${count(failures, 'check')} failed.`);
}

const COLUMNS_SHOWN = 40;

/** What `leakbell check` says about the people file: the columns that were used, those that were not, and what was odd. */
function peopleReport(file: string, { columns, warnings, warningsLeftOut }: PeopleNotes): string {
  const used = columns.filter(({ meaning }) => meaning !== null).slice(0, COLUMNS_SHOWN);
  const unused = columns.filter(({ meaning }) => meaning === null).map(({ header }) => `"${header}"`);
  const width = Math.max(...used.map(({ header }) => header.length));
  return [
    `Columns used from the ${file}:`,
    ...used.map(({ header, meaning }) => `  ${header.padEnd(width)}  ${meaning}`),
    `Not used: ${listSome(unused, COLUMNS_SHOWN) || 'none'}`,
    ...warnings.map((warning) => `Warning: ${file}, ${warning}`),
    ...(warningsLeftOut > 0 ? [`The ${file} has ${count(warningsLeftOut, 'more warning')}.`] : []),
  ].join('\n');
}

/** Which variable each kind of URL follows. Never its value, which may hold a password. */
export function proxyReport(env: NodeJS.ProcessEnv): { lines: string[]; warnings: string[] } {
  const [secure, plain] = [proxySetting(env, 'https:')?.variable, proxySetting(env, 'http:')?.variable];
  if (!secure && !plain) return { lines: [], warnings: [] };
  return {
    lines: [`Proxy:   ${secure ?? 'none'} for https, ${plain ?? 'none'} for plain http`],
    warnings: secure
      ? []
      : [
          `${plain} holds for plain http alone. Set HTTPS_PROXY too, if the vendor and chat are behind the proxy.`,
        ],
  };
}
