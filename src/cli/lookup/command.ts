import type { Command } from 'commander';
import type { Io } from '../../app/io.ts';
import { refang } from '../../base/text/inert-text.ts';
import { keyFor } from '../../polling/list-keys.ts';
import { EVERYTHING } from '../../targets/target.ts';
import { quotaOf } from '../../vendor/quotas/quota.ts';
import { addExamples } from '../examples.ts';
import { chosenKey, KEY_OPTION } from '../key-choice.ts';
import { withApp } from '../with-app.ts';
import { FLAGS } from './flags.ts';
import { LOOKUPS, type LookupName } from './operations.ts';

export function registerLookup(program: Command, io: Io): void {
  const parent = program
    .command('lookup')
    .description("ask the vendor's API about a domain, person or machine");

  for (const operation of Object.keys(LOOKUPS) as LookupName[]) {
    const { summary, argument, flags, example, prepare } = LOOKUPS[operation];
    const command = parent.command(operation).description(summary);
    if (argument) command.argument(argument);
    for (const flag of flags) command.addOption(FLAGS[flag]());
    command
      .option(...KEY_OPTION)
      .option('--json', 'print a JSON array')
      .action(() => {
        const { json = false, org, ...given } = command.opts();
        // By name, because options such as `--config` may be added to every command.
        const own = Object.entries(given).filter(([name]) => name in FLAGS);
        const run = prepare(command.args.map(refang), Object.fromEntries(own));
        return withApp(command, io, { needs: { domains: false } }, ({ context, clientOf }) => {
          const key =
            operation === 'feed' && org === undefined
              ? keyFor(context, { source: 'feed', target: EVERYTHING })
              : chosenKey(context, org, refang(command.args[0] ?? ''));
          return run(clientOf(key), { io, json, quota: quotaOf(operation) });
        });
      });
    addExamples(command, `lookup ${operation} ${example}`);
  }
}
