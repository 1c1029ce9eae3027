import { defineConfig } from 'vitest/config';

/** The tests of the benchmarks' own tools, which `npm test` leaves out. */
export default defineConfig({ test: { include: ['bench/**/*.test.ts'] } });
