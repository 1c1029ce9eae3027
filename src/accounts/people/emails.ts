import { asciiHost } from '../../base/text/hosts.ts';
import { normalise } from '../../base/text/match.ts';
import { UnclearValue } from './mistake.ts';

const ADDRESS = /^[^\s\p{Cc}@,;<>"]+@[^\s\p{Cc}@,;<>"]+$/u;

// Microsoft 365 joins a list with +, which may also stand within the name before an @.
const SEPARATOR = /[\s,;|"[\]{}]+|\+(?=[a-z\d]+:)|\+(?<=@[^@+]{1,255}\+)/i;
/** A `SIP:`, `SPO:` or `X500:` entry, or a piece of one. */
const NOT_MAIL = /^(?!smtp:|mailto:)[a-z\d]+:|\/[a-z]+=/i;
/** What PowerShell writes in place of a list. */
const TYPE_NAME = /^(System|Microsoft)\.[^@]*$/;

/** As written, and with the domain in punycode where that differs. */
export function spellingsOf(text: string): string[] | UnclearValue {
  const address = normalise(text.replace(/\p{Cf}/gu, '')).replace(/^mailto:|^smtp:|^[^<@]*<|>$/g, '');
  // A NUL is half of a UTF-16 character, and X'…' is how csvde writes what is not ASCII.
  if (/[\0\uFFFD]|^x'[\da-f]+'$/.test(address)) {
    return new UnclearValue('the address is not UTF-8: save the file as CSV UTF-8');
  }
  // Never quoted: in a shifted row, this may be the password from the next column.
  if (!ADDRESS.test(address)) return new UnclearValue('the value is not one email address');
  const ascii = address.replace(/(?<=@).*/, asciiHost);
  return ascii === address ? [address] : [address, ascii];
}

/** The spellings of each mail address in a list, such as `SMTP:a@example.com;smtp:b@example.com`. */
export function spellingsOfEach(list: string): (string[] | UnclearValue)[] {
  if (TYPE_NAME.test(list)) {
    return [
      new UnclearValue("PowerShell wrote the list's type and not its addresses: export it with -join ';'"),
    ];
  }
  return list
    .split(SEPARATOR)
    .filter((entry) => /@|^smtp:.|^X'/i.test(entry) && !NOT_MAIL.test(entry))
    .map(spellingsOf);
}
