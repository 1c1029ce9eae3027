import { DAY, isoSeconds, utcDay } from '../../base/time.ts';
import { dateTime, timeOf } from '../dates.ts';
import type { Random } from './random.ts';
import type { Records } from './records.ts';
import type { BreachAccountRow, CombolistRow, LookalikeRow, PostRow, StealerRow } from './rows.ts';
import { PLANTED_PASSWORD } from './samples.ts';

export interface History {
  stealer: StealerRow[];
  combolist: CombolistRow[];
  breaches: BreachAccountRow[];
  lookalikes: LookalikeRow[];
  posts: PostRow[];
}

export type HistoryCounts = Partial<Record<keyof History, number>>;

const BREACHED_SITES = ['Example Shop', 'Example Travel', 'Example Games', 'Example Jobs'] as const;

/** Exactly `total` rows, from batches of at most `nextSize()`. */
function inBatches<Row>(total: number, nextSize: () => number, addBatch: (size: number) => Row[]): Row[] {
  const rows: Row[] = [];
  while (rows.length < total) {
    for (const row of addBatch(Math.min(nextSize(), total - rows.length))) rows.push(row);
  }
  return rows;
}

/** Returns the function that gives a domain its past, dated from 30 days to 4 years ago. */
export function createHistory(records: Records, now: () => number, random: Random) {
  const longAgo = () => now() - random.between(30 * DAY, 1460 * DAY);
  let breachCount = 0;

  function addInfection(domain: string, logins: number): StealerRow[] {
    const log_date = utcDay(longAgo());
    const rows = records.addInfection(domain, { logins, log_date, indexedAt: timeOf(log_date) });
    if (rows[0] && random.fraction() < 0.3) rows[0].url = `https://vpn.${domain}/login`;
    return rows;
  }

  function addBreach(domain: string, length: number): BreachAccountRow[] {
    const breach = {
      database_name: `${random.pick(BREACHED_SITES)} ${++breachCount}`,
      breach_date: utcDay(longAgo()),
      ...random.pick<Partial<BreachAccountRow>>([
        {},
        { hashed_password: `$2y$10$${PLANTED_PASSWORD}` },
        { password: null },
      ]),
    };
    return Array.from({ length }, () => records.addBreachAccount(domain, breach));
  }

  function addLookalike(domain: string): LookalikeRow {
    const time = longAgo();
    return records.addLookalike(domain, {
      discovered_at: dateTime(time),
      creation_date_iso: isoSeconds(time - DAY),
      detected_domain_ip: random.pick([null, `198.51.100.${random.between(1, 254)}`]),
    });
  }

  return (domain: string, counts: HistoryCounts): History => {
    const { stealer = 0, combolist = 0, breaches = 0, lookalikes = 0, posts = 0 } = counts;
    return {
      stealer: inBatches(
        stealer,
        () => random.between(2, 8),
        (logins) => addInfection(domain, logins),
      ),
      combolist: Array.from({ length: combolist }, () =>
        records.addCombolist(domain, { log_date: utcDay(longAgo()) }),
      ),
      breaches: inBatches(
        breaches,
        () => random.between(1, Math.ceil(breaches / 2)),
        (accounts) => addBreach(domain, accounts),
      ),
      lookalikes: Array.from({ length: lookalikes }, () => addLookalike(domain)),
      posts: Array.from({ length: posts }, () =>
        records.addPost({ victim_domain: domain, published_at: dateTime(longAgo()) }),
      ),
    };
  };
}
