import { balanceOf, emptyRepliesOf, othersSpending } from '../../vendor/quotas/credits.ts';
import { quotasFor, sourceOf } from '../../vendor/sources/registry.ts';
import type { PollingContext } from '../context.ts';
import type { ListKey, ListPlan } from '../tracker/list.ts';
import { operationOf } from '../vendor-facts.ts';

/** What sets the pace of a list's main check, and what would help. */
export function adviceFor(
  context: PollingContext,
  { source, target }: ListKey,
  { main, limitedBy }: ListPlan,
): string {
  if (limitedBy === 'interval')
    return `Lower sources.${sourceOf(source).follows ?? 'NAME'}.every to poll more often.`;
  if (limitedBy === 'throttle')
    return 'Request slots are full. Give some organisations the API key of a second account.';
  const [others] = quotasFor(source).flatMap((quota) => othersSpending(balanceOf(context, quota)) ?? []);
  if (others) return `${others} A key for leakbell alone, or a larger quota, would help.`;
  if (main === 'scan') return 'Each scan costs a feed credit. A larger feed quota would help.';
  if (!sourceOf(source).listFor) return 'It gets a tenth of the daily credits, so a larger quota would help.';
  if (target.is === 'address')
    return 'Each reply about an address costs a daily credit and a username credit. Larger quotas or fewer addresses would help.';
  if (!context.settings.probe)
    return 'Each poll reads the whole list. Set api.probe to true: a probe that finds nothing is free.';
  const emptyReplies = emptyRepliesOf(context, operationOf(source, main));
  if (emptyReplies === 'untested') {
    return 'Empty replies count as charged until the first polls show otherwise. Look again after those.';
  }
  if (emptyReplies === 'charged')
    return 'Empty replies are being charged. A larger quota or fewer domains would help.';
  return main === 'read'
    ? 'No probe works on some lists, so those are read whole. A larger quota would help.'
    : 'Changes cost more credits than there are. A larger quota or fewer domains would help.';
}
