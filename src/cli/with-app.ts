import type { Command } from 'commander';
import type { Io } from '../app/io.ts';
import { type App, type AppOptions, openApp } from '../app/wiring.ts';
import type { Config } from '../config/config.ts';
import { type LoadOptions, loadConfig } from '../config/load.ts';
import { asStorageError } from '../db/storage-error.ts';

export function configOf(command: Command, { env, cwd }: Io, needs?: LoadOptions['needs']): Config {
  return loadConfig({ file: command.optsWithGlobals().config, env, cwd, needs });
}

/** Loads the config, opens everything, runs `use` and closes it all again. */
export async function withApp(
  command: Command,
  io: Io,
  { needs, ...options }: AppOptions & Pick<LoadOptions, 'needs'>,
  use: (app: App) => void | Promise<void>,
): Promise<void> {
  return useApp(configOf(command, io, needs), io, options, use);
}

export async function useApp(
  config: Config,
  io: Io,
  options: AppOptions,
  use: (app: App) => void | Promise<void>,
): Promise<void> {
  const app = await openApp(config, io, options);
  try {
    await use(app);
  } catch (error) {
    throw asStorageError(error, config.dataDir) ?? error;
  } finally {
    await app.close();
  }
}
