import { registrable } from './account.ts';
import { createHistory } from './data/history.ts';
import { seededRandom } from './data/random.ts';
import { createRecords } from './data/records.ts';
import { Store } from './data/store.ts';
import type { Operation, Vendor } from './operations/operation.ts';
import type { Body } from './parameters.ts';

export const SANDBOX_HEADERS = { 'x-whiteintel-sandbox': '1' };

/** Returns how the sandbox answers: from a store of its own, where rows are made up for each new query. */
export function createSandbox(real: Vendor) {
  const store = new Store(real.now);
  const random = seededRandom(0);
  const records = createRecords(store, real.now, random);
  const addHistory = createHistory(records, real.now, random);
  const known = new Set<string>();

  function makeUp(query: string): void {
    if (known.has(query)) return;
    known.add(query);
    if (query.includes('@')) records.addStealer('sandbox.example', { username: query });
    else if (!query.includes('.')) records.addStealer('sandbox.example', { hostname: query });
    else {
      addHistory(registrable(query), { stealer: 4, combolist: 3, breaches: 2, posts: 1 });
      records.addStealer(registrable(query));
      records.addConsumer(query);
      records.addNews();
    }
  }

  return (operation: Operation, body: Body) => {
    makeUp(typeof body.query === 'string' ? body.query.trim() : 'sandbox.example');
    return operation.answer(body, { ...real, store });
  };
}
