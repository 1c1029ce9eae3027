import { Option } from 'commander';
import type { Context } from '../../app/context.ts';
import type { FindingFilter } from '../../findings/filter.ts';
import { FilterRefused } from '../../findings/filter-words.ts';
import { SEVERITIES, STATUSES } from '../../findings/finding.ts';
import { KINDS } from '../../findings/kinds/kinds.ts';
import { filterOf, type TypedFilter } from '../../findings/typed-filter.ts';
import type { Actor } from '../../targets/actor.ts';
import { UsageError } from '../errors.ts';
import { typedDomain } from '../named.ts';

/** It takes commas, and can be repeated. */
export function listOption(flags: string, description: string): Option {
  return new Option(flags, description).argParser((typed, before: string[] = []) => {
    const items = typed.split(',').filter((item) => item.trim());
    // An unset shell variable must not pass for "no filter".
    return [...before, ...(items.length > 0 ? items : [typed])];
  });
}

export function filterOptions(): Option[] {
  return [
    listOption('--org <keys>', 'organisations'),
    listOption('--domain <domains>', 'watched domains'),
    listOption('--tag <tags>', 'domains with any of these tags'),
    listOption('--kind <kinds>', KINDS.join(', ')),
    listOption('--severity <severities>', SEVERITIES.join(', ')),
    listOption('--status <statuses>', STATUSES.join(', ')),
    new Option('--since <when>', 'first seen on or after a UTC day (2027-01-05), a time, or an age (7d)'),
    new Option('--until <when>', 'first seen up to the end of a UTC day, or before a time or an age'),
    new Option('--baseline', 'only history, which a baseline stored without alerts'),
    new Option('--no-baseline', 'only what was new when it was found'),
    new Option('--text <text>', 'a part of the subject, the id or a detail, in any letter case'),
  ];
}

export function filterOfFlags(
  context: Context,
  actor: Actor,
  { domain, ...typed }: TypedFilter,
): FindingFilter {
  return filterOf(context, actor, { ...typed, domain: domain?.map((name) => typedDomain(name)) });
}

/** Words a refused filter as the flag that it came from. */
export async function withFilterFlags(work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    throw error instanceof FilterRefused ? new UsageError(`--${error.message}`) : error;
  }
}
