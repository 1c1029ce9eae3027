import { defang, inert } from './inert-text.ts';
import { listSome } from './wording.ts';

/** One line of plain text each. */
export interface Fact {
  label: string;
  value: string;
}

/** A line of a list, such as one finding of several. `detail` may be empty. */
export interface Item {
  title: string;
  detail: string;
}

/** Text that somebody else wrote, made fit to show. Clipped twice, because defanging lengthens it. */
export function shown(text: string, maxLength = 100): string {
  return inert(defang(inert(text, maxLength)), maxLength);
}

export function shownIfAny(text: string | undefined, maxLength?: number): string | undefined {
  return text && shown(text, maxLength);
}

export function shownList(items: string[], most = 3): string {
  return listSome(
    items.map((item, index) => (index < most ? shown(item, 80) : item)),
    most,
  );
}

/** Names from the config, such as watched domains. They are ours, so they are not defanged. */
export function ownList(names: string[], most = 3): string {
  return listSome(
    names.map((name) => inert(name, 80)),
    most,
  );
}

export type Optional = string | false | null | undefined;

export function dotted(...parts: Optional[]): string {
  return parts.filter(Boolean).join(' · ');
}

export function present(...parts: Optional[]): string[] {
  return parts.filter((part): part is string => Boolean(part));
}

/** The facts that have a value, in the order given. */
export function facts(values: Record<string, Optional>): Fact[] {
  return Object.entries(values).flatMap(([label, value]) => (value ? [{ label, value }] : []));
}
