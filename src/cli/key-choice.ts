import type { Context } from '../app/context.ts';
import { asciiHost } from '../base/text/hosts.ts';
import { inert } from '../base/text/inert-text.ts';
import { listSome } from '../base/text/wording.ts';
import { mailHostOf, organisationKeyOf } from '../targets/domain.ts';
import { nearestName } from '../targets/owners.ts';
import type { ApiKey, VendorSettings } from '../vendor/context.ts';
import { hasSeveralKeys, keyOfDomain } from '../vendor/keys.ts';
import { UsageError } from './errors.ts';

export const KEY_OPTION = ['--org <key>', "use this organisation's API key"] as const;

/**
 * The key of the organisation that is named, or else of the one that `subject` is a domain or an address of, or else
 * the top-level one. A client's credits are never spent on a guess.
 */
export function chosenKey({ settings }: Context, organisation: string | undefined, subject = ''): ApiKey {
  const domains = [...settings.domains.values()];
  if (organisation !== undefined) {
    const domain = domains.find((one) => organisationKeyOf(one) === organisation.toLowerCase());
    const key = domain && keyOfDomain(settings, domain.name);
    if (!key) throw new UsageError(`There is no organisation "${inert(organisation, 64)}" in the config.`);
    return key;
  }
  if (!hasSeveralKeys(settings)) return settings.key;
  const domain = nearestName(mailHostOf(subject) ?? asciiHost(subject), settings.domains);
  const key = keyOfDomain(settings, domain ?? '') ?? settings.keys.find(({ owner }) => !owner);
  if (!key) throw new UsageError('Each organisation has its own API key. Choose one with --org.');
  return key;
}

/** Above what a command prints for each of several keys. */
export function keyHeading(settings: VendorSettings): string | false {
  const { organisations } = settings.key;
  if (!hasSeveralKeys(settings)) return false;
  return organisations.length > 0 ? `The key of ${listSome(organisations, 5)}:` : 'The top-level key:';
}
