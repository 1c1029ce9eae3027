import { releaseItems } from '../../src/alerts/outbox/items.ts';
import type { Context } from '../../src/app/context.ts';
import { DAY } from '../../src/base/time.ts';
import { findingId } from '../../src/findings/identity.ts';
import { ingest } from '../../src/polling/intake/ingest.ts';

let serial = 0;

interface Traits {
  daysOld?: number | null;
  /** Makes even an old infection critical. */
  companyLogin?: boolean;
}

/** Sightings of example.com, one for each of `count` machines, with no vendor behind them. */
export function infections(
  { clock }: Context,
  count: number,
  { daysOld = 0, companyLogin = true }: Traits = {},
) {
  return Array.from({ length: count }, () => {
    const machine = `PC-${++serial}`;
    return {
      kind: 'stealer' as const,
      id: findingId('stealer', 'example.com', [machine]),
      domain: 'example.com',
      subject: `user${serial}@example.com`,
      occurredAt: daysOld === null ? null : clock.now() - daysOld * DAY - serial,
      details: { site: 'vpn.example.com', companyLogin, password: 'plaintext' as const, hostname: machine },
    };
  });
}

type Sightings = Parameters<typeof ingest>[1];

export function readPage(context: Context, sightings: Sightings): void {
  context.db.write(() => ingest(context, sightings, { isHistory: () => false, heldBy: 'read' }));
}

export function endRead({ db }: Context): void {
  db.write(() => releaseItems(db, 'read'));
}

export function readWhole(context: Context, sightings: Sightings): void {
  readPage(context, sightings);
  endRead(context);
}
