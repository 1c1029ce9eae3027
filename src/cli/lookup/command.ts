import type { Command } from 'commander';
import type { Io } from '../../app/io.ts';
import { refang } from '../../base/text/inert-text.ts';
import { quotaOf } from '../../vendor/client/gate.ts';
import { addExamples } from '../examples.ts';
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
    command.option('--json', 'print a JSON array').action(() => {
      const { json = false, ...given } = command.opts();
      // By name, because options such as `--config` may be added to every command.
      const own = Object.entries(given).filter(([name]) => name in FLAGS);
      const run = prepare(command.args.map(refang), Object.fromEntries(own));
      return withApp(command, io, { needs: { domains: false } }, ({ client }) =>
        run(client, { io, json, quota: quotaOf(operation) }),
      );
    });
    addExamples(command, `lookup ${operation} ${example}`);
  }
}
