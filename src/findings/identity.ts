import { hash } from 'node:crypto';
import { normalise } from '../base/text/match.ts';
import type { Kind } from './kinds/kinds.ts';

/** Ids are stored data: any change to this function or to a source's parts repeats old alerts. */
export function findingId(kind: Kind, domain: string, parts: string[]): string {
  return digest([kind, domain, ...parts.map(normalise)]);
}

export function caseKeyHash(parts: string[]): string {
  return digest(['case', ...parts]);
}

function digest(parts: string[]): string {
  return hash('sha256', JSON.stringify(parts)).slice(0, 16);
}
