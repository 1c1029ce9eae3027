import type { KeyPath, Mistake } from './config-error.ts';

/** Settings as they were written, in a file or the environment, before anything checks them. */
export interface Draft {
  settings: Record<string, unknown>;
  /** Values that could not be read. The schema's complaints about the same keys are left out. */
  mistakes: Mistake[];
  /** Where to look, as the user knows the place: a file, line and key, or a variable. */
  locate(path: KeyPath): { line: number; place: string };
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** As if these top-level keys had not been written. */
export function withoutKeys({ settings, mistakes, locate }: Draft, keys: PropertyKey[]): Draft {
  return {
    settings: Object.fromEntries(Object.entries(settings).filter(([key]) => !keys.includes(key))),
    mistakes: mistakes.filter(({ path: [key = ''] }) => !keys.includes(key)),
    locate,
  };
}
