import { type Body, readPaging } from '../parameters.ts';
import { invalid, Refusal } from '../refusal.ts';
import type { Answer, Operation, Vendor } from './operation.ts';

const PAGE_SIZE = 100;

/** The vendor does not name its statuses, so `active` is a guess. */
export const watchlist: Operation = {
  queryType: 'watchlist_manage',
  badKey: 'Unauthorized.',
  answer(body, vendor) {
    const { account, store } = vendor;
    if (body.action === 'add') return add(body, vendor);
    if (body.action !== 'list') throw invalid('Invalid action.');
    const { limit, page } = readPaging(body, PAGE_SIZE, PAGE_SIZE);
    const { type = 'domain', status = 'active' } = body;
    const entries = (account.watchlist ?? store.domains())
      .map((entry, index) => ({ id: index + 1, entry_type: 'domain', entry, status: 'active' }))
      .filter((entry) => entry.entry_type === type && entry.status === status);
    const results = entries.slice((page - 1) * limit, page * limit);
    return { body: { success: true, page, limit, total: entries.length, results } };
  },
};

/** What a second add of an entry does is not stated, so here it does the worst, and takes another slot. */
function add({ entry_type, entry }: Body, { account, store }: Vendor): Answer {
  if (entry_type !== 'domain' || typeof entry !== 'string') throw invalid('Invalid entry.');
  if (account.freeSlots < 1) throw new Refusal(402, { success: false, error: 'Insufficient balance.' });
  account.freeSlots -= 1;
  account.watchlist = [...(account.watchlist ?? store.domains()), entry];
  const id = account.watchlist.length;
  return { body: { success: true, id, entry_type, entry, remaining_type_balance: account.freeSlots } };
}
