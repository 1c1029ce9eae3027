import { Option } from 'commander';
import type { Context } from '../../app/context.ts';
import type { FindingFilter } from '../../findings/filter.ts';
import { SEVERITIES, STATUSES } from '../../findings/finding.ts';
import { KINDS } from '../../findings/kinds/kinds.ts';
import type { TypedFilter } from '../../findings/typed-filter.ts';
import { filterOf } from '../../findings/typed-filter.ts';
import type { Actor } from '../../targets/actor.ts';
import { typedDomain } from '../named.ts';

export function filterOptions(): Option[] {
  const list = (flags: string, description: string) =>
    new Option(flags, description).argParser((typed, before: string[] = []) => {
      const items = typed.split(',').filter((item) => item.trim());
      // An unset shell variable must not pass for "no filter".
      return [...before, ...(items.length > 0 ? items : [typed])];
    });
  return [
    list('--org <keys>', 'organisations'),
    list('--domain <domains>', 'watched domains'),
    list('--tag <tags>', 'domains with any of these tags'),
    list('--kind <kinds>', KINDS.join(', ')),
    list('--severity <severities>', SEVERITIES.join(', ')),
    list('--status <statuses>', STATUSES.join(', ')),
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
