import { setFlagsFromString } from 'node:v8';

/**
 * V8 sizes its heap for throughput, which a worker that mostly waits has no use for. This keeps the young generation
 * at its first size, and lets the old one only double between collections, where V8 would let it quadruple.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=100');
}

/**
 * V8's compilers leave the memory that they worked in with the process. So they are off while the program loads,
 * since that code never runs again. The only WebAssembly is undici's HTTP parser, which is never worth optimising:
 * that takes 35 MB.
 */
export async function loadWithoutCompilers<Module>(load: () => Promise<Module>): Promise<Module> {
  setFlagsFromString('--no-opt --no-sparkplug --no-wasm-tier-up --no-wasm-dynamic-tiering');
  const loaded = await load();
  setFlagsFromString('--opt --sparkplug');
  return loaded;
}

/** With a small young generation, a long read spends a quarter of its time collecting garbage. */
export function letYoungGenerationGrow(): void {
  setFlagsFromString('--semi-space-growth-factor=2');
}
