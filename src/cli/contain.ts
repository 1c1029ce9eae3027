import { type Command, Option } from 'commander';
import type { Io } from '../app/io.ts';
import { shown } from '../base/text/phrases.ts';
import { count } from '../base/text/wording.ts';
import { caseName } from '../cases/case.ts';
import { ACTIONS, type ActionName } from '../directories/containment/action.ts';
import { contain, NOT_OFFERED } from '../directories/containment/contain.ts';
import {
  COMPANY_ONLY,
  type Containment,
  type ContainRef,
  offerOf,
  previewContainment,
} from '../directories/containment/preview.ts';
import {
  ACTION_LABELS,
  accountPhrase,
  NOT_ENDED,
  outcomePhrase,
} from '../directories/containment/wording.ts';
import type { DirectoryContext } from '../directories/context.ts';
import { directoryPhrase } from '../findings/directory-facts.ts';
import type { Actor } from '../targets/actor.ts';
import { CommandFailure } from './errors.ts';
import { addExamples } from './examples.ts';
import { AS_OPTION, accountOption, actorNamed, caseNamed } from './named.ts';
import { print } from './output.ts';
import { lastPreview } from './previews.ts';
import { formatTable } from './table.ts';
import { useApp } from './with-app.ts';
import { configWithDatabase } from './with-database.ts';

interface Flags {
  yes?: boolean;
  action: ActionName;
  account?: string[];
  as?: string;
}

export function registerContain(program: Command, io: Io): void {
  const command = program
    .command('contain <id>')
    .description("show what would be done to a case's accounts in the directory; --yes does it")
    .addOption(
      new Option('--action <name>', 'what to do to each account').choices(ACTIONS).default('revoke-sessions'),
    )
    .addOption(accountOption('only this account, in a case of any size'))
    .option('--yes', 'do it; after a preview, only to the accounts that it offered')
    .option(...AS_OPTION)
    .action((id: string, { yes = false, action, account, as }: Flags) => {
      const actor = actorNamed(as);
      // The printed table says what failed, so the log is kept quiet.
      return useApp(configWithDatabase(command, io, true), io, { logLevel: 'error' }, async ({ context }) => {
        const result = await (yes ? confirm : preview)(
          context,
          actor,
          { caseId: caseNamed(context, actor, id).id, accounts: account },
          action,
        );
        print(io, ...describe(result, yes, context.clock.now()));
        const failed = result.accounts.filter(({ hasFailed }) => hasFailed).length;
        if (failed > 0)
          throw new CommandFailure(`The directory failed or refused for ${count(failed, 'account')}.`);
        const left = result.accounts.filter(({ reason }) => reason === NOT_OFFERED).length;
        if (left > 0)
          throw new CommandFailure(
            `Your last preview left out ${count(left, 'account')}. Run this without --yes for a new one.`,
          );
        if (yes && !result.accounts.some(({ state }) => state === 'done'))
          throw new CommandFailure('No account was contained.');
      });
    });
  addExamples(
    command,
    'contain C-12',
    'contain C-12 --yes',
    'contain C-12 --account a.user@example.com --action require-reset --yes',
  );
}

/** Keeps what it offers, for the `--yes` that follows. */
async function preview(context: DirectoryContext, actor: Actor, ref: ContainRef, action: ActionName) {
  const result = await previewContainment(context, actor, ref, action);
  lastPreview(context.db, 'contain', ref.caseId).set(offerOf(result).accounts);
  return result;
}

/** The command itself names the action. The last preview limits the accounts. */
function confirm(context: DirectoryContext, actor: Actor, ref: ContainRef, action: ActionName) {
  const accounts = lastPreview(context.db, 'contain', ref.caseId).get();
  return contain(context, actor, { ...ref, offer: accounts && { action, accounts } }, action);
}

function describe(
  { caseId, action, product, accounts, isCompanyOnly }: Containment,
  isDone: boolean,
  now: number,
): string[] {
  const rows = accounts.map((account) => [
    shown(accountPhrase(account), 160),
    directoryPhrase(account.directory),
    outcomePhrase(account, now),
  ]);
  const canAct = accounts.some(({ state }) => state === 'planned');
  return [
    `${caseName(caseId)}: ${ACTION_LABELS[action]} in ${product}`,
    formatTable(['account', 'directory', 'outcome'], rows),
    ...(isCompanyOnly ? [`${COMPANY_ONLY} Name any other with --account.`] : []),
    NOT_ENDED[action],
    isDone ? 'The case keeps its status.' : `Nothing was changed.${canAct ? ' Add --yes to do it.' : ''}`,
  ];
}
