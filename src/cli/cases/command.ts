import type { Command } from 'commander';
import { caseDetails } from '../../accounts/of-case.ts';
import type { Io } from '../../app/io.ts';
import { inertJson } from '../../base/text/inert-text.ts';
import { publicCaseInFull } from '../../cases/public-case.ts';
import { listCases } from '../../cases/queries.ts';
import { checkedName } from '../../cases/refusal.ts';
import { addExamples } from '../examples.ts';
import { addListing } from '../listing/command.ts';
import { writeRows } from '../listing/formats.ts';
import { caseNamed } from '../named.ts';
import { print } from '../output.ts';
import { caseFormats, describeCase } from './formats.ts';

export function registerCases(program: Command, io: Io): void {
  const command = program
    .command('cases [id]')
    .description('list or export cases, newest first, or show one with its history')
    .option('--owner <name>', 'in any letter case')
    .option('--overdue', 'open, and past their deadline');
  const formats = caseFormats(Date.now);
  addListing(command, io, {
    noun: 'case',
    formats,
    tableRows: 50,

    rows: (context, actor, filter, { owner, overdue }: { owner?: string; overdue?: boolean }) =>
      listCases(context, actor, {
        ...filter,
        owner: owner === undefined ? undefined : checkedName(owner),
        overdueAt: overdue ? context.clock.now() : undefined,
      }),

    async show(context, actor, id, format) {
      const details = caseDetails(context, actor, caseNamed(context, actor, id));
      if (format === 'table') return print(io, ...describeCase(details, context.clock.now()));
      if (format === 'csv') return void (await writeRows(io, formats.csv, [details]));
      print(io, inertJson(publicCaseInFull(details), format === 'json' ? 2 : undefined));
    },
  });
  addExamples(command, 'cases --status open,acknowledged', 'cases --org acme --overdue', 'cases C-12');
}
