import { groupBy } from '../base/group-by.ts';
import { memoize } from '../base/memoize.ts';
import { normalise } from '../base/text/match.ts';
import { utcDay } from '../base/time.ts';
import type { CaseContext } from '../cases/context.ts';
import { directoryReason } from '../findings/directory-facts.ts';
import {
  type Assessment,
  type Novelty,
  SEVERITIES,
  type Sighting,
  severityRank,
} from '../findings/finding.ts';
import { traitsOf } from '../findings/kinds/kinds.ts';
import type { StealerSighting } from '../findings/kinds/stealer.ts';
import { hasLogin } from '../findings/seen-set.ts';
import { organisationKeyOf, type WatchedDomain } from '../targets/domain.ts';
import { namedIn } from '../targets/guess.ts';
import { type Answers, answersOf, evidenceIn, hasAnswers, sourceIn } from './answers.ts';
import { isOfAccount, type PeopleAt } from './arrivals.ts';
import { leakOf, recordsOf } from './leaks.ts';
import { accountNamed } from './names.ts';
import { noveltyOf, reasonToLowerInfection } from './news.ts';
import type { People } from './person.ts';
import { evidenceOn, type Leak, stateOf } from './state.ts';

export interface Rating extends Assessment {
  novelty: Novelty | null;
}

/** A login of the organisation's on an infected machine. */
export interface OwnLogin {
  username: string;
  site?: string;
  companyLogin: boolean;
}

export interface Page {
  sightings: Sighting[];
  now: number;
  peopleAt: PeopleAt;
  /** What an infection's record holds. Null while there may be more to learn of its machine. */
  loginsOnMachine(sighting: StealerSighting): OwnLogin[] | null;
}

const SEEN_BEFORE = 'This username and site were seen before';
const WHY_NEWS = {
  'own-host': 'The host may keep passwords of its own, whatever the directory shows',
  'still-works': 'It was resolved, but the directory shows that the password is unchanged',
  'new-password':
    'Dated after the password was changed or the login was resolved, so it may be the new password',
};

/** Rates one page's sightings by their kind, and by what is known of their accounts. Call the result once for each, in order. */
export function createRater(
  context: CaseContext,
  page: Page,
): (sighting: Sighting, isHistory: boolean) => Rating {
  const { db, settings } = context;
  const { now } = page;
  const records = new Map<string, Leak[]>();
  const lowerings = new Map<string, string | null>();
  let infections: Map<string, Sighting[]> | undefined;

  /** Without any answer nothing can be lowered, so a baseline need not weigh its rows. */
  const isAnswered = memoize((domain: WatchedDomain) => hasAnswers(db, organisationKeyOf(domain)));

  function weigh(sighting: Sighting, domain: WatchedDomain) {
    const account = accountNamed(db, organisationKeyOf(domain), sighting.subject);
    const leak = leakOf(sighting, domain, { severity: 'low', firstSeenAt: now, baseline: false });
    return { account, leak, answers: answersOf(db, account) };
  }

  function rateInfection(sighting: StealerSighting, domain: WatchedDomain, isHistory: boolean): Rating {
    const rating = byKind(sighting, domain, now);
    if (isHistory && !isAnswered(domain)) return raised(rating, sighting, domain, page);
    const key = infectionKey(context, sighting);
    if (!lowerings.has(key)) lowerings.set(key, lowering(sighting, domain, key));
    const reason = lowerings.get(key);
    return reason ? lowered(rating, 'medium', reason) : raised(rating, sighting, domain, page);
  }

  function lowering(lead: StealerSighting, domain: WatchedDomain, key: string): string | null {
    const onMachine = page.loginsOnMachine(lead);
    if (onMachine === null) return null;
    infections ??= groupBy(page.sightings, (one) => infectionKey(context, one));
    const others = onMachine.map((login) => asSighting(login, lead));
    const logins = [...(infections.get(key) ?? []), ...others].map((one) => weigh(one, domain));
    return reasonToLowerInfection(lead.occurredAt, logins, now);
  }

  /** Every row of history counts as a leak, since a baseline reads them in no sure order. */
  function rateHistory(sighting: Sighting, domain: WatchedDomain): Rating {
    if (
      sighting.kind === 'combolist' &&
      hasLogin(db, domain.name, sighting.subject, sighting.details.site ?? '')
    )
      return repeat(sighting, null);
    const rating = byKind(sighting, domain, now);
    if (isAnswered(domain)) {
      const { leak, answers } = weigh(sighting, domain);
      if (stateOf(leak, evidenceIn(answers)) !== 'exposed')
        return lowered(rating, 'low', whyDead(leak, answers));
    }
    return raised(rating, sighting, domain, page);
  }

  function rateRow(sighting: Sighting, domain: WatchedDomain): Rating {
    const { account, leak, answers } = weigh(sighting, domain);
    const key = `${account.organisation} ${account.name}`;
    const earlier = records.get(key) ?? recordsOf(context, account);
    const novelty = noveltyOf(leak, earlier, evidenceIn(answers), now);
    earlier.push({ ...leak, novelty });
    records.set(key, earlier);

    if (novelty === 'known') return repeat(sighting, novelty);
    const isKnown = novelty === 'still-works' || novelty === 'new-password';
    const rating = { ...byKind(sighting, domain, now, isKnown), novelty };
    if (novelty === 'dead') return lowered(rating, 'low', whyDead(leak, answers));
    if (novelty !== null) rating.reasons.unshift(WHY_NEWS[novelty]);
    return novelty === null || novelty === 'new-password' ? raised(rating, sighting, domain, page) : rating;
  }

  return (sighting, isHistory) => {
    const domain = settings.domains.get(sighting.domain);
    if (!domain) throw new Error(`A source reported on ${sighting.domain}, which is not watched`);
    if (!isOfAccount(sighting)) return byKind(sighting, domain, now);
    if (sighting.kind === 'stealer') return rateInfection(sighting, domain, isHistory);
    return isHistory ? rateHistory(sighting, domain) : rateRow(sighting, domain);
  };
}

