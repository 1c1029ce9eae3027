import { expect, it } from 'vitest';
import { runChaos } from './chaos.ts';

const CLEAN = { lost: 0, repeated: 0, unexpected: 0 };
const WITHIN_RAILS = { unsettled: 0, outsideRails: 0, lost: 0, repeated: 0 };

// BullMQ has the faults of Redis on top of all the others. `npm run chaos` runs both engines.
it('a short storm loses and repeats nothing', async ({ signal }) => {
  const report = await runChaos({ engine: 'bullmq', seed: 1, kills: 4, records: 300, signal });
  expect(report).toMatchObject({ kills: 4, records: 300, webhook: CLEAN, mail: CLEAN, cases: CLEAN });
  expect(report.slack).toMatchObject({ lost: 0, repeated: 0 });
  expect(report.slack.cases).toBeGreaterThan(0);
  expect(report.actions).toMatchObject(WITHIN_RAILS);
  for (const what of ['done', 'refused']) expect(report.actions[what], what).toBeGreaterThan(0);
  for (const what of ['midWork', 'duplicates', 'removed']) expect(report[what], what).toBeGreaterThan(0);
});
