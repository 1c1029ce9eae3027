import { organisationKeyOf, type WatchedDomain } from '../targets/domain.ts';

export interface Person {
  /** The main one of several in the person's row. Absent if the row has one, or if several rows share this one. */
  address?: string;
  hasLeft: boolean;
  privileged: boolean;
  passwordChangedAt: number | null;
  /** Why it is not sure that the address is one active person's: several rows have it, or the status cannot be read. */
  doubt?: 'shared' | 'unclear';
}

/** Keyed by `normalise(email)`. */
export type People = ReadonlyMap<string, Person>;

/** How one version of the people file was understood. */
export interface PeopleNotes {
  /** `meaning` is null for a column that is not used. */
  columns: { header: string; meaning: string | null }[];
  /** The first few of each kind, each with its line. */
  warnings: string[];
  warningsLeftOut: number;
}

/** The people file as it stands. While it is broken, `people` is the last good version, and there are no notes. */
export type PeopleReading = { people: People; error: string | null; notes?: PeopleNotes };

export interface PeopleFile {
  /** Null for the file of every organisation that has none of its own. */
  organisation: string | null;
  path: string;
  read(): PeopleReading;
  /** Differs whenever the file has changed. It costs one `stat`. */
  version(): string;
}

export function peopleFileFor(files: PeopleFile[], domain: WatchedDomain): PeopleFile | undefined {
  const own = files.find(({ organisation }) => organisation === organisationKeyOf(domain));
  return own ?? files.find(({ organisation }) => organisation === null);
}

/** `people file`, or `people file of acme` */
export function nameOfFile({ organisation }: Pick<PeopleFile, 'organisation'>): string {
  return organisation === null ? 'people file' : `people file of ${organisation}`;
}
