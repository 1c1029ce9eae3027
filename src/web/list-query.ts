import { z } from 'zod';
import { KINDS, SEVERITIES, STATUSES } from '../core/finding.ts';
import type { Settings } from '../monitor/context.ts';
import type { Search } from '../monitor/pages/listing.ts';
import type { CountFilter } from '../store/finding-filter.ts';
import { NEEDING_ACTION } from '../store/groups.ts';

export const LONGEST_SEARCH = 200;

const text = z.string().max(LONGEST_SEARCH);

const schema = z
  .object({
    q: text,
    domain: z.string(),
    tag: z.string(),
    kind: z.enum(KINDS),
    severity: z.enum([...SEVERITIES, 'urgent']),
    status: z.enum(STATUSES),
    origin: z.enum(['new', 'baseline']),
    group: text,
    account: z.string(),
    before: z.coerce.number().int().positive(),
  })
  .partial();

export type ListQuery = z.output<typeof schema>;

/** A field that a form sends empty is no filter. */
export function parseListQuery(fields: Record<string, string>) {
  const given = Object.entries(fields).flatMap(([name, value]) =>
    value.trim() ? [[name, value.trim()]] : [],
  );
  return schema.safeParse(Object.fromEntries(given));
}

/** Relative to the base of the pages. */
export function listPath(query: ListQuery): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  const search = new URLSearchParams(given.map(([name, value]): [string, string] => [name, `${value}`]));
  return given.length > 0 ? `findings?${search}` : 'findings';
}

export function filterOf(query: ListQuery, settings: Settings): CountFilter {
  const { domain, tag, kind, severity, status, origin } = query;
  const tagged = tag && [...settings.domains.values()].filter(({ tags }) => tags.includes(tag));
  const domains = tagged ? tagged.map(({ name }) => name) : undefined;
  return {
    domains: domain ? [domain].filter((name) => domains?.includes(name) ?? true) : domains,
    kinds: kind && [kind],
    severities: severity === 'urgent' ? NEEDING_ACTION.severities : severity && [severity],
    statuses: status && [status],
    baseline: origin && origin === 'baseline',
  };
}

export function searchOf({ q, group, account }: ListQuery): Search {
  // People paste what an alert or a page showed them, which is defanged.
  return { text: q?.replace(/\[([.:])\]/g, '$1'), groupKey: group, account };
}
