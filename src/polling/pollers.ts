import { nameOfFile, type PeopleNotes } from '../accounts/person.ts';
import type { Faults } from '../base/faults.ts';
import { count } from '../base/text/wording.ts';
import type { DirectoryLookups } from '../directories/lookups.ts';
import type { Client } from '../vendor/client/client.ts';
import type { ApiKey } from '../vendor/context.ts';
import { withKey } from '../vendor/keys.ts';
import type { PollingContext } from './context.ts';
import { keyFor, sharedListKeys } from './list-keys.ts';
import { createBudget } from './planner/budget.ts';
import { createPoller, type PollListener } from './poller.ts';
import type { ListKey } from './tracker/list.ts';
import type { Reason } from './tracker/turns.ts';

export interface PollersContext extends PollingContext {
  clientOf(key: ApiKey): Client;
  lookups: DirectoryLookups;
}

/** A poller for each API key. Each has its own lock, so they work side by side and none waits for another. */
export function createPollers(context: PollersContext, faults: Faults, onPoll: PollListener) {
  const refreshPeople = createPeopleRefresh(context);
  const all = context.settings.keys.map((key) => {
    const own = withKey(context, key);
    const budget = createBudget(own);
    const polling = { ...own, client: context.clientOf(key), budget };
    return { key, budget, ...createPoller(polling, faults, onPoll, refreshPeople) };
  });

  function pollerOf(list?: ListKey) {
    const key = list && keyFor(context, list);
    const poller = all.find((one) => one.key === key);
    if (!poller) throw new Error('No key polls the list');
    return poller;
  }

  return {
    /** Works with one key, or with all, until nothing is due. Answers how many steps that took. */
    async pollDue(key?: ApiKey): Promise<number | 'failing'> {
      const chosen = all.filter((one) => one.key === (key ?? one.key));
      const results = await Promise.all(chosen.map(({ pollDue }) => pollDue()));
      return results.includes('failing')
        ? 'failing'
        : results.reduce<number>((sum, steps) => sum + Number(steps), 0);
    },

    nextPolls: () => Promise.all(all.map(async ({ key, nextPoll }) => ({ key, next: await nextPoll() }))),

    /** For lists that one key polls. */
    pollLists: (lists: ListKey[]) => pollerOf(lists[0]).pollLists(lists),

    planAfresh(): void {
      for (const { budget, plan } of all) {
        budget.invalidate();
        plan('idle');
      }
    },

    /** Finishes what is due at this moment. A shared list may go to a key that has finished, which then goes on. */
    async sweep(askedAt: number | null): Promise<void> {
      // Each key gets one try, at most, of a list that fails with all of them.
      let pending = all;
      for (let round = 0; round < all.length && pending.length > 0; round++) {
        const before = sharedListKeys(context);
        await Promise.all(pending.map(({ sweep }) => sweep(askedAt)));
        const successors = sharedListKeys(context).filter((key, index) => key !== before[index]);
        pending = all.filter(({ key }) => successors.includes(key));
      }
    },

    shortOf: (list: ListKey, reason: Reason) => pollerOf(list).budget.shortOf(list.source, reason),
  };
}

/** Reads the people files that have changed, and logs each version's warnings once. */
function createPeopleRefresh({ peopleFiles, log }: PollingContext): () => void {
  const logged = new WeakSet<PeopleNotes>();
  return () => {
    for (const file of peopleFiles) {
      const { notes } = file.read();
      if (!notes || logged.has(notes)) continue;
      logged.add(notes);
      const { organisation } = file;
      for (const warning of notes.warnings)
        log.warn(organisation ? { organisation } : {}, `People file, ${warning}`);
      if (notes.warningsLeftOut > 0)
        log.warn({}, `The ${nameOfFile(file)} has ${count(notes.warningsLeftOut, 'more warning')}`);
    }
  };
}
