import { expect, test } from 'vitest';
import { HOUR, MINUTE } from '../../src/base/time.ts';
import { undo } from '../../src/cases/undo.ts';
import { operator } from '../../src/targets/actor.ts';
import { startReportRig } from './support.ts';

test.each([
  ['acknowledged', 'before', 10 * MINUTE],
  ['dismissed', 'after', 2 * HOUR],
])('a case %s %s its deadline, and put back, counts as never answered', async (status, _when, wait) => {
  const rig = await startReportRig({ deadlines: { critical: '1h' } });
  rig.vendor.data.addInfection('example.com', { logins: 1, url: 'https://vpn.example.com/login' });
  await rig.sweep();
  await rig.run(wait, wait);
  await undo(rig.context, operator('analyst-1'), await rig.decide(1, status));
  await rig.run(2 * HOUR, HOUR);
  expect(rig.json({ month: '2027-01' })).toMatchObject({
    cases: { opened: 1, closed: 0, open: 1, reopened: 0 },
    deadlines: { met: 0, missed: 1, running: 0 },
    minutesToAcknowledge: { count: 0, waiting: 1 },
  });
});
