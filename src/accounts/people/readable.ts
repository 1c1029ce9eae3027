import { z } from 'zod';
import { defineSlot, field } from '../../db/slot.ts';
import type { AccountContext } from '../context.ts';
import type { PeopleFile } from '../person.ts';

// A large file takes seconds to parse. The worker has to parse it anyway, and commands rely on its result.

/** The version of each people file that the worker has read without error. */
const readableSlot = defineSlot('readable-people-files', z.object({ versions: field.listOf(z.string()) }));

/** For the worker alone: a command may run as another user, who can read what the worker cannot. */
export function recordReadableFiles({ db, peopleFiles }: AccountContext): void {
  const versions = peopleFiles.flatMap((file) => {
    // Taken before the read, so that a write during it is not vouched for.
    const version = file.version();
    return file.read().error === null ? version : [];
  });
  if (versions.join() !== readableSlot(db).get().versions.join()) readableSlot(db).set({ versions });
}

/** Why the file cannot be read, or null if it can. It is parsed unless the worker has read this very version. */
export function errorIn({ db }: AccountContext, file: PeopleFile): string | null {
  return readableSlot(db).get().versions.includes(file.version()) ? null : file.read().error;
}
