import { z } from 'zod';
import { CHANNEL_TYPES } from '../alerts/channels/registry.ts';
import type { AlertFilter, Audience, DigestTime, Routing } from '../alerts/routing.ts';
import { localTimezone } from '../base/calendar.ts';
import { normalise } from '../base/text/match.ts';
import { SEVERITIES } from '../findings/finding.ts';
import { KINDS } from '../findings/kinds/kinds.ts';
import { EVERYBODY, type Part, type Reader } from '../targets/actor.ts';
import { domainsBeside, organisationKeyOf, type WatchedDomain } from '../targets/domain.ts';
import type { ChannelConfig } from './config.ts';
import { DOMAIN_SEPARATORS, watchedName } from './domains.ts';
import { isMapping } from './draft.ts';
import { mustBeOneOf } from './schema-mistakes.ts';
import { COMMAS, flag, list, oneOf, switchable, text, timeOfDay, timezone } from './values.ts';

export const scope = z
  .strictObject({
    domains: list(watchedName, DOMAIN_SEPARATORS).default([]).describe('Watched domains.'),
    tags: list(text, COMMAS).default([]).describe('Tags given to watched domains.'),
    organisations: list(text, COMMAS).default([]).describe('Keys of organisations.'),
  })
  .refine(({ domains, tags, organisations }) => domains.length + tags.length + organisations.length > 0, {
    error: 'needs domains or tags, or organisations: leave scope out to take every domain',
    when: ({ issues }) => issues.length === 0,
  })
  .meta({ id: 'scope' });

const alertFilter = z
  .strictObject({
    minSeverity: oneOf(SEVERITIES).optional().describe('The least severity that alerts.'),
    kinds: list(oneOf(KINDS), COMMAS)
      .refine((kinds) => kinds.length > 0, 'is empty: leave kinds out to take every kind')
      .optional()
      .describe('The kinds of finding that alert.'),
    overdue: flag.optional().describe('Takes cases that are past their deadline, in place of new findings.'),
  })
  .meta({ id: 'alertFilter' });

const digestTime = z
  .strictObject({
    at: timeOfDay.optional().describe('The time of day, 08:00 by default.'),
    timezone: timezone.optional().describe("An IANA time zone; by default the machine's."),
  })
  .meta({ id: 'digestTime' });

const reportZone = z
  .strictObject({ timezone: timezone.describe('The IANA time zone whose calendar months are reported.') })
  .meta({ id: 'reportZone' });

const report = z.preprocess(
  (value) => flag.safeParse(value).data ?? (typeof value === 'string' ? value.toLowerCase() : value),
  z.union([z.boolean(), z.string().pipe(z.enum(['monthly'])), reportZone], {
    error: 'must be monthly, false or settings such as { timezone: Europe/Berlin }',
  }),
);

const routingKeys = {
  scope: scope.optional().describe('The domains that this channel hears about; by default, all.'),
  alerts: switchable('{ minSeverity: high }', alertFilter, z.array(alertFilter))
    .optional()
    .describe('Which findings alert: true, false, a filter, or a list of filters of which any may hold.'),
  digest: switchable('{ at: "08:00" }', digestTime)
    .optional()
    .describe('The daily digest; by default on for email alone.'),
  report: report
    .optional()
    .describe("monthly sends a report for each calendar month, in the digest's time zone; off by default."),
  health: flag.optional().describe('Whether it gets health notices; by default on, unless it has a scope.'),
  updates: flag.optional().describe('Whether it hears of each change to a case; false by default.'),
  bundle: flag.optional().describe('False gives a ticket system one message for each case; true by default.'),
};

const noDigest = flag.refine((on) => !on, 'must be false: a pager takes no digest').optional();
const noReport = report.refine((on) => !on, 'must be false: a pager takes no report').optional();
const alwaysBundled = flag
  .refine((on) => on, 'must be true: only mail and chat can be one message for each case')
  .optional();

