import { setImmediate } from 'node:timers/promises';
import type { Account } from '../../accounts/account.ts';
import type { AccountContext } from '../../accounts/context.ts';
import { listAccounts } from '../../accounts/queries.ts';
import { ACCOUNT_CSV } from '../../accounts/wording.ts';
import { csvOf } from '../../base/text/csv.ts';
import { caseName } from '../../cases/case.ts';
import type { Reader } from '../../targets/actor.ts';
import type { Attachment } from '../notice.ts';

/** Servers refuse a mail of over 10 MB, and encoding adds a third. The alert must not be lost for its file. */
const MOST_BYTES = 5_000_000;
const ACCOUNTS_PER_READ = 200;

/** A case's accounts as they are now, the exposed first. The name of a file that leaves some out says so. */
export async function accountsFile(
  context: AccountContext,
  reader: Reader,
  caseId: number,
): Promise<Attachment> {
  let listed = 0;
  let after: string | null | undefined;
  function* batches(): Generator<Account[]> {
    while (after !== null) {
      const { items, next } = listAccounts(context, reader, { caseId }, ACCOUNTS_PER_READ, after);
      listed += items.length;
      after = next;
      yield items.map(asTold);
    }
  }

  const pieces: Buffer[] = [];
  let size = 0;
  for await (const text of csvOf(ACCOUNT_CSV, batches())) {
    pieces.push(Buffer.from(text));
    size += Buffer.byteLength(text);
    if (size > MOST_BYTES) break;
    // Other channels' alerts go out meanwhile.
    await setImmediate();
  }
  return {
    filename: `${caseName(caseId)}-${after === null ? '' : `first-${listed}-`}accounts.csv`,
    contentType: 'text/csv; charset=utf-8',
    content: Buffer.concat(pieces),
  };
}

/** Messages give only the label of a watched private address. */
function asTold(account: Account): Account {
  return account.label === null ? account : { ...account, name: account.label, aliases: [] };
}
