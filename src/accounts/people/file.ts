import { statSync } from 'node:fs';
import { MEGABYTE, readLooseText, UnreadableFile } from '../../base/read-file.ts';
import { inert } from '../../base/text/inert-text.ts';
import type { PeopleReading } from '../person.ts';
import { PeopleMistake } from './mistake.ts';
import { parsePeople } from './parse.ts';

const MAX_BYTES = 64 * MEGABYTE;

/** While the file is unchanged, the reader costs one `stat` and gives the same object. It never throws for a bad file. */
export function openPeopleFile(path: string, now: () => number = Date.now): () => PeopleReading {
  let reading: PeopleReading = { people: new Map(), error: null };
  let readVersion: string | undefined;
  return () => {
    // Taken before the read, so that a write during it is seen next time.
    const version = versionOf(path);
    if (version === readVersion) return reading;
    try {
      reading = { ...parsePeople(readLooseText(path, MAX_BYTES), now()), error: null };
    } catch (error) {
      if (!(error instanceof PeopleMistake || error instanceof UnreadableFile)) throw error;
      const place = error instanceof PeopleMistake ? `${path}, line ${error.line}:` : path;
      reading = { people: reading.people, error: inert(`${place} ${error.message}`) };
    }
    readVersion = version;
    return reading;
  };
}

export function versionOf(path: string): string {
  try {
    // The change time also moves when permissions do, or when a copy keeps the old modification time.
    const { ino, size, mtimeNs, ctimeNs } = statSync(path, { bigint: true });
    return `${ino} ${size} ${mtimeNs} ${ctimeNs}`;
  } catch {
    return 'unreachable';
  }
}
