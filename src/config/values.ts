import { z } from 'zod';
import { timezoneNamed } from '../base/calendar.ts';
import { connectionUrlMistake, type PlainHttp, webUrlMistake } from '../base/http/connection-url.ts';
import { parseDuration } from '../base/text/typed.ts';

// Every scalar arrives as text, from YAML and from variables alike. These schemas give it its type.

/** Why a value was refused, in words that do not quote it. */
export class Refusal {
  readonly cause: string;
  constructor(cause: string) {
    this.cause = cause;
  }
}

export const text = z.string().min(1);

export function parsed<Value>(parse: (text: string) => Value | Refusal) {
  return text.transform((written, context) => {
    const value = parse(written);
    if (!(value instanceof Refusal)) return value;
    context.addIssue(value.cause);
    return z.NEVER;
  });
}

function toBoolean(value: unknown): unknown {
  return z.stringbool().safeParse(value).data ?? value;
}

export const flag = z.preprocess(toBoolean, z.boolean());

/** `true`, `false`, or the settings that switch something on. */
export function switchable<Forms extends z.ZodType[]>(example: string, ...forms: Forms) {
  const error = `must be true, false or settings such as ${example}`;
  return z.preprocess(toBoolean, z.union([z.boolean(), ...forms], { error }));
}

export const positiveInteger = z.preprocess(
  (value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
  z.int('must be a whole number, in digits alone').min(1, 'must be at least 1'),
);

export function oneOf<const Word extends string>(words: readonly Word[]) {
  return z.preprocess((value) => (typeof value === 'string' ? value.toLowerCase() : value), z.enum(words));
}

/** One item may stand for a list, and with `separator`, so may several in one text. */
export function list<Item extends z.ZodType>(item: Item, separator?: RegExp) {
  return z.preprocess((value) => {
    if (typeof value === 'string' && separator)
      return value
        .split(separator)
        .map((part) => part.trim())
        .filter(Boolean);
    return Array.isArray(value) || value === undefined || value === null ? value : [value];
  }, z.array(item));
}

export const COMMAS = /,/;

export const duration = parsed((written) => {
  const ms = parseDuration(written);
  return typeof ms === 'number' ? ms : new Refusal(ms.cause);
});

export const positiveDuration = duration.refine((ms) => ms > 0, 'must be above 0');

export const fraction = parsed((written) => {
  const [, amount, percent] = /^(\d+(?:\.\d+)?)\s*(%?)$/.exec(written) ?? [];
  const share = Number(amount) / (percent ? 100 : 1);
  return share < 1 ? share : new Refusal('must be a percentage below 100%, with its sign, as in 10%');
});

export const timeOfDay = parsed((written) => {
  const [, hour, minute] = /^([01]?\d|2[0-3]):([0-5]\d)(?::00)?$/.exec(written) ?? [];
  return hour ? `${hour.padStart(2, '0')}:${minute}` : new Refusal('must be a 24-hour time, as in 08:00');
});

export const timezone = parsed(
  (typed) => timezoneNamed(typed) ?? new Refusal('must be an IANA time zone, as in Europe/Berlin or UTC'),
);

/** The first moment of a UTC day. */
export const day = parsed((written) => {
  const date = written.replaceAll('/', '-');
  return z.iso.date().safeParse(date).success
    ? Date.parse(date)
    : new Refusal('must be a real date, written year first, as in 2027-06-30');
});

function checkedBy(mistakeIn: (text: string) => string | null) {
  return parsed((written) => {
    const mistake = mistakeIn(written);
    return mistake ? new Refusal(mistake) : written;
  });
}

export function connectionUrl(protocols: string[]) {
  return checkedBy((written) => connectionUrlMistake(written, protocols));
}

export function webUrl(plainHttp: PlainHttp) {
  return checkedBy((written) => webUrlMistake(written, plainHttp));
}

/** A URL that paths are added to. */
export function baseUrl(plainHttp: PlainHttp) {
  return webUrl(plainHttp)
    .refine((url) => !/[?#]/.test(url), 'must not hold a ? or a #')
    .transform((url) => url.replace(/\/$/, ''));
}

export const listenAddress = parsed((written) => {
  const [, name, ipv6, port] = /^(?:(?:([\w.-]+)|\[([\da-f:.]+)\]):)?(\d{1,5})$/i.exec(written) ?? [];
  return Number(port) <= 65_535
    ? { host: name ?? ipv6 ?? '127.0.0.1', port: Number(port) }
    : new Refusal('must be a port, or a host and port, as in 8080, 0.0.0.0:8080 or "[::1]:8080"');
});
