import { type Lookup, learnFromDirectory } from '../accounts/learn.ts';
import { updateAccounts } from '../accounts/update.ts';
import { SECOND } from '../base/time.ts';
import { type DirectoryFacts, UNCHECKED } from '../findings/directory-facts.ts';
import type { Enricher, Learned } from '../findings/enrich.ts';
import type { Sighting } from '../findings/finding.ts';
import { findIgnoreRule } from '../findings/ignore.ts';
import { traitsOf } from '../findings/kinds/kinds.ts';
import { organisationKeyOf } from '../targets/domain.ts';
import { queryFor } from '../targets/usernames.ts';
import type { DirectoryContext } from './context.ts';
import { asDirectoryError, DirectoryError } from './directory.ts';
import { forEachAtOnce, lookupOf, type Reading, readAccount, type Search } from './match.ts';
import { isUnavailable, recordFailure, recordWorking } from './status.ts';

const DEADLINE = 5 * SECOND;
const ACCOUNTS_PER_READ = 50;

/** The lookups that one read of a list may still make. A failure or a missed deadline leaves none, so later pages do not wait. */
interface Allowance {
  readStartedAt: number;
  left: number;
  known: Map<string, DirectoryFacts>;
}

/** A username, with the ids of the sightings that have it. */
type Wanted = Map<string, Search & { username: string; ids: string[] }>;

export type DirectoryLookups = ReturnType<typeof createDirectoryLookups>;

export function createDirectoryLookups(context: DirectoryContext) {
  const allowances = new Map<string, Allowance>();
  const timeLeft = new Map<string, number>();
  const underWay = new Map<string, Promise<unknown>>();

  function allowanceAt(key: string, readStartedAt: number): Allowance {
    const last = allowances.get(key);
    if (last?.readStartedAt === readStartedAt) return last;
    const allowance = { readStartedAt, left: ACCOUNTS_PER_READ, known: new Map() };
    allowances.set(key, allowance);
    return allowance;
  }

  return {
    /** For one page of a read. It adds what the directory says of each account, or that it was not checked. */
    enricher: (streamId: string, readStartedAt: number): Enricher => ({
      name: 'the directory',
      deadlineMs: DEADLINE,
      async lookUp(sightings, learned, signal) {
        // The deadline runs on real time, not on `context.clock`.
        const endsAt = performance.now() + DEADLINE;
        const lookups = [...wantedBy(context, sightings)].map(async ([organisation, wanted]) => {
          const allowance = allowanceAt(`${streamId} ${organisation}`, readStartedAt);
          timeLeft.set(organisation, 0);
          const work = lookUpIn(context, organisation, wanted, allowance, learned, signal);
          underWay.set(organisation, Promise.allSettled([work]));
          await work;
          timeLeft.set(organisation, Math.max(0, endsAt - performance.now()));
        });
        await Promise.all(lookups);
      },
    }),

    /** Settles once no alert is waiting for the organisation's directory. */
    underWay: (organisation: string): Promise<unknown> | undefined => underWay.get(organisation),

    /** What the organisation's last lookups left of the deadline, and so how much longer an alert may wait for it. */
    timeLeft: (organisation: string): number => timeLeft.get(organisation) ?? DEADLINE,
  };
}

/** By organisation, company logins first. */
function wantedBy(
  { settings, directories, clock }: DirectoryContext,
  sightings: Sighting[],
): Map<string, Wanted> {
  const byOrganisation = new Map<string, Wanted>();
  const rank = ({ details }: Sighting) => Number('companyLogin' in details && details.companyLogin);
  for (const sighting of sightings.toSorted((a, b) => rank(b) - rank(a))) {
    const { id, kind, subject, details } = sighting;
    const domain = settings.domains.get(sighting.domain);
    const directory = domain && directories.get(organisationKeyOf(domain));
    if (!directory || traitsOf(kind).subjectIs !== 'account' || ('label' in details && details.label))
      continue;
    const query = queryFor(subject, domain, settings.domains);
    if (!query || findIgnoreRule(settings.ignore, sighting, clock.now())) continue;
    const wanted: Wanted = byOrganisation.get(organisationKeyOf(domain)) ?? new Map();
    byOrganisation.set(organisationKeyOf(domain), wanted);
    const key = JSON.stringify(query);
    if (!wanted.get(key)?.ids.push(id))
      wanted.set(key, { query, domain, directory, username: subject, ids: [id] });
  }
  return byOrganisation;
}

async function lookUpIn(
  context: DirectoryContext,
  organisation: string,
  wanted: Wanted,
  allowance: Allowance,
  learned: Learned,
  signal: AbortSignal,
): Promise<void> {
  let [hasAnswered, hasFailed] = [false, false];
  const answers = new Map<string, Lookup | undefined>();

  function learn(key: string, directory: DirectoryFacts): void {
    for (const id of wanted.get(key)?.ids ?? []) learned.set(id, { directory });
    if (directory !== UNCHECKED) allowance.known.set(key, directory);
  }

  /** Accounts must have the answers before the sightings are rated, which is at the deadline at the latest. */
  function storeAnswers(): void {
    const lookups = [...answers.values()].flatMap((lookup) => lookup ?? []);
    answers.clear();
    if (lookups.length === 0) return;
    try {
      updateAccounts(context, (updater) => {
        for (const lookup of lookups) learnFromDirectory(context, updater, lookup);
      });
    } catch (error) {
      context.log.warn({ organisation, error: String(error) }, "The directory's answers could not be stored");
    }
  }

  function fail(error: DirectoryError): void {
    if (!hasFailed) recordFailure(context, organisation, error);
    hasFailed = true;
    allowance.left = 0;
  }

  for (const key of wanted.keys()) learn(key, allowance.known.get(key) ?? UNCHECKED);
  if (isUnavailable(context, organisation)) return;
  signal.addEventListener('abort', () => {
    allowance.left = 0;
    storeAnswers();
  });
  await forEachAtOnce(wanted, async ([key, search]) => {
    if (allowance.left === 0 || allowance.known.has(key)) return;
    allowance.left -= 1;
    try {
      const take = (reading: Reading) => {
        hasAnswered = true;
        learn(key, reading.facts);
        if (!signal.aborted) answers.set(key, lookupOf(context, search.username, search, reading));
      };
      take(await readAccount(context, search, signal, take));
    } catch (error) {
      if (!signal.aborted) fail(asDirectoryError(error));
      else if (!hasAnswered) fail(new DirectoryError('busy', 'the directory did not answer in time'));
    }
  });
  storeAnswers();
  if (hasAnswered && !hasFailed) recordWorking(context, organisation);
}
