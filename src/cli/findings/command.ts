import type { Command } from 'commander';
import type { Context } from '../../app/context.ts';
import type { Io } from '../../app/io.ts';
import { listFindings } from '../../cases/findings.ts';
import { tagsOf } from '../../cases/summary.ts';
import type { StoredFinding } from '../../findings/row.ts';
import type { TypedFilter } from '../../findings/typed-filter.ts';
import { addExamples } from '../examples.ts';
import { addListing } from '../listing/command.ts';
import { filterOfFlags } from '../listing/filters.ts';
import { writeRows } from '../listing/formats.ts';
import { caseNamed, findingNamed } from '../named.ts';
import { print } from '../output.ts';
import { describeFinding, FINDING_FORMATS, type Listed } from './formats.ts';

export function registerFindings(program: Command, io: Io): void {
  const command = program
    .command('findings [id]')
    .description('list or export findings, newest first, or show one in full')
    .option('--case <id>', 'the findings of this case');
  addListing(command, io, {
    noun: 'finding',
    formats: FINDING_FORMATS,

    *rows(context, actor, flags: TypedFilter & { case?: string }) {
      const filter = filterOfFlags(context, actor, flags);
      const caseId = flags.case === undefined ? undefined : caseNamed(context, actor, flags.case).id;
      for (const finding of listFindings(context, actor, { ...filter, caseId }))
        yield listed(context, finding);
    },

    async show(context, actor, id, format) {
      const finding = listed(context, findingNamed(context, actor, id));
      if (format === 'table') print(io, ...describeFinding(context, actor, finding));
      else await writeRows(io, FINDING_FORMATS[format], [finding]);
    },
  });
  addExamples(
    command,
    'findings --status open --severity critical,high',
    'findings --tag client-b --since 30d --format csv > client-b.csv',
    'findings --case C-12',
    'findings 9f2c41d0',
  );
}

function listed({ settings }: Context, finding: StoredFinding): Listed {
  return { ...finding, tags: tagsOf(settings, finding) };
}
