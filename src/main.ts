#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';

// V8 grows its young generation for throughput, which a worker that waits five seconds between requests
// has no use for. Keeping it small saves about 15 MB when idle and 50 MB in a long read. The rest of the
// program is loaded afterwards, since loading it is already enough to make it grow.
setFlagsFromString('--semi-space-growth-factor=1');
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
