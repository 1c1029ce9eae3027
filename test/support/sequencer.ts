import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** These spend much of their time waiting on real timers. */
const WAITING = /\/test\/(e2e|jobs)\//;
/** How many other files start between two of those. */
const BETWEEN = 4;

/** Spreads the files that wait among the first of the rest, so that the cores stay busy and none of them ends the run. */
export class WaitingFilesSpread extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const sorted = await super.sort(files);
    const waiting = sorted.filter(({ moduleId }) => WAITING.test(moduleId));
    const order = sorted.filter((file) => !waiting.includes(file));
    // A worker is replaced whenever it changes project, so they go among the files of their own.
    const first = order.findIndex(({ project }) => project === waiting[0]?.project);
    for (const [index, file] of waiting.entries())
      order.splice(Math.max(first, 0) + index * (BETWEEN + 1), 0, file);
    return order;
  }
}
