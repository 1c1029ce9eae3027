import { advanceMeasure } from '../measure.ts';
import { costOfProbe, FREE, type Method, stuck } from '../method.ts';
import { beginRead } from '../page-read.ts';
import { afterDepthTest } from '../probe.ts';
import { recountWindow, WINDOW_LENGTH } from './window-count.ts';
import { along, ended, firstStep, readsEachPoll } from './window-poll.ts';
import { readWindow } from './window-read.ts';

/**
 * Counts what the vendor indexed in the last day, newest first. A new row is on its first page, however
 * old its date and however long the list.
 */
export const window: Method<'window'> = {
  initial: { batches: [], askedAt: null, sureAt: null, crowdedAt: null },
  isByArrival: true,
  isOptional: true,

  // A probe is worked out afresh, since rows leave the window while it waits.
  next(stream, situation) {
    const { step } = stream;
    return step?.stage === 'pages' || step?.stage === 'measure' ? step : firstStep(stream, situation);
  },

  advance(stream, step, page, situation) {
    const { now, paging } = situation;
    const { progress } = stream;
    switch (step.stage) {
      case 'depth': {
        // Rows may have left since they were counted, which only a read can tell.
        const recount = beginRead(step.filter, paging.maxPageSize, now, { rows: step.rows, more: 0 });
        return { step: afterDepthTest(step, paging, now) ?? recount };
      }
      case 'probe':
        if (page.rawCount === 0) return along(ended(progress, 'probe', now), { falseHits: 0 });
        return {
          step: beginRead(step.filter, paging.maxPageSize, now, { rows: step.rows, more: page.rawCount }),
        };
      case 'pages':
        return readWindow(stream, step, page, situation);
      case 'measure': {
        const next = advanceMeasure(step, page.rawCount);
        if (next === 'endless') return stuck('the last leaks do not end');
        if (typeof next !== 'number') return { step: next };
        const batches = recountWindow(progress, { total: next, unseen: step.unseen, isExact: true }, now);
        const since = progress.sureAt ?? now - WINDOW_LENGTH;
        return { ...ended({ ...progress, batches }, 'probe', now), effects: [{ is: 'gap', since }] };
      }
    }
  },

  lane: ({ step }) => (step ? 'urgent' : 'routine'),

  cost(stream, { paging }, now) {
    if (readsEachPoll(stream, paging, now)) return { poll: { credits: 1, requests: 1 }, change: FREE };
    const poll = costOfProbe(paging);
    return { poll, change: { credits: 2 - poll.credits, requests: 2 } };
  },

  arrivedAfter: ({ progress }) => progress.sureAt,
};
