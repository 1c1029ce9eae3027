import { z } from 'zod';
import { groupBy } from '../base/group-by.ts';
import type { ApiKeyConfig } from './config.ts';
import { isWithin, type KeyPath, type Mistake } from './config-error.ts';
import { type Draft, isMapping } from './draft.ts';
import { positiveInteger, text } from './values.ts';

/** The settings of one vendor account: the top-level one, or an organisation's own. */
export const vendorAccount = z.strictObject({
  key: text
    .regex(/^\S*$/, 'must be the key alone, with no spaces or line breaks')
    .describe('The WhiteIntel API key.'),
  webhookSecret: text.optional().describe("The secret of the vendor's webhook, for POST /hooks/whiteintel."),
  quota: z
    .strictObject({
      daily: positiveInteger.optional().describe('Credits a day.'),
      feed: positiveInteger.optional().describe('Threat feed calls a day.'),
    })
    .default({})
    .describe("The plan's quotas. Leave them out to learn them from replies."),
});

type VendorAccount = z.output<typeof vendorAccount>;

/** One for each different key, the top-level one first. Without any, the top-level one is there all the same. */
export function resolveApiKeys(
  top: VendorAccount,
  organisations: Record<string, { api?: VendorAccount }>,
): ApiKeyConfig[] {
  const own = Object.entries(organisations).flatMap(([name, { api }]) => (api ? { ...api, name } : []));
  const all = top.key || own.length === 0 ? [{ ...top, name: '' }, ...own] : own;
  return [...groupBy(all, ({ key }) => key)].map(([key, sharers]) => ({
    key,
    // Sorted, since the first names what is stored of the key, and the order of the config must not matter.
    organisations: key === top.key ? [] : sharers.map(({ name }) => name).sort(),
    quota: Object.assign({}, ...sharers.map(({ quota }) => quota)),
    webhookSecrets: [...new Set(sharers.flatMap(({ webhookSecret }) => webhookSecret ?? []))],
  }));
}

/** Each `api` section as it was written, the top-level one first. */
function sectionsOf({ api, organisations }: Draft['settings']): [KeyPath, Record<string, unknown>][] {
  const own = Object.entries(isMapping(organisations) ? organisations : {}).map(
    ([name, entry]): [KeyPath, unknown] => [['organisations', name, 'api'], isMapping(entry) && entry.api],
  );
  const all: [KeyPath, unknown][] = [[['api'], api], ...own];
  return all.flatMap(([path, section]) => (isMapping(section) ? [[path, section]] : []));
}

/** Whether nothing is left for a top-level key to watch. */
export function hasOnlyOwnKeys({ domains = [], organisations }: Draft['settings']): boolean {
  const entries = Object.values(isMapping(organisations) ? organisations : {});
  const hasDomains = !Array.isArray(domains) || domains.length > 0;
  return !hasDomains && entries.length > 0 && entries.every((entry) => isMapping(entry) && 'api' in entry);
}

export function apiKeyMistakes(settings: Draft['settings'], needsKey: boolean): Mistake[] {
  const sections = sectionsOf(settings);
  const quotaOf = (section: Record<string, unknown>) =>
    vendorAccount.shape.quota.safeParse(section.quota).data;
  return sections.flatMap(([path, section], index) => {
    const mistakes: Mistake[] = [];
    const refuse = (name: string, cause: string) => mistakes.push({ path: [...path, name], cause });
    if (section.webhookSecret && !settings.http)
      refuse('webhookSecret', "needs http.listen, where the vendor's calls arrive");
    if (needsKey && path.length === 1 && section.key === undefined && hasOnlyOwnKeys(settings))
      for (const name of ['quota', 'webhookSecret'].filter((one) => one in section))
        refuse(name, "belongs to api.key, which is not set: move it to an organisation's api");
    const quota = quotaOf(section);
    const [rival] =
      sections.slice(0, index).find(([, other]) => {
        const differs = (name: 'daily' | 'feed') =>
          new Set([quota?.[name], quotaOf(other)?.[name]].filter(Boolean)).size > 1;
        return section.key && other.key === section.key && (differs('daily') || differs('feed'));
      }) ?? [];
    if (rival) refuse('quota', `differs from ${rival.join('.')}.quota, which is for the same key`);
    return mistakes;
  });
}

/** As if no `api` had a `webhookSecret`. */
export function withoutWebhookSecrets(draft: Draft): Draft {
  return without(
    draft,
    sectionsOf(draft.settings).map(([path]) => [...path, 'webhookSecret']),
  );
}

/** As if no organisation had an `api`, for a command that does not call the vendor. */
export function withoutOwnKeys(draft: Draft): Draft {
  return without(
    draft,
    sectionsOf(draft.settings).flatMap(([path]) => (path.length > 1 ? [path] : [])),
  );
}

function without(draft: Draft, paths: KeyPath[]): Draft {
  function omit(mapping: Draft['settings'], [first, ...rest]: KeyPath): Draft['settings'] {
    const { [String(first)]: inner, ...others } = mapping;
    return rest.length > 0 && isMapping(inner) ? { ...mapping, [String(first)]: omit(inner, rest) } : others;
  }
  return {
    ...draft,
    settings: paths.reduce(omit, draft.settings),
    mistakes: draft.mistakes.filter(({ path }) => !paths.some((gone) => isWithin(path, gone))),
  };
}
