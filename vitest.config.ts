import { existsSync, statfsSync } from 'node:fs';
import { defineConfig } from 'vitest/config';
import { WaitingFilesSpread } from './test/support/sequencer.ts';

/** Linux's folder in memory. Much of the tests' time otherwise goes on syncing databases to disk. */
const IN_MEMORY = '/dev/shm';
/** A container's is often 64 MB. */
const ROOM_NEEDED = 2 ** 30;
/** These replace modules, or run programs from a temporary folder, which the one in memory may forbid. */
const APART = ['test/alerts/channels/settings.test.ts', 'test/packaging/*.test.ts'];

function freeBytesIn(folder: string): number {
  if (!existsSync(folder)) return 0;
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}

const SHARED = {
  // Only a bound on a test that hangs: tests wait on events, and none asserts a speed.
  testTimeout: 90_000,
  hookTimeout: 60_000,
  // Compiling the sources anew would be most of the time that a run of one file takes.
  experimental: { fsModuleCache: true, fsModuleCachePath: '.vitest' },
};

export default defineConfig({
  test: {
    ...SHARED,
    // A project that extended this config would keep its 3 even under --maxWorkers.
    maxWorkers: 3,
    globalSetup: 'test/support/bundle.ts',
    sequence: { sequencer: WaitingFilesSpread },
    projects: [
      {
        test: {
          ...SHARED,
          name: 'together',
          include: ['test/**/*.test.ts'],
          exclude: APART,
          // Loading the program anew for each file would take two minutes in all.
          isolate: false,
          env: freeBytesIn(IN_MEMORY) > ROOM_NEEDED ? { TMPDIR: IN_MEMORY } : {},
        },
      },
      { test: { ...SHARED, name: 'apart', include: APART } },
    ],
  },
});
