import { z } from 'zod';
import { SEVERITIES } from '../findings/finding.ts';
import type { Organisation, Supplier, TellPolicy, WatchedDomain } from '../targets/domain.ts';
import { ownersAmong } from '../targets/owners.ts';
import { vendorAccount } from './api-keys.ts';
import { contain, directory } from './directory.ts';
import { DOMAIN_SEPARATORS, domainName, hostName, parseAddress, sharedKeys, someDomains } from './domains.ts';
import { flag, list, parsed, positiveDuration, positiveInteger, text } from './values.ts';

// A dot is left to the top-level domains, each of which is an organisation under its own name.
const organisationKey = z
  .string()
  .regex(/^[a-z\d][a-z\d_-]{0,63}$/, 'must be a key of up to 64 lower-case letters, digits and dashes');

const DEFAULT_PER_DAY = 50;
const LONGEST_CONTACT = 200;

const tell = z
  .strictObject({
    via: text.describe('The name of the email channel whose server and sender are used.'),
    contact: text
      .max(LONGEST_CONTACT, `must be at most ${LONGEST_CONTACT} characters`)
      .refine(
        (contact) => !/:\/\/|\bwww\./i.test(contact),
        'must not be a link, since a notice says that it has none',
      )
      .optional()
      .describe('Whom a person should ask, such as an address; by default "your IT team".'),
    auto: flag
      .optional()
      .describe(
        'Tells people who are known to be active of new combolist and breach logins; false by default.',
      ),
    perDay: positiveInteger.optional().describe('The most that auto tells in 24 hours, 50 by default.'),
  })
  .transform(
    ({ via, contact = null, auto = false, perDay = DEFAULT_PER_DAY }): TellPolicy => ({
      via,
      contact,
      auto,
      perDay,
    }),
  );

const LONGEST_LABEL = 60;

const privateAddress = z.strictObject(
  {
    address: parsed(parseAddress).describe('The whole address.'),
    label: text
      .max(LONGEST_LABEL, `must be at most ${LONGEST_LABEL} characters`)
      .refine(
        (label) => !label.includes('@'),
        'must not be an address, since messages show it: try a role, such as CFO',
      )
      .describe('What chat, mail and pagers say in place of the address.'),
  },
  {
    error: ({ code }) =>
      code === 'invalid_type' ? 'must be written { address: name@example.net, label: CFO }' : undefined,
  },
);

const supplier = z.union(
  [
    domainName.transform((domain): Supplier => ({ domain, keywords: [] })),
    z.strictObject({ domain: domainName, keywords: sharedKeys.keywords }),
  ],
  {
    error:
      'must be a domain, or settings such as { domain: supplier.example, keywords: [Supplier Logistics] }',
  },
);

export const deadlines = z.strictObject(
  Object.fromEntries(SEVERITIES.map((severity) => [severity, positiveDuration.optional()])),
);

const organisation = z
  .strictObject({
    name: text.optional().describe('What people call it; by default, its key.'),
    domains: someDomains.describe('Its domains to watch.'),
    ...sharedKeys,
    api: vendorAccount.optional().describe('Its own vendor account, in place of the top-level key.'),
    accountDomains: list(domainName, DOMAIN_SEPARATORS)
      .default([])
      .describe('Domains whose usernames are its own, and which are not polled.'),
    staffHosts: list(hostName, DOMAIN_SEPARATORS)
      .default([])
      .describe('Hosts where only staff sign in. Each is polled for logins under any username.'),
    workApps: list(hostName, DOMAIN_SEPARATORS)
      .default([])
      .describe('Hosts of business applications with passwords of their own, beside the built-in ones.'),
    addresses: list(privateAddress)
      .default([])
      .describe('Private addresses to watch. Ask each person first.'),
    suppliers: list(supplier, DOMAIN_SEPARATORS).default([]).describe('Companies to look for on leak sites.'),
    deadlines: deadlines
      .optional()
      .describe('Its own, each in place of the top-level one for that severity.'),
    peopleFile: text.optional().describe('A CSV file of its staff, used in place of the top-level one.'),
    directory: directory.optional().describe('Its directory, which ranks findings and can act on accounts.'),
    contain: contain.optional().describe('Allows acting in the directory. Leave it out for reading only.'),
    tell: tell.optional().describe('Allows mailing each person a notice of their own leaked logins.'),
  })
  .refine((entry) => !entry.contain || entry.directory, {
    path: ['contain'],
    error: 'needs a directory to act in',
    when: ({ issues }) => issues.length === 0,
  })
  .refine((entry) => !entry.contain?.auto || entry.directory?.type !== 'active-directory', {
    path: ['contain', 'auto'],
    error:
      'only ends sessions, which Active Directory cannot do: write contain: {} to allow requiring a new password',
    when: ({ issues }) => issues.length === 0,
  });

export const organisations = z.record(organisationKey, organisation);

/** Every watched domain, with what it inherits from its organisation. */
export function allDomains(settings: {
  domains: WatchedDomain[];
  organisations: z.output<typeof organisations>;
}): WatchedDomain[] {
  const owned = Object.entries(settings.organisations).flatMap(([key, entry]) => {
    const { name = key, domains, accountDomains } = entry;
    const organisation: Organisation = {
      key,
      name,
      domains: domains.map((domain) => domain.name),
      accountDomains,
      staffHosts: union(entry.staffHosts),
      workApps: union(entry.workApps),
      addresses: [...new Map(entry.addresses.map((one) => [one.address, one])).values()],
      suppliers: union(entry.suppliers.map(({ domain }) => domain)).map((domain) => ({
        domain,
        keywords: union(...entry.suppliers.filter((one) => one.domain === domain).map((one) => one.keywords)),
      })),
      contain: entry.contain,
      tell: entry.tell,
    };
    const tenant = entry.directory?.type === 'okta' ? [new URL(entry.directory.url).hostname] : [];
    const loginHosts = union(entry.loginHosts, tenant, ...domains.map((domain) => domain.loginHosts));
    return domains.map((domain) => ({
      ...domain,
      tags: union(entry.tags, domain.tags),
      keywords: union(entry.keywords, domain.keywords),
      loginHosts,
      organisation,
    }));
  });
  const all = [...settings.domains, ...owned];
  const owners = ownersAmong(all);
  return all.map((domain) => ({ ...domain, owners }));
}

function union(...lists: string[][]): string[] {
  return [...new Set(lists.flat())];
}
