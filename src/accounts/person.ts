import { utcDay } from '../base/time.ts';
import { type DirectoryFacts, UNCHECKED } from '../findings/directory-facts.ts';
import { type Assessment, SEVERITIES, type Sighting, severityRank } from '../findings/finding.ts';
import { organisationKeyOf, type WatchedDomain } from '../targets/domain.ts';
import { isGuess } from '../targets/guess.ts';

export interface Person {
  hasLeft: boolean;
  /** What shows that, where a directory does. */
  sign?: string;
  privileged: boolean;
  passwordChangedAt: number | null;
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

/**
 * Ranks a finding by whom it concerns. An infection is never lowered, since it steals more than one password.
 * Nor is a guess, which may be somebody else's.
 */
export function weighPerson(assessment: Assessment, sighting: Sighting, person: Person): Assessment {
  const lowering =
    sighting.kind === 'stealer' || isGuess(sighting.subject) ? null : reasonToLower(sighting, person);
  if (lowering) return { severity: 'low', reasons: [...assessment.reasons, lowering] };
  if (!person.privileged) return assessment;
  const raised = SEVERITIES[severityRank(assessment.severity) + 1];
  return {
    severity: raised ?? assessment.severity,
    reasons: [...assessment.reasons, raised ? 'Raised: a privileged account' : 'A privileged account'],
  };
}

function reasonToLower(
  { occurredAt }: Sighting,
  { hasLeft, sign, passwordChangedAt }: Person,
): string | null {
  if (hasLeft) return `Lowered: ${sign ?? 'the person has left'}`;
  if (occurredAt === null || passwordChangedAt === null) return null;
  // Many records carry only a day, so a change on that same day proves nothing.
  const changedOn = utcDay(passwordChangedAt);
  return changedOn > utcDay(occurredAt) ? `Lowered: the password was changed later, on ${changedOn}` : null;
}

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

/**
 * The directory wins where both know. The file fills in the rest, and speaks alone for an account that was not found.
 * Either can make a person privileged: a directory knows only its own roles, and not a domain admin or a director.
 */
export function personFrom(
  facts: DirectoryFacts | undefined,
  inFile: Person | undefined,
): Person | undefined {
  const { account, sure, admin, passwordChangedAt } = facts ?? UNCHECKED;
  const known = inFile ?? { hasLeft: false, privileged: false, passwordChangedAt: null };
  if (!sure) return admin ? { ...known, privileged: true } : inFile;
  if (account === 'missing') return inFile ?? { ...known, hasLeft: true, sign: 'there is no such account' };
  return {
    hasLeft: account === 'disabled',
    sign: 'the account is disabled',
    privileged: admin === true || known.privileged,
    passwordChangedAt: passwordChangedAt ? Date.parse(passwordChangedAt) : known.passwordChangedAt,
  };
}
