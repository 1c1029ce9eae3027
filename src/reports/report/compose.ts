import { worstExposed } from '../../accounts/listed.ts';
import { countAccounts } from '../../accounts/queries.ts';
import { exposureAt, exposureMoves, verifiedChanges } from '../../accounts/record.ts';
import { countLoggedAlerts } from '../../alerts/outbox/alert-log.ts';
import { localTimezone, timezoneNamed } from '../../base/calendar.ts';
import { inert } from '../../base/text/inert-text.ts';
import type { CaseContext } from '../../cases/context.ts';
import type { Reading } from '../../db/slices.ts';
import { FilterRefused } from '../../findings/filter-words.ts';
import { prunedBefore } from '../../findings/retention.ts';
import type { Span } from '../../health/coverage/spans.ts';
import type { PollingContext } from '../../polling/context.ts';
import { type Reader, within } from '../../targets/actor.ts';
import { createCaseCounter } from './case-counter.ts';
import { coverageIn, percentOf, sumWatches, type WatchSum, wholePercentOf } from './coverage.ts';
import { domainsDuring, organisationNamed, organisationsIn } from './organisations.ts';
import { type PeriodWords, periodBefore, periodOf } from './period.ts';
import type { OrganisationLine, Report, ReportExposure } from './report.ts';
import { timesOf } from './tally.ts';

/** So that the message stays a size that mail servers and receivers take. */
const ACCOUNTS_LISTED = 500;

/** As a person typed them. The time zone is the machine's by default. */
export interface ReportWords extends PeriodWords {
  org?: string;
  timezone?: string;
}

/**
 * Polls and deliveries get a turn after each organisation. Keep the database open until the report has been rendered.
 * @throws FilterRefused; UnknownName for an organisation that does not exist or is outside the actor's scope
 */
export async function reportOf(
  context: PollingContext & Reading,
  actor: Reader,
  words: ReportWords,
): Promise<Report> {
  const steps = compose(context, actor, words);
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
    await context.pause();
  }
}

/** The same with no pause, for a command, or inside a transaction. */
export function reportAtOnce(...asked: Parameters<typeof compose>): Report {
  const steps = compose(...asked);
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** Yields between organisations. What is stored meanwhile is dated after the period, and so changes nothing. */
function* compose(context: PollingContext, reader: Reader, words: ReportWords): Generator<void, Report> {
  const { db, settings, clock } = context;
  const timezone = words.timezone === undefined ? localTimezone() : checkedTimezone(words.timezone);
  const period = periodOf(words, timezone, clock.now());
  const before = periodBefore(period, timezone);
  const known = organisationsIn(context, reader);
  const asked = words.org === undefined ? known : organisationNamed(known, words.org);

  const counter = createCaseCounter(context, reader, { period, before, timezone });
  const watches: WatchSum[] = [];
  const watchesBefore: WatchSum[] = [];
  const lines: OrganisationLine[] = [];
  for (const covered of asked) {
    const { key, name } = covered;
    const domains = domainsDuring(covered, period);
    const counts = counter.add(covered);
    const own = sumWatches(context, covered, period);
    watches.push(...own);
    watchesBefore.push(...sumWatches(context, covered, before));
    const exposed = exposureAt(db, reader, { organisations: [key] }, period.to)?.total ?? null;
    // An organisation that was not watched in the period, and had no case then, gets no line.
    if (own.length + counts.opened + counts.closed + counts.open > 0)
      lines.push({ key, name, domains, ...counts, coveragePercent: percentOf(own, period), exposed });
    yield;
  }

  const named =
    lines.length > 0 ? lines : asked.map((one) => ({ ...one, domains: domainsDuring(one, period) }));
  const [only] = named.length === 1 ? named : [];
  const domains = named.flatMap((one) => one.domains);
  const keys = named.map(({ key }) => key);
  const keptSince = Math.max(clock.now() - settings.retentionMs, prunedBefore(db) ?? -Infinity);
  return {
    organisation: only ? { key: only.key, name: only.name } : null,
    domains,
    timezone,
    period,
    reachesPastRetention: period.from < keptSince,
    ...counter.sums(),
    previous: {
      ...counter.before(),
      period: before,
      reachesPastRetention: before.from < keptSince,
      coveragePercent: watchesBefore.length > 0 ? percentOf(watchesBefore, before) : null,
      isHardlyWatched: watchesBefore.length > 0 && wholePercentOf(watchesBefore, before) < 50,
    },
    exposure: exposureIn(context, reader, keys, period),
    alerts: countLoggedAlerts(db, within(reader, { organisations: keys }), period),
    coverage: coverageIn(context, watches, period),
    organisations: only ? [] : lines,
  };
}

function checkedTimezone(typed: string): string {
  const timezone = timezoneNamed(typed.trim());
  if (timezone) return timezone;
  throw new FilterRefused(
    `timezone "${inert(typed, 40)}" must be an IANA time zone, as in Europe/Berlin or UTC.`,
  );
}

function exposureIn(
  context: CaseContext,
  reader: Reader,
  organisations: string[],
  { from, to }: Span,
): ReportExposure {
  const { db, clock } = context;
  const owners = { organisations };
  const changes = verifiedChanges(db, reader, owners, from, to);
  return {
    atStart: exposureAt(db, reader, owners, from),
    atEnd: exposureAt(db, reader, owners, to),
    moves: exposureMoves(db, reader, owners, from, to),
    minutesToChange: timesOf(changes.map(({ alertedAt, changedAt }) => changedAt - alertedAt)),
    now: {
      at: clock.now(),
      ...countAccounts(context, reader, { organisations, states: ['exposed'] }),
      listed: worstExposed(context, reader, organisations, ACCOUNTS_LISTED),
    },
  };
}
