import { randomBytes } from 'node:crypto';
import { vendorAccount } from '../../config/api-keys.ts';
import { type Environment, pathVariable } from '../../config/environment.ts';
import { Refusal } from '../../config/values.ts';
import { UsageError } from '../errors.ts';
import { CHOICE_NAMES, readChannels, readDomains, readField } from './answers.ts';
import { CHANNEL_CHOICES, type ChannelChoice, type Field } from './channel-choices.ts';
import type { Prompter } from './prompter.ts';
import type { Setup } from './templates.ts';

const API_KEY: Field = {
  key: 'key',
  variable: 'WHITEINTEL_API_KEY',
  question: 'WhiteIntel API key',
  schema: vendorAccount.shape.key,
};

// A config file replaces the variables that work without one, so those in use must be named in it.
const KEPT_IF_SET = ['WHITEINTEL_API_URL', 'REDIS_URL', 'LEAKBELL_DATA_DIR'];

interface Interview {
  domains: string[];
  channels: string[];
  environment: Environment;
  /** Null where there is no terminal. */
  prompter: Prompter | null;
  /** False when a `.env` exists: there is then nowhere to put a new secret. */
  writesEnv: boolean;
}

/** Takes each thing from a flag, else the environment, else a question. */
export async function chooseSetup(interview: Interview): Promise<Setup> {
  const { environment, prompter, writesEnv } = interview;
  const domains = await chooseDomains(interview);
  const channels = await chooseChannels(interview);

  const variables = new Map(KEPT_IF_SET.flatMap((name) => preset(environment, name)));
  for (const field of [API_KEY, ...channels.flatMap(({ fields }) => fields)]) {
    const [[name, value] = [field.variable, '']] = preset(environment, field.variable);
    if (value || !prompter || !writesEnv) {
      variables.set(name, name === field.variable ? accepted(readField(field, value)) : value);
      continue;
    }
    const question = `${field.question} (${field.visible ? '' : 'hidden; '}Enter to skip)`;
    variables.set(name, await prompter.ask(question, (answer) => readField(field, answer), !field.visible));
  }

  if (channels.some(({ type }) => type === 'webhook')) {
    const [secret] = preset(environment, 'WEBHOOK_SECRET');
    if (secret) variables.set(...secret);
    else if (writesEnv) variables.set('WEBHOOK_SECRET', `whsec_${randomBytes(32).toString('base64')}`);
  }
  return { domains, channels, variables };
}

async function chooseDomains({ domains, environment, prompter }: Interview): Promise<string[]> {
  const given = domains.join(',') || environment.values.LEAKBELL_DOMAINS;
  if (given) return accepted(readDomains(given));
  if (prompter) return prompter.ask('Domains to watch, with commas between them', readDomains);
  throw new UsageError(
    'There is no terminal to ask on: name a domain, as in leakbell init --domain example.com',
  );
}

async function chooseChannels({ channels, environment, prompter }: Interview): Promise<ChannelChoice[]> {
  if (channels.length > 0) return accepted(readChannels(channels.join(',')));
  const inUse = CHANNEL_CHOICES.filter(({ fields }) =>
    fields.some(({ variable }) => preset(environment, variable).length > 0),
  );
  if (inUse.length > 0 || !prompter) return inUse;
  return prompter.ask(`Channels (${CHOICE_NAMES.join(', ')}; Enter for none)`, readChannels);
}

/** The line of `.env` that says what the environment does, if it sets `name` or `name_FILE`. */
function preset(environment: Environment, name: string): [string, string][] {
  const value = name.endsWith('_DIR') ? pathVariable(environment, name) : environment.values[name]?.trim();
  if (value) return [[name, value]];
  const file = pathVariable(environment, `${name}_FILE`);
  return file ? [[`${name}_FILE`, file]] : [];
}

function accepted<Value>(value: Value | Refusal): Value {
  if (value instanceof Refusal) throw new UsageError(value.cause);
  return value;
}
