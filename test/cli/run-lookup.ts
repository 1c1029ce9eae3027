import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createProgram } from '../../src/cli/program.ts';
import { folderWith } from '../config/workspace.ts';
import { capturedIo } from '../support/rig.ts';
import { KEY } from '../vendor/scripted-vendor.ts';

/** Runs `leakbell lookup ...args` against a vendor on loopback. What the command throws is `error`. */
export async function runLookup({ url, key = KEY }, args) {
  const config = { dataDir: 'data', api: { key, url, throttle: '0s' } };
  const folder = folderWith({ 'leakbell.yaml': JSON.stringify(config) });
  const { io, output } = capturedIo(folder);
  const words = typeof args === 'string' ? args.split(' ') : args;
  const error = await createProgram(io)
    .parseAsync(['lookup', ...words], { from: 'user' })
    .then(
      () => undefined,
      (thrown) => thrown,
    );
  return { ...output, error, opened: existsSync(join(folder, 'data')) };
}
