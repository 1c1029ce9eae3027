import { expect, it } from 'vitest';
import { MINUTE } from '../../src/base/time.ts';
import { StorageError } from '../../src/db/storage-error.ts';
import { createFaults } from '../../src/health/faults.ts';
import { failStatements } from '../support/failing-database.ts';
import { onlySources, startRig } from '../support/rig.ts';

const told = (rig) => rig.notices('hook', 'health').map(({ problem, state }) => `${problem.key} ${state}`);

it("keeps another process's fault while it lives, and ends it once that process has gone", async () => {
  const rig = await startRig({ sources: onlySources('combolist') });
  const other = createFaults(rig.context);
  other.report('redis', 'redis', 'connect ECONNREFUSED');
  for (let minute = 0; minute < 10; minute++) {
    other.publish();
    await rig.run(MINUTE);
  }
  expect(told(rig)).toEqual(['redis started']);

  await rig.run(5 * MINUTE);
  expect(told(rig)).toEqual(['redis started', 'redis ended']);
});

it('tells of a failing disk that still has room to queue the notice, once', async () => {
  const rig = await startRig({ sources: onlySources('combolist') });
  const mend = failStatements(
    rig.context.db,
    /UPDATE messages SET\s+attempts/,
    new StorageError('The disk is full.'),
  );
  await rig.run(10 * MINUTE);
  expect(told(rig)).toEqual(['storage started']);

  mend();
  await rig.run(20 * MINUTE);
  expect(told(rig)).toEqual(['storage started', 'storage ended']);
});

it('ends the fault of a delivery whose message another process has sent since', async () => {
  const rig = await startRig({ sources: onlySources('combolist') });
  rig.app.monitor.faults.report('deliver/hook', 'storage', 'The database is locked.');
  rig.clock.advance(MINUTE);
  await rig.app.monitor.deliverDue();
  expect(rig.app.monitor.faults.own()).toEqual([]);
});