type RoutingKeys = z.output<z.ZodObject<typeof routingKeys>>;
type ChannelEntry = ChannelConfig['settings'] & RoutingKeys;

function withRouting({ schema, audience }: { schema: z.ZodObject; audience: Audience }): z.ZodObject {
  const refused = {
    people: {},
    machines: { bundle: alwaysBundled },
    pager: { digest: noDigest, report: noReport, bundle: alwaysBundled },
  };
  return schema.extend({ ...routingKeys, ...refused[audience] });
}

const [firstType, ...otherTypes] = CHANNEL_TYPES;
const typeNames = CHANNEL_TYPES.map(({ type }) => type);

// The cast restores what `withRouting` loses: which keys go with which type.
const channel = z.preprocess(
  (entry) =>
    isMapping(entry) && typeof entry.type === 'string' ? { ...entry, type: entry.type.toLowerCase() } : entry,
  z.discriminatedUnion('type', [withRouting(firstType), ...otherTypes.map(withRouting)], {
    error: ({ input }) => (isMapping(input) ? mustBeOneOf(input.type ?? '', typeNames) : undefined),
  }),
) as unknown as z.ZodType<ChannelEntry>;

const channelName = z
  .string()
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{N} ._-]{0,63}$/u,
    'must be a name of up to 64 letters, digits, dots and dashes',
  );

export const channels = z.record(channelName, channel);

export function hasTag(domain: WatchedDomain, tag: string): boolean {
  return domain.tags.some((own) => normalise(own) === normalise(tag));
}

export function isOfOrganisation(domain: WatchedDomain, key: string): boolean {
  return organisationKeyOf(domain) === normalise(key);
}

export function resolveChannels(
  entries: z.output<typeof channels>,
  domains: WatchedDomain[],
): ChannelConfig[] {
  const named = Object.entries(entries);
  if (named.length === 0) named.push(['console', { type: 'console' }]);
  return named.map(([name, entry]) => {
    const {
      scope,
      alerts = true,
      digest,
      report,
      health = !scope,
      updates = false,
      bundle = true,
      ...settings
    } = entry;
    const digestTime = resolveDigest(
      digest ?? (bundle && CHANNEL_TYPES.find(({ type }) => type === settings.type)?.digestByDefault),
    );
    return {
      name,
      settings,
      routing: {
        ...readerOf(scope, domains),
        alerts: resolveAlerts(alerts),
        digest: digestTime,
        report: resolveReport(report, digestTime),
        health,
        updates,
        bundle,
      },
    };
  });
}

export function readerOf(wanted: z.output<typeof scope> | undefined, domains: WatchedDomain[]): Reader {
  if (!wanted) return EVERYBODY;
  const taken = domains.filter(
    (domain) =>
      wanted.domains.includes(domain.name) ||
      wanted.tags.some((tag) => hasTag(domain, tag)) ||
      wanted.organisations.some((key) => isOfOrganisation(domain, key)),
  );
  const names = taken.map(({ name }) => name);
  const parts = taken
    .filter((domain) => domainsBeside(domain).some((name) => !names.includes(name)))
    .map((domain): Part => [organisationKeyOf(domain), domain.name]);
  return {
    scope: names,
    organisations: [...new Set(taken.map(organisationKeyOf))],
    ...(parts.length > 0 && { parts }),
  };
}

function resolveAlerts(alerts: boolean | AlertFilter | AlertFilter[]): AlertFilter[] {
  if (typeof alerts === 'boolean') return alerts ? [{}] : [];
  return [alerts].flat();
}

function resolveDigest(digest: RoutingKeys['digest']): DigestTime | null {
  if (!digest) return null;
  const { at = '08:00', timezone = localTimezone() } = digest === true ? {} : digest;
  return { at, timezone };
}

function resolveReport(report: RoutingKeys['report'], digest: DigestTime | null): Routing['report'] {
  if (!report) return null;
  const own = typeof report === 'object' ? report.timezone : undefined;
  return { timezone: own ?? digest?.timezone ?? localTimezone() };
}
