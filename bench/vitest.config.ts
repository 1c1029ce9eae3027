import { defineConfig } from 'vitest/config';

/**
 * The tests of the benchmarks' own tools, and a short chaos run. `npm test` leaves them out.
 * Each `once` of the chaos run may spend a minute on looking accounts up.
 */
export default defineConfig({ test: { include: ['bench/**/*.test.ts'], testTimeout: 600_000 } });
