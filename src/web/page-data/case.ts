import { accountsOfCase } from '../../accounts/of-case.ts';
import type { Context } from '../../app/context.ts';
import type { CaseEvent } from '../../cases/event.ts';
import { eventsOfCase } from '../../cases/history.ts';
import { privateLoginsOf } from '../../cases/list.ts';
import { machineStateOf } from '../../cases/machines.ts';
import { worstFindings } from '../../cases/members.ts';
import { asKnownTo, caseOf, MOST_FINDINGS_READ } from '../../cases/queries.ts';
import type { CompanyAccount } from '../../findings/company-accounts.ts';
import type { MachineState } from '../../findings/machine.ts';
import type { StoredFinding } from '../../findings/row.ts';
import { type Actor, within } from '../../targets/actor.ts';
import { type CaseLine, lineOf } from './case-line.ts';

const FINDINGS_SHOWN = 25;

/** A case, with all that its page shows. */
export interface CasePage extends CaseLine {
  /** The worst of them. */
  findings: StoredFinding[];
  events: CaseEvent[];
  /** For an infection. Until the vendor's whole record is `read`, there may be more accounts. */
  machine: { accounts: CompanyAccount[]; privateLogins: number; state: MachineState } | null;
}

export function casePageData(context: Context, actor: Actor, id: number): CasePage | undefined {
  const summary = caseOf(context, actor, id);
  const line = summary && lineOf(context, actor, summary);
  if (!line) return undefined;
  const findings = worstFindings(context.db, within(actor, { caseId: id }), FINDINGS_SHOWN);
  const machine =
    line.kind === 'stealer' && line.count <= MOST_FINDINGS_READ
      ? {
          accounts: accountsOfCase(context, actor, id),
          privateLogins: privateLoginsOf(context.db, id),
          state: machineStateOf(context.db, id),
        }
      : null;
  return { ...line, findings, machine, events: asKnownTo(context, actor, eventsOfCase(context.db, id)) };
}
