import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { Io } from '../app/io.ts';
import { databasePath, refuseEmptied } from '../db/database.ts';
import { copyDatabase, createWhole } from '../db/files.ts';
import { CommandFailure, UsageError } from './errors.ts';
import { addExamples } from './examples.ts';
import { print } from './output.ts';
import { configWithDatabase } from './with-database.ts';

export function registerBackup(program: Command, io: Io): void {
  const command = program
    .command('backup <file>')
    .description('copy the database to a new file, even while the worker runs')
    .action((file: string) => backUp(configWithDatabase(command, io).dataDir, resolve(io.cwd, file), io));
  addExamples(command, 'backup /var/backups/leakbell-$(date +%F).db');
}

function backUp(dataDir: string, target: string, io: Io): void {
  if (existsSync(target)) throw new UsageError(`${target} exists already; name a new file.`);
  const path = databasePath(dataDir);
  refuseEmptied(path);
  try {
    // The database is not opened in the usual way, which would migrate it while an older worker still runs.
    createWhole(target, (partial) => copyDatabase(path, partial));
  } catch (error) {
    throw new CommandFailure(
      `Cannot write the backup to ${target}: ${error instanceof Error ? error.message : error}`,
    );
  }
  print(io, `Backed up to ${target}`);
}
