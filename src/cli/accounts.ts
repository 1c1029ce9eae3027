import type { Command } from 'commander';
import { type Account, publicAccount } from '../accounts/account.ts';
import { countAccounts, iterateAccounts } from '../accounts/queries.ts';
import { catchUpAccounts } from '../accounts/review.ts';
import {
  plainSearchOf,
  STATE_WORDS,
  searchAccounts,
  searchOf,
  type TypedAccountFilter,
} from '../accounts/search.ts';
import {
  ACCOUNT_CSV,
  checkedPhrase,
  loginPhrase,
  loginsPhrase,
  NOT_VERIFIED,
  namePhrase,
  statePhrase,
} from '../accounts/wording.ts';
import type { Context } from '../app/context.ts';
import type { Io } from '../app/io.ts';
import { inertJson } from '../base/text/inert-text.ts';
import { dotted, facts, shown, shownList } from '../base/text/phrases.ts';
import { number } from '../base/text/wording.ts';
import { isoOrNull, isoSeconds, utcDay } from '../base/time.ts';
import { caseName } from '../cases/case.ts';
import { type AccountDetails, accountDetails, caveatsOf } from '../directories/containment/of-account.ts';
import { SEVERITIES } from '../findings/finding.ts';
import { operator } from '../targets/actor.ts';
import { UsageError } from './errors.ts';
import { addExamples } from './examples.ts';
import { addFormatOptions, type FormatFlags } from './listing/command.ts';
import { listOption, withFilterFlags } from './listing/filters.ts';
import { formatsOf, writeRows } from './listing/formats.ts';
import { accountNamed } from './named.ts';
import { print } from './output.ts';
import { formatFacts, formatTable } from './table.ts';
import { withDatabase } from './with-database.ts';

const TABLE_ROWS = 50;

const accountFormats = (now: number) =>
  formatsOf<Account>({
    json: publicAccount,
    csv: ACCOUNT_CSV,
    table: {
      ACCOUNT: namePhrase,
      ORGANISATION: ({ organisation }) => organisation,
      SEVERITY: ({ severity }) => severity,
      STATE: statePhrase,
      LEAKED: ({ lastLeakedAt }) => utcDay(lastLeakedAt),
      CASES: ({ cases }) => shownList(cases.map(caseName)),
      LOGINS: loginsPhrase,
      CHECKED: (account) => checkedPhrase(account, now),
    },
  });

type FormatName = keyof ReturnType<typeof accountFormats>;

export function registerAccounts(program: Command, io: Io): void {
  const command = program
    .command('accounts [account]')
    .description('list or export the accounts that are still exposed, the worst first, or show one');
  const formatIn = addFormatOptions(command, accountFormats(0), TABLE_ROWS);
  command
    .addOption(listOption('--org <keys>', 'organisations'))
    .option('--case <id>', 'the accounts of one case, each as it stands in that case')
    .addOption(listOption('--severity <severities>', SEVERITIES.join(', ')))
    .addOption(listOption('--state <states>', `${STATE_WORDS.join(', ')} (default: exposed)`))
    .action(
      (account: string | undefined, { format, json, all, ...typed }: FormatFlags & TypedAccountFilter) =>
        withFilterFlags(() => {
          const name = formatIn({ format, json });
          // A slip is refused even where there is no database.
          plainSearchOf(typed);
          if (account !== undefined && (typed.severity || typed.state))
            throw new UsageError('An account takes --org and --case, but no other filter.');
          const printEmpty = async () => void (await writeRows(io, accountFormats(0)[name], []));
          return withDatabase(command, io, account === undefined ? { printEmpty } : {}, async (context) => {
            await catchUpAccounts(context);
            if (account !== undefined) return show(io, context, account, typed, name);
            return list(io, context, typed, name, name === 'table' && !all);
          });
        }),
    );
  addExamples(
    command,
    'accounts --severity critical,high',
    'accounts --case C-12 --format csv',
    'accounts a.user@example.com',
  );
}

async function list(io: Io, context: Context, typed: TypedAccountFilter, name: FormatName, isCut: boolean) {
  const filter = searchOf(context, operator(), typed);
  const accounts = isCut
    ? searchAccounts(context, operator(), filter, TABLE_ROWS).items
    : iterateAccounts(context, operator(), filter);
  let isAnyVerified = false;
  function* noted(): Generator<Account> {
    for (const account of accounts) {
      isAnyVerified ||= account.verifiedBy !== null;
      yield account;
    }
  }
  const written = await writeRows(io, accountFormats(context.clock.now())[name], noted());
  if (name !== 'table') return;
  if (written === 0)
    return print(io, Object.keys(typed).length > 0 ? 'No account matches.' : 'No stored account is exposed.');
  const { total } = countAccounts(context, operator(), filter);
  if (isCut && total > written)
    print(io, `\nThese are the worst ${written} of ${number(total)}. --all lists the rest.`);
  if (!isAnyVerified) print(io, `\n${NOT_VERIFIED}`);
}

async function show(io: Io, context: Context, name: string, typed: TypedAccountFilter, format: FormatName) {
  const { organisations, caseId } = searchOf(context, operator(), typed);
  const account = accountNamed(context, operator(), name, { organisations, caseId });
  const now = context.clock.now();
  if (format === 'table') print(io, ...describeAccount(accountDetails(context, operator(), account), now));
  else if (format === 'csv') await writeRows(io, accountFormats(now).csv, [account]);
  else print(io, inertJson(publicAccount(account), format === 'json' ? 2 : undefined));
}

function describeAccount(account: AccountDetails, now: number): string[] {
  const lines = facts({
    State: statePhrase(account),
    Organisation: account.organisation,
    Aliases: shownList(account.aliases, 20),
    'Password changed': isoOrNull(account.passwordChangedAt),
    Checked: checkedPhrase(account, now),
    Containment: account.containment,
    Cases: account.cases.map(caseName).join(', '),
  });
  return [
    dotted(namePhrase(account), account.severity.toUpperCase()),
    formatFacts(lines),
    formatTable(
      ['login', 'class', 'leaked', 'state'],
      account.logins.map((login) => [
        loginPhrase(login),
        login.class,
        utcDay(login.leakedAt),
        statePhrase(login),
      ]),
    ),
    formatTable(
      ['when', 'case', 'who', 'what'],
      account.timeline.map(({ at, caseId, actor, type, text }) => [
        isoSeconds(at),
        caseId === null ? '' : caseName(caseId),
        actor ?? '',
        type === 'leaked' ? shown(text, 1000) : text,
      ]),
    ),
    ...caveatsOf([account]),
  ];
}
