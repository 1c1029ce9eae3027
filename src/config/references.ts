import { z } from 'zod';
import { hasTag, scope } from './channels.ts';
import type { Mistake } from './config-error.ts';
import { domainName, watchedDomains } from './domains.ts';
import { likelyMeant } from './likely-meant.ts';
import { list } from './values.ts';

// Lenient, so that a mistake elsewhere does not hide these until the next run.
const references = z.object({
  domains: watchedDomains.refine((domains) => domains.length > 0),
  channels: z.record(z.string(), z.object({ scope: scope.optional() }).catch({})).catch({}),
  ignore: list(z.object({ domain: domainName.optional() }).catch({})).catch([]),
});

/** Scopes and ignore rules that name a domain or tag which is not watched. Each would silently match nothing. */
export function referenceMistakes(settings: Record<string, unknown>): Mistake[] {
  const { data } = references.safeParse(settings);
  if (!data) return [];
  const names = data.domains.map(({ name }) => name);
  const tags = [...new Set(data.domains.flatMap((domain) => domain.tags))];

  const checkDomain = (domain: string | undefined, ...path: PropertyKey[]): Mistake[] =>
    domain === undefined || names.includes(domain)
      ? []
      : [{ path, cause: `is not among the watched domains${suggestion(domain, names)}` }];
  const checkTag = (tag: string, ...path: PropertyKey[]): Mistake[] =>
    data.domains.some((domain) => hasTag(domain, tag))
      ? []
      : [{ path, cause: `is not a tag of any watched domain${suggestion(tag, tags)}` }];

  return [
    ...Object.entries(data.channels).flatMap(([name, { scope = { domains: [], tags: [] } }]) => [
      ...scope.domains.flatMap((domain, index) =>
        checkDomain(domain, 'channels', name, 'scope', 'domains', index),
      ),
      ...scope.tags.flatMap((tag, index) => checkTag(tag, 'channels', name, 'scope', 'tags', index)),
    ]),
    ...data.ignore.flatMap(({ domain }, index) => checkDomain(domain, 'ignore', index, 'domain')),
  ];
}

function suggestion(typed: string, known: string[]): string {
  const meant = likelyMeant(typed, known);
  return meant ? `: did you mean ${meant}?` : '';
}
