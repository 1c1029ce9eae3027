import { Option } from 'commander';
import type { z } from 'zod';
import { inert, refang } from '../../base/text/inert-text.ts';
import { METRICS } from '../../vendor/client/parameters.ts';
import { UsageError } from '../errors.ts';

/** Junk becomes NaN, which the parameter's own rule then refuses by name. */
export function wholeNumber(text: string): number {
  return /^\s*\d+\s*$/.test(text) ? Number(text) : Number.NaN;
}

const numeric = (flags: string, help: string) => new Option(flags, help).argParser(wholeNumber);
const repeatable = (flags: string, help: string) =>
  new Option(flags, help).argParser((value, earlier: string[] = []) => [...earlier, value]);

/** Commander turns `--start-date` into `startDate`, which is the client's name for the parameter too. */
export const FLAGS = {
  type: () =>
    new Option('--type <type>', 'stealer, combolist or all (the default); for a username, also database'),
  systemInfo: () => new Option('--no-system-info', "leave out the infected machine's details"),
  startDate: () => new Option('--start-date <YYYY-MM-DD>', 'the first day to include'),
  endDate: () => new Option('--end-date <YYYY-MM-DD>', 'the last day to include'),
  limit: () => numeric('--limit <rows>', 'rows in a page'),
  page: () => numeric('--page <number>', 'the page to read, or to start from with --all'),
  all: () => new Option('--all', 'read every page; each can cost a credit'),
  startId: () => numeric('--start-id <id>', 'the record to start from'),
  boolean: () => new Option('--boolean', 'ask only whether the address was breached'),
  search: () => new Option('--search <text>', 'words to look for, 4 characters or more').argParser(refang),
  category: () => repeatable('--category <name>', 'posts in this category; at most twice'),
  industry: () => repeatable('--industry <name>', 'posts about this industry; at most twice'),
  network: () => repeatable('--network <name>', 'posts from this network; can be repeated'),
  news: () => new Option('--news', 'public news articles, not posts'),
  taxonomy: () => new Option('--taxonomy <kind>', 'count posts by categories, industries or networks'),
  metric: () => new Option('--metric <name>', `required: ${METRICS.join(', ')}`),
};

export type Flags = Partial<Record<keyof typeof FLAGS, unknown>>;

/** Applies the client's own rules early, and words a breach of them in the command line's terms. */
export function checked<Parameters>(schema: z.ZodType<Parameters>, given: object): Parameters {
  const result = schema.safeParse(given);
  if (result.success) return result.data;
  const problems = result.error.issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.map((key) => `${spelled(key)} does not apply to this kind of lookup`)
      : `${spelled(String(issue.path[0]))} ${issue.message}`,
  );
  throw new UsageError(inert(`${[...new Set(problems)].join('; ')}.`));
}

function spelled(parameter: string): string {
  if (parameter === 'query') return 'The query';
  if (parameter === 'ids') return `Each id, which is a case's "Log ID" and not a finding's id,`;
  return `--${parameter.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}
