import { createHmac } from 'node:crypto';
import { normalise } from '../base/text/match.ts';
import type { Database } from '../db/database.ts';
import { releasedNames } from '../db/migrations/released-names.ts';
import { MASK_START, namedIn } from '../targets/guess.ts';

// What this database knows about usernames that were not kept as they came.

const TAG_LENGTH = 12;
/** Words and a number, as in `Student 100002`, `Lee,Bob` or `bob,lee@example.com`. */
const MAY_BE_ALL_NAME = /^[\p{L}\p{M} ,.'-]+(?:(?<=[ ,])\d+|@[^\s:|;,]+)?$/u;

/** A username as it came from the vendor. */
export interface Sent {
  written: string;
  /** The passwords that its row came with, if the row was not masked. */
  secrets: string[];
  /** The domain that the vendor was asked about. */
  asked?: string;
}

/** A row's account and site as they are read today, and what an earlier release may have read otherwise. */
export interface ReadLogin {
  name: string;
  site: string;
  sent?: Sent;
  formerSites: string[];
}

export function maskTag(db: Database, username: string): string {
  const key = db.sql<Buffer>('SELECT key FROM mask_key').pluck().get();
  if (!key) throw new Error('The table mask_key has lost its row');
  return createHmac('sha256', key).update(username).digest('hex').slice(0, TAG_LENGTH);
}

/** As `Watch.formerId` describes it. */
export function inheritedId(
  db: Database,
  { name, site, sent, formerSites }: ReadLogin,
  idsOf: (name: string, site: string) => string[],
): string | undefined {
  const underFormerName =
    sent &&
    releasedNames(sent.written, sent.secrets, sent.asked)
      .filter((former) => former !== name)
      .flatMap((former) => [site, ...formerSites].flatMap((one) => idsOf(former, one)))
      .find((id) => inherits(db, id, name, sent.written));
  return (
    underFormerName ??
    formerSites.flatMap((one) => idsOf(name, one)).find((id) => heirOf(db, id) !== undefined)
  );
}

/** The stored accounts that are guesses, and that show this person's name beside their mask. */
export function guessesNaming(db: Database, person: string): string[] {
  return db
    .sql<string>(`
      SELECT DISTINCT account FROM findings WHERE account > :first AND account < :first || '~'
      UNION SELECT account FROM findings WHERE account > :last AND account < :last || '~'
    `)
    .pluck()
    .all({ first: MASK_START, last: `${person} ${MASK_START}` })
    .filter((account) => namedIn(account) === person);
}

/**
 * An earlier release gave some colleagues one id. It stays with the first whose row is read again, so the others
 * are news. Rows that may differ only in a password go on sharing it.
 */
function inherits(db: Database, id: string, name: string, written: string): boolean {
  const heir = heirOf(db, id);
  if (heir === undefined) return false;
  if (!MAY_BE_ALL_NAME.test(written)) return true;
  const own = maskTag(db, normalise(name));
  if (heir !== null) return heir === own;
  return db.sql('UPDATE seen SET heir = ? WHERE id = ? AND heir IS NULL').run(own, id).changes > 0;
}

/** Undefined unless an earlier release stored the id, and null until an account has taken it over. */
function heirOf(db: Database, id: string): string | null | undefined {
  return db.sql<string | null>("SELECT heir FROM seen WHERE id = ? AND heir IS NOT ''").pluck().get(id);
}
