import { DOMAIN_SEPARATORS, parseDomain } from '../../config/domains.ts';
import { spellEnvValue } from '../../config/env-file.ts';
import { mustBeOneOf } from '../../config/schema-mistakes.ts';
import { Refusal } from '../../config/values.ts';
import { CHANNEL_CHOICES, type ChannelChoice, type Field } from './channel-choices.ts';

// Each reader takes a flag or an answer at the prompt, and quotes neither: it may be a secret pasted too early.

export const CHOICE_NAMES = CHANNEL_CHOICES.map(({ name }) => name);

export function readDomains(answer: string): string[] | Refusal {
  const entries = answer.split(DOMAIN_SEPARATORS).filter(Boolean);
  if (entries.length === 0) return new Refusal('Give at least one domain, such as example.com');
  const domains = new Set<string>();
  for (const [index, entry] of entries.entries()) {
    const domain = parseDomain(entry);
    if (domain instanceof Refusal) {
      return new Refusal(`${entries.length > 1 ? `Domain ${index + 1}` : 'The domain'} ${domain.cause}`);
    }
    domains.add(domain);
  }
  return [...domains];
}

export function readChannels(answer: string): ChannelChoice[] | Refusal {
  const names = answer
    .toLowerCase()
    .split(/[\s,;]+/)
    .filter((name) => !['', 'and', 'none'].includes(name));
  const unknown = names.find((name) => !CHOICE_NAMES.includes(name));
  if (unknown) return new Refusal(`A channel ${mustBeOneOf(unknown, CHOICE_NAMES)}`);
  return CHANNEL_CHOICES.filter(({ name }) => names.includes(name));
}

/** An empty answer leaves the variable to be filled in later. */
export function readField({ variable, schema }: Field, answer: string): string | Refusal {
  if (answer === '') return answer;
  const cause = schema.safeParse(answer).error?.issues[0]?.message;
  if (cause) return new Refusal(`${variable} ${cause}`);
  return spellEnvValue(answer) === null
    ? new Refusal(
        `${variable} cannot be written to .env: put it in a file, and name that in ${variable}_FILE`,
      )
    : answer;
}
