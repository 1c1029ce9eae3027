import { hash } from 'node:crypto';

// How the releases up to schema 10 made the keys that they stored. This file never changes.

const DECORATED_ADDRESS = /^(?:[^\s\\@]+\\)?([^\s\\@+]+)(?:\+[^\s@]*)?(@[^\s@]+)$/;

export function normalise(text: string): string {
  return text.trim().normalize('NFC').toLowerCase();
}

/** A finding's `account`. */
export function personOf(username: string): string {
  return normalise(username.trim().replace(DECORATED_ADDRESS, '$1$2'));
}

export function dayPart(time: number | null): string {
  return time === null ? '' : new Date(time).toISOString().slice(0, 10);
}

export function keyOf(...parts: string[]): string {
  return hash('sha256', JSON.stringify(parts)).slice(0, 16);
}
