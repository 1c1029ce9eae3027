import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import type { Context } from '../../monitor/context.ts';
import { FilterRefused, knownWord } from '../../monitor/filter-words.ts';
import type { FindingFilter } from '../../store/finding-filter.ts';
import type { StoredFinding } from '../../store/finding-row.ts';
import { UsageError } from '../errors.ts';
import { addExamples } from '../examples.ts';
import type { Io } from '../io.ts';
import { print } from '../output.ts';
import { withDatabase } from '../with-database.ts';
import { describeFinding } from './describe.ts';
import { type FilterFlags, filterOptions, namedFilterOf, plainFilterOf } from './filters.ts';
import { findingNamed } from './finding-named.ts';
import { FORMATS, type Listed } from './formats.ts';

const FINDINGS_PER_WRITE = 100;

type FormatName = keyof typeof FORMATS;
type Flags = FilterFlags & { format: string; json?: boolean };

const FORMAT_NAMES = Object.keys(FORMATS) as FormatName[];

export function registerFindings(program: Command, io: Io): void {
  const command = program
    .command('findings [id]')
    .description('list or export findings, newest first, or show one in full')
    .option('--format <format>', FORMAT_NAMES.join(', '), 'table')
    .addOption(new Option('--json', 'the same as --format json').conflicts('format'))
    .action(async (id: string | undefined, { format: typed, json, ...filters }: Flags) => {
      try {
        const format = json ? 'json' : knownWord('format', FORMAT_NAMES, typed);
        if (id === undefined) return await list(command, filters, format, io);
        if (Object.keys(filters).length > 0)
          throw new UsageError(
            'Give an id or filters, not both. A list in a filter takes commas: --kind stealer,breach.',
          );
        await withDatabase(command, io, {}, (context) => show(context, id, format, io));
      } catch (error) {
        throw error instanceof FilterRefused ? new UsageError(`--${error.message}`) : error;
      }
    });
  for (const option of filterOptions()) command.addOption(option);
  addExamples(
    command,
    'findings --status open --severity critical,high',
    'findings --tag client-b --since 30d --format csv > client-b.csv',
    'findings 9f2c41d0',
  );
}

function list(command: Command, filters: FilterFlags, format: FormatName, io: Io): Promise<void> {
  const plain = plainFilterOf(filters, Date.now());
  const ifNone = Object.keys(filters).length > 0 ? 'No finding matches.' : 'No findings are stored.';
  return withDatabase(command, io, { printEmpty: () => write([], format, ifNone, io) }, (context) =>
    write(matching(context, { ...plain, ...namedFilterOf(context, filters) }), format, ifNone, io),
  );
}

function* matching(context: Context, filter: FindingFilter): Generator<Listed> {
  for (const finding of context.store.search.iterate(filter)) yield listed(context, finding);
}

async function write(findings: Iterable<Listed>, format: FormatName, ifNone: string, io: Io): Promise<void> {
  let total = 0;
  function* batches(): Generator<Listed[]> {
    const batch: Listed[] = [];
    for (const finding of findings) {
      total += 1;
      if (batch.push(finding) === FINDINGS_PER_WRITE) yield batch.splice(0);
    }
    if (batch.length > 0) yield batch;
  }
  await pipeline(FORMATS[format](batches()), io.stdout, { end: false });
  if (total === 0 && format === 'table') print(io, ifNone);
}

async function show(context: Context, id: string, format: FormatName, io: Io): Promise<void> {
  const finding = listed(context, findingNamed(context.store, id));
  if (format === 'table') print(io, ...describeFinding(context, finding));
  else await pipeline(FORMATS[format]([[finding]]), io.stdout, { end: false });
}

function listed({ settings }: Context, finding: StoredFinding): Listed {
  return { ...finding, tags: settings.domains.get(finding.domain)?.tags ?? [] };
}
