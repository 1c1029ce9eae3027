import { type Command, Option } from 'commander';
import type { Context } from '../../app/context.ts';
import type { Io } from '../../app/io.ts';
import { knownWord } from '../../findings/filter-words.ts';
import { plainFilterOf, type TypedFilter } from '../../findings/typed-filter.ts';
import { type Actor, operator } from '../../targets/actor.ts';
import { UsageError } from '../errors.ts';
import { print } from '../output.ts';
import { withDatabase } from '../with-database.ts';
import { filterOptions, withFilterFlags } from './filters.ts';
import { type Format, writeRows } from './formats.ts';

/** What a command that lists rows, or shows one by its id, does for its kind of row. */
interface Listing<Row, Name extends string, Flags> {
  noun: string;
  formats: Record<Name | 'table' | 'json', Format<Row>>;
  /** Newest first. */
  rows(context: Context, actor: Actor, flags: TypedFilter & Flags): Iterable<Row> | Promise<Iterable<Row>>;
  show(context: Context, actor: Actor, id: string, format: NoInfer<Name> | 'table' | 'json'): Promise<void>;
  /** A table ends after this many rows, unless `--all` is given. */
  tableRows?: number;
}

/** Gives a command the formats and filters that `findings` and `cases` share. */
export function addListing<Row, Name extends string, Flags>(
  command: Command,
  io: Io,
  listing: Listing<Row, Name, Flags>,
): void {
  const { noun, formats, tableRows } = listing;
  const formatIn = addFormatOptions(command, formats, tableRows);
  for (const option of filterOptions()) command.addOption(option);

  async function list(
    filters: TypedFilter & Flags,
    name: Name | 'table' | 'json',
    most: number,
  ): Promise<void> {
    // A slip is refused even where there is no database.
    plainFilterOf(filters, Date.now());
    const ifNone = Object.keys(filters).length > 0 ? `No ${noun} matches.` : `No ${noun}s are stored.`;
    let isCut = false;
    function* newest(rows: Iterable<Row>): Generator<Row> {
      let room = most;
      for (const row of rows) {
        isCut = room-- === 0;
        if (isCut) return;
        yield row;
      }
    }
    async function write(rows: Iterable<Row>): Promise<void> {
      const total = await writeRows(io, formats[name], newest(rows));
      if (total === 0 && name === 'table') print(io, ifNone);
      if (isCut) print(io, `\nThese are the newest ${most}. --all lists the rest.`);
    }
    await withDatabase(command, io, { printEmpty: () => write([]) }, async (context) =>
      write(await listing.rows(context, operator(), filters)),
    );
  }

  command.action((id: string | undefined, { format, json, all, ...filters }) =>
    withFilterFlags(() => {
      const name = formatIn({ format, json });
      if (id === undefined) return list(filters, name, (name === 'table' && !all && tableRows) || Infinity);
      if (Object.keys(filters).length > 0)
        throw new UsageError(
          'Give an id or filters, not both. A list in a filter takes commas: --kind stealer,breach.',
        );
      return withDatabase(command, io, {}, (context) => listing.show(context, operator(), id, name));
    }),
  );
}

export interface FormatFlags {
  format: string;
  json?: boolean;
  all?: boolean;
}

/** Answers a function that names the format which the flags ask for, or throws `FilterRefused`. */
export function addFormatOptions<Name extends string>(
  command: Command,
  formats: Record<Name, unknown>,
  tableRows?: number,
): (flags: FormatFlags) => Name | 'json' {
  const names = Object.keys(formats) as Name[];
  command
    .option('--format <format>', names.join(', '), 'table')
    .addOption(new Option('--json', 'the same as --format json').conflicts('format'));
  if (tableRows) command.option('--all', `do not end the table after ${tableRows} rows`);
  return ({ format, json }) => (json ? 'json' : knownWord('format', names, format));
}
