import type { Command } from 'commander';
import type { Client } from '../../api/client.ts';
import { type Operation, quotaOf } from '../../api/gate.ts';
import type { Io } from '../io.ts';
import { FLAGS } from './flags.ts';
import { LOOKUPS } from './operations.ts';

type Connect = (command: Command) => Promise<{ client: Client; close(): Promise<void> }>;

export function registerLookup(program: Command, connect: Connect, io: Io): void {
  const parent = program
    .command('lookup')
    .description("ask the vendor's API about a domain, person or machine");

  for (const operation of Object.keys(LOOKUPS) as Operation[]) {
    const { summary, argument, flags, example, prepare } = LOOKUPS[operation];
    const command = parent.command(operation).description(summary);
    if (argument) command.argument(argument);
    for (const flag of flags) command.addOption(FLAGS[flag]());
    command
      .option('--json', 'print a JSON array')
      .addHelpText('after', `\nExample:\n  leakbell lookup ${operation} ${example}`)
      .action(async () => {
        const { json = false, ...given } = command.opts();
        // By name, because options such as `--config` may be added to every command.
        const own = Object.entries(given).filter(([name]) => name in FLAGS);
        const run = prepare(command.args, Object.fromEntries(own));
        const connection = await connect(command);
        try {
          await run(connection.client, { io, json, quota: quotaOf(operation) });
        } finally {
          await connection.close();
        }
      });
  }
}
