#!/usr/bin/env node
import { keepHeapSmall } from './base/heap.ts';

// The rest of the program is loaded afterwards, since loading it is already enough to make the heap grow.
keepHeapSmall();
const { runCli } = await import('./cli/program.ts');

const { stdout, stderr, stdin, env } = process;

// A reader that has had enough, such as `head`, closes the pipe. That is no failure.
stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') process.exit();
  stderr.write(`leakbell: Cannot write to standard output: ${error.message}\n`);
  process.exit(1);
});
stderr.on('error', () => {});

const color = stdout.isTTY === true && stdout.hasColors(env);
process.exitCode = await runCli(process.argv.slice(2), {
  stdout,
  stderr,
  stdin,
  env,
  cwd: process.cwd(),
  color,
});
