import { expect, test } from 'vitest';
import {
  DAY,
  HOUR,
  happenedWithin,
  isNear,
  MINUTE,
  SECOND,
  timeUntil,
  waitLeft,
} from '../../src/base/time.ts';

const NOW = Date.UTC(2027, 0, 5);

test('a wait runs out with the clock, and is over if the clock was ahead when it began', () => {
  const beginnings = [NOW - 2 * HOUR, NOW - 20 * MINUTE, NOW, NOW + 3 * DAY];
  const left = [0, 40 * MINUTE, HOUR, 0];
  expect(beginnings.map((at) => waitLeft(at, HOUR, NOW))).toEqual(left);
  expect(beginnings.map((at) => timeUntil(at + HOUR, HOUR, NOW))).toEqual(left);
  expect(beginnings.map((at) => happenedWithin(at, HOUR, NOW))).toEqual([false, true, true, false]);
});

test('a limit outlasts a small step back of the clock, and no large one', () => {
  expect([NOW + SECOND, NOW + 3 * DAY].map((at) => isNear(at, HOUR, NOW))).toEqual([true, false]);
});
