import { DAY } from '../../base/time.ts';
import type { ChangeRate } from '../planner/planner.ts';
import type { ListState } from './list.ts';

const MEMORY = 14 * DAY;
/** A guess from a list's length counts for as much as this many days of watching it. */
const GUESS_DAYS = 2;
/** But it is never more than this many times the average, or less than its inverse. */
const BOLDEST_GUESS = 4;

export function countChange(list: ListState, now: number): void {
  list.changes = changesOf(list, now) + 1;
  list.changedAt = now;
}

/** For the lists of one source. Until a list has shown its own rate, a longer one is taken to change more often. */
export function changeRates(lists: ListState[], now: number): (list: ListState) => ChangeRate {
  const mean = (of: (list: ListState) => number) =>
    lists.reduce((sum, list) => sum + of(list), 0) / lists.length;
  const usualRate = mean((list) => (changesOf(list, now) + 0.5) / (daysOf(list, now) + 0.5));
  const usualRows = mean(({ rows }) => rows + 1);
  return (list) => {
    const [changes, days] = [changesOf(list, now), daysOf(list, now)];
    const length = Math.min(Math.max((list.rows + 1) / usualRows, 1 / BOLDEST_GUESS), BOLDEST_GUESS);
    return {
      measured: changes / Math.max(days, 1),
      expected: (changes + GUESS_DAYS * usualRate * length) / (days + GUESS_DAYS),
    };
  };
}

function changesOf({ changes, changedAt }: ListState, now: number): number {
  return changes * fade(now - changedAt);
}

function daysOf({ createdAt }: ListState, now: number): number {
  return (MEMORY / DAY) * (1 - fade(now - createdAt));
}

function fade(age: number): number {
  return Math.exp(-Math.max(age, 0) / MEMORY);
}
