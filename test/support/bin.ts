import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { createArrivals } from './receiver.ts';

export const SHIPPED_MAIN = fileURLToPath(new URL('../../dist/src/main.js', import.meta.url));

export interface BinOptions {
  cwd: string;
  /** The whole environment but for PATH and HOME: nothing else is inherited. */
  env?: Record<string, string>;
  /** A command that becomes the process, such as `prlimit --fsize=0`. */
  under?: string[];
  /** What `node` is given before the command's own arguments. */
  program?: string[];
}

export type Bin = ReturnType<typeof startBin>;

/** The built `leakbell`, as a process of its own. */
export function startBin(args: string[], { cwd, env, under = [], program = [SHIPPED_MAIN] }: BinOptions) {
  const [command = '', ...rest] = [...under, process.execPath, ...program, ...args];
  const child = spawn(command, rest, {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const output = { stdout: '', stderr: '' };
  const lines = createArrivals<string>();
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  createInterface(child.stderr).on('line', lines.add);
  const exited = once(child, 'close').then(([status, signal]) => ({ status, signal, ...output }));

  return {
    pid: child.pid,
    output,
    exited,
    /** The first log line that matches, or the `nth`, past or future. It rejects if the process ends without one. */
    logged(pattern: RegExp, nth = 1) {
      const match = () => lines.items.filter((line) => pattern.test(line))[nth - 1];
      return Promise.race([
        lines.waitFor((line) => pattern.test(line) && line === match()),
        exited.then(
          () =>
            match() ??
            Promise.reject(new Error(`leakbell ended without logging ${pattern}:\n${output.stderr}`)),
        ),
      ]);
    },
    stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      return exited;
    },
  };
}
