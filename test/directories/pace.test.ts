import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { awaitTurn, createPace } from '../../src/directories/pace.ts';
import { createVirtualClock } from '../support/virtual-clock.ts';

test("background calls wait for an alert's lookup and for each other, and the alert's wait for nothing", async () => {
  const clock = createVirtualClock(1000);
  const calls = [];
  const call = (name) => awaitTurn().then(() => calls.push(`${name} at ${clock.now()}`));
  let endAlert = (_value?) => {};
  const alert = new Promise((resolve) => {
    endAlert = resolve;
  });
  const paced = createPace(clock, () => alert);

  const background = paced(async () => {
    await call('first');
    await call('second');
  });
  await setImmediate();
  await call('alert');
  endAlert();
  await background;
  expect(calls).toEqual(['alert at 1000', 'first at 1000', 'second at 1200']);
});
