import { worstExposed } from '../../accounts/listed.ts';
import { countAccounts } from '../../accounts/queries.ts';
import { exposureAt, exposureMoves, verifiedChanges } from '../../accounts/record.ts';
import type { CaseContext } from '../../cases/context.ts';
import type { Span } from '../../health/coverage/spans.ts';
import type { Reader } from '../../targets/actor.ts';
import type { ReportExposure } from './report.ts';
import { timesOf } from './tally.ts';

/** So that the message stays a size that mail servers and receivers take. */
const ACCOUNTS_LISTED = 500;

export function exposureIn(
  context: CaseContext,
  reader: Reader,
  organisations: string[],
  { from, to }: Span,
): ReportExposure {
  const { db, clock } = context;
  const owners = { organisations };
  const changes = verifiedChanges(db, reader, owners, from, to);
  return {
    atStart: exposureAt(db, reader, owners, from),
    atEnd: exposureAt(db, reader, owners, to),
    moves: exposureMoves(db, reader, owners, from, to),
    minutesToChange: timesOf(changes.map(({ alertedAt, changedAt }) => changedAt - alertedAt)),
    now: {
      at: clock.now(),
      ...countAccounts(context, reader, { organisations, states: ['exposed'] }),
      listed: worstExposed(context, reader, organisations, ACCOUNTS_LISTED),
    },
  };
}
