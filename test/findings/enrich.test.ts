import { expect, test } from 'vitest';
import { enrich } from '../../src/findings/enrich.ts';

const sighting = Object.freeze({ id: 'a', kind: 'stealer', details: Object.freeze({ hostname: 'PC-1' }) });

test('an enricher that fails or never ends holds nothing back, and what it learned first is used', async () => {
  const logged = [];
  let lateSignal = null;
  const enrichers = [
    {
      name: 'the slow one',
      deadlineMs: 5,
      lookUp(_sightings, learned, signal) {
        lateSignal = signal;
        learned.set('a', { country: 'NL' });
        return new Promise(() => {});
      },
    },
    { name: 'the broken one', deadlineMs: 60_000, lookUp: () => Promise.reject(new Error('down')) },
    {
      name: 'the good one',
      deadlineMs: 60_000,
      lookUp: async (_, learned) => learned.set('a', { otherLogins: 3 }),
    },
  ];
  const enriched = await enrich(enrichers, [sighting], { info: (_, message) => logged.push(message) });

  expect(enriched(sighting).details).toEqual({ hostname: 'PC-1', country: 'NL', otherLogins: 3 });
  expect(lateSignal.aborted).toBe(true);
  expect(logged).toEqual(['Alerting without the broken one', 'Alerting without the slow one']);
});
