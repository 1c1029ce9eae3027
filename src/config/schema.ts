import { z } from 'zod';
import { DAY, SECOND } from '../base/time.ts';
import type { IgnoreRule } from '../findings/ignore.ts';
import { KINDS } from '../findings/kinds/kinds.ts';
import { SETTING_NAMES } from '../vendor/sources/registry.ts';
import { hasOnlyOwnKeys, vendorAccount } from './api-keys.ts';
import { channels } from './channels.ts';
import { someDomains, watchedDomains, watchedName } from './domains.ts';
import { isMapping } from './draft.ts';
import { deadlines, organisations } from './organisations.ts';
import { token, users } from './users.ts';
import {
  baseUrl,
  connectionUrl,
  day,
  duration,
  flag,
  fraction,
  list,
  listenAddress,
  oneOf,
  positiveDuration,
  switchable,
  text,
  webUrl,
} from './values.ts';

const api = vendorAccount.extend({
  key: vendorAccount.shape.key
    .optional()
    .describe('The WhiteIntel API key, unless each organisation has its own.'),
  url: baseUrl('on loopback').default('https://api.whiteintel.io').describe('Plain http only on loopback.'),
  throttle: duration.default(5 * SECOND).describe('The pause between requests, 5s by default.'),
  reserve: fraction
    .default(0.1)
    .describe('The share of credits and request slots left to others, 10% by default.'),
  probe: flag
    .default(true)
    .describe(
      'Whether to look for changes with free requests, and not by reading everything; true by default.',
    ),
});

const source = switchable(
  '{ every: 1h }',
  z.strictObject({
    every: positiveDuration.optional().describe('The least time between polls.'),
    warnAfter: positiveDuration.optional().describe('A longer delay than this is reported as a problem.'),
  }),
)
  .meta({ id: 'source' })
  .optional();

const ignoreRule = z
  .strictObject({
    kind: oneOf(KINDS).optional().describe('The kind of finding.'),
    domain: watchedName.optional().describe('The watched domain.'),
    subject: text.optional().describe('The whole subject, in any letter case; * stands for any characters.'),
    reason: text.optional().describe('Why the rule exists.'),
    until: day.optional().describe('The last UTC day on which the rule applies, as in 2027-06-30.'),
  })
  .refine(({ kind, domain, subject }) => kind ?? domain ?? subject, {
    error: 'needs a kind, domain or subject: without one it would ignore every finding',
    when: ({ issues }) => issues.length === 0,
  })
  .transform(
    ({ until, ...rule }): IgnoreRule => (until === undefined ? rule : { ...rule, expiresAt: until + DAY }),
  );

const oidc = z.strictObject({
  issuer: webUrl('on loopback').describe("The provider's issuer, exactly as it gives it."),
  clientId: text.describe('The id that leakbell has there.'),
  clientSecret: text.describe('Its secret.'),
  claim: text.default('email').describe("The claim that holds a user's address; by default, email."),
  trustUnverified: flag.default(false).describe('Takes an address that the provider marks as unverified.'),
});

export const publicUrl = baseUrl('anywhere');

const http = z.strictObject({
  listen: listenAddress.describe('A port on loopback, or host:port.'),
  token: token.optional().describe('Signs in to the pages and the API as "operator", who may do everything.'),
  publicUrl: publicUrl.optional().describe('Where people reach the pages, for links in alerts.'),
  oidc: oidc.optional().describe('Single sign-on through OpenID Connect, for users with an email.'),
});

export const configSchema = z.strictObject({
  dataDir: text.optional().describe('The folder that holds the database.'),
  redis: connectionUrl(['redis:', 'rediss:']).optional().describe('Leave it out for the embedded engine.'),
  api: api.prefault({}),
  domains: watchedDomains.default([]).describe('Domains to watch, each an organisation by itself.'),
  organisations: organisations.default({}).describe('Companies of one or more domains, by key.'),
  sources: z
    .strictObject(Object.fromEntries(SETTING_NAMES.map((name) => [name, source])))
    .default({})
    .describe('Which sources are polled, and how often.'),
  channels: channels.default({}).describe('Where messages go, by name. With none, alerts are printed.'),
  deadlines: deadlines
    .default({})
    .describe('How long a case of each severity may go unacknowledged; by default, for ever.'),
  ignore: list(ignoreRule).default([]).describe('Findings that are stored but never alert.'),
  peopleFile: text.optional().describe('A CSV file of staff, used to rank findings.'),
  retention: positiveDuration.default(400 * DAY).describe('How long findings are kept, 400d by default.'),
  heartbeat: webUrl('anywhere').optional().describe('A URL that is called while polls and deliveries work.'),
  http: http.optional().describe('Health checks, metrics and web pages. Leave it out for no listener.'),
  users: users.default({}).describe('Who may use the pages and the API, by name.'),
});

export type Settings = z.output<typeof configSchema>;

/** What a command cannot work without. */
export interface Needs {
  key: boolean;
  domains: boolean;
  /** The channels, Redis, the heartbeat, the listener and its users, and the directories. */
  connections: boolean;
}

/** @param written its organisations bring domains, and may bring keys */
export function schemaFor(needs: Needs, written: Record<string, unknown>): z.ZodType<Settings> {
  const hasOrganisations = isMapping(written.organisations) && Object.keys(written.organisations).length > 0;
  const withKey = hasOnlyOwnKeys(written) ? api : api.extend({ key: vendorAccount.shape.key });
  return configSchema.extend({
    api: needs.key ? withKey : api.extend({ key: z.string().default('') }),
    domains: needs.domains && !hasOrganisations ? someDomains : configSchema.shape.domains,
  });
}
