import { breach } from './breach.ts';
import { combolist } from './combolist.ts';
import type { KindTraits } from './kind.ts';
import { lookalike } from './lookalike.ts';
import { news } from './news.ts';
import { post } from './post.ts';
import { stealer } from './stealer.ts';

const TRAITS = { stealer, combolist, breach, lookalike, post, news };

export type Kind = keyof typeof TRAITS;
export const KINDS = Object.keys(TRAITS) as [Kind, ...Kind[]];

export type DetailsOf<Name extends Kind> =
  (typeof TRAITS)[Name] extends KindTraits<infer Details> ? Details : never;

/** Give its methods only findings of that kind. */
export function traitsOf(kind: Kind): KindTraits<DetailsOf<Kind>> {
  return TRAITS[kind];
}

/** The kinds whose subject is an account. */
export const ACCOUNT_KINDS = KINDS.filter((kind) => traitsOf(kind).subjectIs === 'account');
