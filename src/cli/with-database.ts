import { statSync } from 'node:fs';
import type { Command } from 'commander';
import type { Context } from '../app/context.ts';
import type { Io } from '../app/io.ts';
import { inert } from '../base/text/inert-text.ts';
import type { Config } from '../config/config.ts';
import type { Needs } from '../config/schema.ts';
import { databasePath } from '../db/database.ts';
import { CommandFailure } from './errors.ts';
import { configOf, useApp } from './with-app.ts';

// For commands that work on the database alone. They create none: an empty one in the wrong folder
// would pass for good news.

interface DatabaseOptions {
  /** Whether the command has to know the channels. If not, their secrets may be unset. */
  channels?: boolean;
  /** Prints the empty result. With it, a missing database is a note and no failure. */
  printEmpty?: () => void | Promise<void>;
}

class NoDatabase extends CommandFailure {}

/** The config, if its data folder holds a database. */
export function configWithDatabase(command: Command, io: Io, channels = false): Config {
  const needs: Needs = { key: false, domains: false, connections: channels };
  const config = configOf(command, io, needs);
  if (holdsDatabase(config.dataDir)) return config;
  const advice = config.file ? '' : ' No config file was found: name one with --config.';
  throw new NoDatabase(`There is no database in ${inert(config.dataDir)}.${advice}`);
}

export async function withDatabase(
  command: Command,
  io: Io,
  { channels, printEmpty }: DatabaseOptions,
  use: (context: Context) => void | Promise<void>,
): Promise<void> {
  try {
    await useApp(configWithDatabase(command, io, channels), io, {}, ({ context }) => use(context));
  } catch (error) {
    if (!(error instanceof NoDatabase && printEmpty)) throw error;
    await printEmpty();
    io.stderr.write(`leakbell: ${error.message}\n`);
  }
}

// Not `existsSync`, to which another user's private folder looks empty.
function holdsDatabase(dataDir: string): boolean {
  try {
    return statSync(databasePath(dataDir), { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    throw new CommandFailure(
      `Cannot look into ${inert(dataDir)} (${(error as NodeJS.ErrnoException).code}).`,
    );
  }
}
