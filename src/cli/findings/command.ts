import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import type { Context } from '../../monitor/context.ts';
import type { StoredFinding } from '../../store/finding-row.ts';
import { UsageError } from '../errors.ts';
import { addExamples } from '../examples.ts';
import type { Io } from '../io.ts';
import { print } from '../output.ts';
import { WITHOUT_VENDOR, withApp } from '../with-app.ts';
import { describeFinding } from './describe.ts';
import { type FilterFlags, filterOf, filterOptions } from './filters.ts';
import { findingNamed } from './finding-named.ts';
import { FORMATS, type Listed } from './formats.ts';

const FINDINGS_PER_WRITE = 100;

type Flags = FilterFlags & { format: keyof typeof FORMATS };

export function registerFindings(program: Command, io: Io): void {
  const command = program
    .command('findings [id]')
    .description('list or export findings, newest first, or show one in full')
    .addOption(
      new Option('--format <format>', 'how to print them').choices(Object.keys(FORMATS)).default('table'),
    )
    .action((id: string | undefined, flags: Flags) =>
      withApp(command, io, WITHOUT_VENDOR, ({ context }) =>
        id === undefined ? list(context, flags, io) : show(context, id, flags, io),
      ),
    );
  for (const option of filterOptions()) command.addOption(option);
  addExamples(
    command,
    'findings --status open --severity critical,high',
    'findings --tag client-b --since 30d --format csv > client-b.csv',
    'findings 9f2c41d0',
  );
}

async function list(context: Context, { format, ...filters }: Flags, io: Io): Promise<void> {
  let total = 0;
  const findings = context.store.search.iterate(filterOf(context, filters));
  function* batches(): Generator<Listed[]> {
    const batch: Listed[] = [];
    for (const finding of findings) {
      total += 1;
      if (batch.push(listed(context, finding)) === FINDINGS_PER_WRITE) yield batch.splice(0);
    }
    if (batch.length > 0) yield batch;
  }
  await pipeline(FORMATS[format](batches()), io.stdout, { end: false });
  if (total === 0 && format === 'table')
    print(io, Object.keys(filters).length > 0 ? 'No finding matches.' : 'No findings are stored.');
}

async function show(context: Context, id: string, { format, ...filters }: Flags, io: Io): Promise<void> {
  if (Object.keys(filters).length > 0)
    throw new UsageError(
      'Give an id or filters, not both. A list in a filter takes commas: --kind stealer,breach.',
    );
  const finding = listed(context, findingNamed(context.store, id));
  if (format === 'table') print(io, ...describeFinding(context, finding));
  else await pipeline(FORMATS[format]([[finding]]), io.stdout, { end: false });
}

function listed({ settings }: Context, finding: StoredFinding): Listed {
  return { ...finding, tags: settings.domains.get(finding.domain)?.tags ?? [] };
}
