import { hash } from 'node:crypto';
import { normalise } from '../base/text/match.ts';

/** What an organisation has besides its domains, and the names that a domain goes by. */
export type Other = 'host' | 'address' | 'supplier' | 'keyword';

/** What is watched, or what a list at the vendor is about. */
export type Target =
  /** Several watched domains may share its list, since the vendor is asked for the registrable one. */
  | { is: 'domain'; name: string }
  /** Known by a hash, so that no record of polls names a person, and erasure has nothing to find there. */
  | { is: Other; id: string }
  /** One read serves every organisation, or with an `id` those of one API key. */
  | { is: 'everything'; id?: string };

export const EVERYTHING: Target = { is: 'everything' };

export function domainTarget(name: string): Target {
  return { is: 'domain', name };
}

export function otherTarget(is: Other, name: string): Target {
  return { is, id: hash('sha256', normalise(name)).slice(0, 12) };
}

/** A target as it is stored. */
export function targetKey(target: Target): string {
  if (target.is === 'everything' && !target.id) return '';
  return target.is === 'domain' ? target.name : `${target.is}:${target.id}`;
}

export function targetAt(key: string): Target {
  const [is, id] = key.split(':');
  if (id !== undefined) return { is: is as Other, id };
  return key ? domainTarget(key) : EVERYTHING;
}
