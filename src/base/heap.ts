import { setFlagsFromString } from 'node:v8';

/**
 * V8 sizes its heap for throughput, which a worker that mostly waits has no use for. This keeps the young generation
 * at its first size, and lets the old one only double between collections, where V8 would let it quadruple.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1 --heap-growing-percent=100');
  // The only WebAssembly is undici's HTTP parser. Optimising it takes 35 MB, and gains nothing for so few requests.
  setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering');
}

/** With a small young generation, a long read spends a quarter of its time collecting garbage. */
export function letYoungGenerationGrow(): void {
  setFlagsFromString('--semi-space-growth-factor=2');
}
