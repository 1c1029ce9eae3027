#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';

// Loading the program would make V8 grow its young generation, which costs an idle worker about 15 MB.
setFlagsFromString('--semi-space-growth-factor=1');
const { runCli } = await import('./cli/program.ts');
// A long read does need it to grow. By default the old generation would then quadruple between collections.
setFlagsFromString('--semi-space-growth-factor=2');
setFlagsFromString('--heap-growing-percent=100');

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
