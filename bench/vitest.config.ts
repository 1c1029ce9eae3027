import { defineConfig } from 'vitest/config';

/** The tests of the benchmarks' own tools, and a short chaos run. `npm test` leaves them out. */
export default defineConfig({ test: { include: ['bench/**/*.test.ts'], testTimeout: 90_000 } });
