import { Option } from 'commander';
import type { Context } from '../../app/context.ts';
import type { CaseFilter } from '../../cases/filter.ts';
import { checkedName } from '../../cases/refusal.ts';
import type { TypedFilter } from '../../findings/typed-filter.ts';
import type { Actor } from '../../targets/actor.ts';
import { filterOfFlags } from '../listing/filters.ts';

export type CaseFlags = TypedFilter & { owner?: string; overdue?: boolean };

/** The filters that cases have beside `filterOptions`. */
export function caseOptions(): Option[] {
  return [
    new Option('--owner <name>', 'in any letter case'),
    new Option('--overdue', 'open, and past their deadline'),
  ];
}

export function caseFilterOfFlags(context: Context, actor: Actor, flags: CaseFlags): CaseFilter {
  const { owner, overdue, ...typed } = flags;
  return {
    ...filterOfFlags(context, actor, typed),
    owner: owner === undefined ? undefined : checkedName(owner),
    overdueAt: overdue ? context.clock.now() : undefined,
  };
}
