import { setFlagsFromString } from 'node:v8';

/**
 * V8 sizes its heap for throughput, which a worker that mostly waits has no use for. This keeps the young generation
 * at its first size, and lets the old one only double between collections, where V8 would let it quadruple.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=100');
}

/** With a small young generation, a long read spends a quarter of its time collecting garbage. */
export function letYoungGenerationGrow(): void {
  setFlagsFromString('--semi-space-growth-factor=2');
}
