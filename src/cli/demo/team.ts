import { randomBytes } from 'node:crypto';
import type { Context } from '../../app/context.ts';
import { MINUTE } from '../../base/time.ts';
import { amend } from '../../cases/amend.ts';
import { markOverdue } from '../../cases/deadlines.ts';
import { worstCases } from '../../cases/list.ts';
import { saveCase } from '../../cases/table.ts';
import type { Kind } from '../../findings/kinds/kinds.ts';
import { operator } from '../../targets/actor.ts';

/** As the config has them, with new tokens. */
export function demoUsers() {
  const token = () => randomBytes(16).toString('hex');
  return {
    'analyst-1': { token: token(), role: 'responder' },
    'analyst-2': { token: token(), role: 'responder' },
    'client-it': { token: token(), role: 'viewer', scope: { organisations: ['client'] } },
  };
}

/** Leaves the cases as a morning's shift might find them: two in progress, and one overdue. */
export async function plantWork(context: Context): Promise<void> {
  const { db, clock } = context;
  const first = (kind: Kind) => worstCases(db, { kinds: [kind], baseline: false }, 'ASC', 1);
  const take = (name: string, kind: Kind, note: string) =>
    amend(
      context,
      operator(name),
      first(kind).map(({ id }) => ({ caseId: id })),
      { status: 'acknowledged', note },
    );

  take('analyst-1', 'post', 'Legal and the incident lead have been told.');
  take('analyst-2', 'lookalike', 'Takedown requested from the registrar.');
  // The demo is over in seconds, and no deadline would pass by itself.
  for (const one of first('stealer')) saveCase(db, { ...one, dueAt: clock.now() - 20 * MINUTE });
  await markOverdue(context);
}
