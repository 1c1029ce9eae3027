// The forms of a name, as they were when `maskNames` was written. This file never changes.

const LONGEST_NAME = 128;
const JOINER = /[._+'’&*-]/;
const ONE_CASE = /^\d*(?:[\p{L}\p{M}]+(?:\d+\p{L}{0,3})?)?$/u;
const MIXED_CASE = /\p{Ll}.*\p{Lu}|\p{Lu}.*\p{Ll}/u;
const CAPITALISED = /^(?:\p{Lu}{1,2}|\p{Ll}+)?(?:\p{Lu}[\p{Ll}\p{M}]+){0,3}\p{Lu}{0,2}$/u;
const CAPITALISED_AND_NUMBERED = /^\p{L}?(?:\p{Lu}[\p{Ll}\p{M}]+){1,2}\d+$/u;
const USUAL_PASSWORD = /^(?=.{8})\p{Lu}\p{Ll}+[._+&*-]?\d+$|^\p{Ll}{2}.*\p{Lu}\p{Ll}+\d/u;
const NAME_PARTICLE = /^(?:v[ao]n|d[aeiou]s?|del|della|de[nr]|te[nr]|l[ae]|al|el|bin|y|of|and)$/;
const NAME_WORD = /^\(?(?:(?:\p{Ll}{1,2}['’-])?[\p{Lu}\p{Lo}][\p{L}\p{M}.'’-]*|\d{1,4})\)?$/u;
const PHONE_NUMBER = /^\+\d[\d ()-]{5,20}$/;
const MAILBOX = /^(?:[\p{L}\p{N}_*][\p{L}\p{N}\p{M}_.+*'’&-]*(?:#EXT#)?|"[\p{L}\p{M} .]+")$/iu;
const NETWORK_HOST = /^(?:(?:[\p{L}\p{N}-]+\.)+\p{L}+|\d{1,3}(?:\.\d{1,3}){3})$/u;
const REALM = /^(?:\p{Lu}{2,}|\p{Ll}{2,})$/u;
const WINDOWS_DOMAIN = /^(?:[\p{Lu}\p{N}_.-]+|NT [A-Z]+)$/u;
const EVIDENT_DOMAIN = /^(?:\p{Lu}[\p{Lu}\p{N}_-]+|(?:[\w-]+\.)+(?:com|net|org|local|example))$/u;

export function isName(text: string): boolean {
  if (text.length > LONGEST_NAME) return false;
  const { domain, rest } = splitDomain(text);
  const [user = '', realm, more] = rest.split('@');
  if (more !== undefined) return false;
  if (realm === undefined) return isPlainName(user) || (/^\P{Ll}+\\$/u.test(domain) && isWord(user));
  if (user === '') return isPlainName(realm);
  return NETWORK_HOST.test(realm)
    ? isMailbox(user)
    : user.length > 1 && isPlainName(user) && REALM.test(realm);
}

export function isMailbox(text: string): boolean {
  return MAILBOX.test(text);
}

export function splitDomain(text: string): { domain: string; rest: string } {
  const [domain = '', name = '', slash] = /^([^\\/]+)([\\/])/.exec(text) ?? [];
  const isDomain = slash === '/' ? EVIDENT_DOMAIN.test(name) : WINDOWS_DOMAIN.test(name) || isPlainName(name);
  return isDomain ? { domain, rest: text.slice(domain.length) } : { domain: '', rest: text };
}

function isPlainName(text: string): boolean {
  return (isWord(text) && !USUAL_PASSWORD.test(text)) || isFullName(text) || PHONE_NUMBER.test(text);
}

function isWord(text: string): boolean {
  const parts = text.replace(/^([A-Z\d-]+)\$$/, '$1').split(JOINER);
  return (
    /^[\p{L}\p{N}_].*[\p{L}\p{N}\p{M}_$]$|^[\p{L}\p{N}]\**$/u.test(text) &&
    parts.every((part) =>
      MIXED_CASE.test(part)
        ? CAPITALISED.test(part) || CAPITALISED_AND_NUMBERED.test(part)
        : ONE_CASE.test(part),
    )
  );
}

function isFullName(text: string): boolean {
  const words = text.split(/, ?| /);
  return (
    words.length > 1 &&
    /^[\p{Lu}\p{Lo}]/u.test(text) &&
    words.every((word) => NAME_WORD.test(word) || NAME_PARTICLE.test(word))
  );
}