/** A login on a machine as a sighting, so that it can be rated and looked up. It is never stored. */
export function asSighting({ username, ...login }: OwnLogin, lead: StealerSighting): StealerSighting {
  return { ...lead, id: '', subject: username, details: { ...login, password: lead.details.password } };
}

function infectionKey({ settings }: CaseContext, sighting: Sighting): string {
  const domain = settings.domains.get(sighting.domain);
  return [
    domain && organisationKeyOf(domain),
    sighting.kind,
    ...traitsOf(sighting.kind).caseKey(sighting),
  ].join('\0');
}

function byKind(sighting: Sighting, domain: WatchedDomain, now: number, isKnown = false): Rating {
  const { severity, reasons } = traitsOf(sighting.kind).rate(sighting, { domain, now, isKnown });
  return { severity, reasons: [...reasons, ...directoryReasons(sighting)], novelty: null };
}

function repeat(sighting: Sighting, novelty: Novelty | null): Rating {
  return { severity: 'low', reasons: [SEEN_BEFORE, ...directoryReasons(sighting)], novelty };
}

function directoryReasons({ details }: Sighting): string[] {
  return 'directory' in details && details.directory ? [directoryReason(details.directory)] : [];
}

function lowered(rating: Rating, severity: 'low' | 'medium', reason: string): Rating {
  return { ...rating, severity, reasons: [...rating.reasons, `Lowered: ${reason}`] };
}

function whyDead(leak: Leak, answers: Answers): string {
  const evidence = evidenceIn(answers);
  if (stateOf(leak, evidence) === 'changed')
    return `the password was changed later, on ${utcDay(evidenceOn(leak, evidence).changedAt ?? 0)}`;
  if (sourceIn(answers) === 'people-file') return 'the person has left';
  return answers.directory?.facts.account === 'missing'
    ? 'there is no such account'
    : 'the account is disabled';
}

function raised(rating: Rating, sighting: Sighting, domain: WatchedDomain, { peopleAt }: Page): Rating {
  return isPrivileged(sighting, peopleAt(domain)) ? asPrivileged(rating) : rating;
}

/** Either source can make a person privileged: a directory knows only its own roles. So can a masked name. */
export function isPrivileged(
  { subject, details }: Pick<Sighting, 'subject' | 'details'>,
  people?: People,
): boolean {
  const inFile = people && (people.get(normalise(subject)) ?? people.get(namedIn(subject)));
  return Boolean(inFile?.privileged || ('directory' in details && details.directory?.admin));
}

export function asPrivileged<Rated extends Assessment>(rated: Rated): Rated {
  const severity = SEVERITIES[severityRank(rated.severity) + 1];
  return {
    ...rated,
    severity: severity ?? rated.severity,
    reasons: [...rated.reasons, severity ? 'Raised: a privileged account' : 'A privileged account'],
  };
}
