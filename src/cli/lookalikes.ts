import { type Command, Option } from 'commander';
import type { Io } from '../app/io.ts';
import { shown } from '../base/text/phrases.ts';
import { blocklistOf } from '../cases/blocklist.ts';
import type { BlocklistFormat } from '../cases/blocklist-formats.ts';
import { BLOCKLIST_FORMATS, formatBlocklist, ROWS_PER_DEFENDER_IMPORT } from '../cases/blocklist-formats.ts';
import { caseIdOf, caseName } from '../cases/case.ts';
import { takedownOf } from '../cases/takedown.ts';
import { operator } from '../targets/actor.ts';
import { CommandFailure } from './errors.ts';
import { addExamples } from './examples.ts';
import { listOption, withFilterFlags } from './listing/filters.ts';
import { caseNamed, findingNamed } from './named.ts';
import { print } from './output.ts';
import { withDatabase } from './with-database.ts';

export function registerBlocklist(program: Command, io: Io): void {
  const warn = (text: string) => io.stderr.write(`leakbell: ${text}\n`);
  const command = program
    .command('blocklist')
    .description('print the lookalikes that a person has confirmed, for a firewall, a resolver or Defender')
    .addOption(listOption('--org <keys>', 'organisations'))
    .addOption(
      listOption(
        '--status <statuses>',
        'all with these statuses, confirmed or not: open, acknowledged, resolved',
      ),
    )
    .addOption(new Option('--format <format>', 'how to write it').choices(BLOCKLIST_FORMATS).default('text'))
    .action(({ format, ...typed }: { format: BlocklistFormat; org?: string[]; status?: string[] }) =>
      withFilterFlags(() =>
        withDatabase(command, io, {}, (context) => {
          const { blocked, leftOut } = blocklistOf(context, operator(), typed);
          io.stdout.write(formatBlocklist(context, blocked, format));
          for (const { name, caseId, reason } of leftOut)
            warn(`${shown(name)} (${caseName(caseId)}) is left out: ${reason}.`);
          if (format === 'defender' && blocked.length > ROWS_PER_DEFENDER_IMPORT)
            warn(
              `Defender imports ${ROWS_PER_DEFENDER_IMPORT} rows at a time. Split the file, and repeat its first line.`,
            );
        }),
      ),
    );
  addExamples(command, 'blocklist --org acme', 'blocklist --format rpz > lookalikes.zone');
}

export function registerTakedown(program: Command, io: Io): void {
  const command = program
    .command('takedown <id>')
    .description("print an abuse report for a lookalike's case, and where to send it; it sends nothing")
    .action((id: string) =>
      withDatabase(command, io, {}, (context) => {
        const actor = operator();
        const name = caseIdOf(id) === null ? caseName(findingNamed(context, actor, id).caseId) : id;
        const one = caseNamed(context, actor, name);
        const takedown = takedownOf(context, one);
        if (!takedown)
          throw new CommandFailure(
            `${caseName(one.id)} is not about a lookalike. "leakbell cases --kind lookalike" lists those that are.`,
          );
        print(io, takedown.recipient, takedown.report);
      }),
    );
  addExamples(command, 'takedown C-12');
}
