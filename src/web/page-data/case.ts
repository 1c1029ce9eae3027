import { listAccounts } from '../../accounts/queries.ts';
import { stepsNow } from '../../alerts/case-entry.ts';
import type { Context } from '../../app/context.ts';
import { blockingPhrase } from '../../cases/blocklist.ts';
import { caseIdOf } from '../../cases/case.ts';
import type { CaseEvent } from '../../cases/event.ts';
import { eventsOfCase } from '../../cases/history.ts';
import { privateLoginsOf } from '../../cases/list.ts';
import { machineStateOf } from '../../cases/machines.ts';
import { worstFindings } from '../../cases/members.ts';
import { asKnownTo, caseOf, MOST_FINDINGS_READ } from '../../cases/queries.ts';
import { type Takedown, takedownOf } from '../../cases/takedown.ts';
import type { Page } from '../../db/slices.ts';
import { type ShownAccount, withContainment } from '../../directories/containment/of-account.ts';
import type { MachineState } from '../../findings/machine.ts';
import type { StoredFinding } from '../../findings/row.ts';
import { type Actor, within } from '../../targets/actor.ts';
import { type CaseLine, lineOf } from './case-line.ts';

const ACCOUNTS_SHOWN = 25;
/** Whoever cleans a machine needs all of its accounts at once. */
const ACCOUNTS_SHOWN_OF_MACHINE = 500;
const FINDINGS_SHOWN = 25;

/** A case, with all that its page shows. */
export interface CasePage extends CaseLine {
  /** The worst of them. */
  findings: StoredFinding[];
  events: CaseEvent[];
  steps: string[];
  /** The exposed first, each as it stands in this case. */
  accounts: Page<ShownAccount, string>;
  /** For a lookalike: its abuse report, and in a sentence whether it is on the block list. */
  lookalike: (Takedown & { blocking: string | null }) | null;
  /** An earlier case of the same machine. */
  sameMachineAs?: number;
  /** For an infection. Until the vendor's whole record is `read`, there may be more accounts. */
  machine: { privateLogins: number; state: MachineState } | null;
}

/**
 * @param after the `next` of its accounts on the page before
 * @throws Refused
 */
export function casePageData(
  context: Context,
  actor: Actor,
  id: number,
  after?: string,
): CasePage | undefined {
  const summary = caseOf(context, actor, id);
  const line = summary && lineOf(context, actor, summary);
  if (!line) return undefined;
  const findings = worstFindings(context.db, within(actor, { caseId: id }), FINDINGS_SHOWN);
  const machine =
    line.kind === 'stealer' && line.count <= MOST_FINDINGS_READ
      ? {
          privateLogins: privateLoginsOf(context.db, id),
          state: machineStateOf(context.db, id),
        }
      : null;
  const most = machine ? ACCOUNTS_SHOWN_OF_MACHINE : ACCOUNTS_SHOWN;
  const { items, next } = listAccounts(context, actor, { caseId: id }, most, after);
  const [earlier = ''] = findings.flatMap(
    (one) => (one.kind === 'stealer' && one.details.sameMachineAs) || [],
  );
  const takedown = takedownOf(context, line);
  return {
    ...line,
    lookalike: takedown && { ...takedown, blocking: blockingPhrase(context, id) },
    findings,
    steps: stepsNow(context, actor, line, line.lead),
    machine,
    accounts: { items: withContainment(context.db, items), next },
    sameMachineAs: caseOf(context, actor, caseIdOf(earlier) ?? 0)?.id,
    events: asKnownTo(context, actor, eventsOfCase(context.db, id)),
  };
}
