import { isWithin } from './hosts.ts';

// Controls (which start terminal escapes), invisible formatting such as right-to-left overrides,
// line and paragraph separators, and halves of surrogate pairs.
const UNSAFE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Cs}]/gu;

/** One line that cannot steer a terminal or reorder the text around it. */
export function inert(text: string, maxLength = Infinity): string {
  const line = text.replace(/\s+/g, ' ').replace(UNSAFE, '').trim();
  return line.length <= maxLength ? line : `${line.slice(0, maxLength - 1).replace(UNSAFE, '')}…`;
}

const DOTS = /[.。．｡]/g;
const DOTTED_NAME = /[\p{L}\p{N}\p{M}\p{So}_-]+(?:[.。．｡][\p{L}\p{N}\p{M}\p{So}_-]+)*/gu;
const MAIL_HOST = /^@[\p{L}\p{N}-]+(\.|\[\.\])[\p{L}\p{N}]/u;

/** Keeps clients from making a link of a URL, host or address. Defanging twice changes nothing more. */
export function defang(text: string): string {
  return text.replaceAll('://', '[:]//').replace(DOTTED_NAME, (name, start: number, whole: string) => {
    const end = start + name.length;
    // The part of an address before the @ stays as it is, so that it can be read and searched for.
    const isMailbox =
      MAIL_HOST.test(whole.slice(end, end + 80)) && whole[start - 1] !== '/' && !/^www\./i.test(name);
    return isMailbox ? name : name.replace(DOTS, '[.]');
  });
}

/** Undoes `defang`, for text that was copied from an alert. */
export function refang(text: string): string {
  return text.replaceAll('[.]', '.').replaceAll('[:]//', '://');
}

const DEFANGED_NAME = /(?:[\p{L}\p{N}\p{M}\p{So}_-]|\[\.\])+/gu;
/** Before a host that is not defanged. `defang` spares only what follows a `+` or an apostrophe. */
const OWN_MAILBOX = /(?<![^\s(])(?!www\[)(?:[\w+'-]|\[\.\])+(?=@[\w-]+\.\w)/gi;

/**
 * Writes our own hosts and addresses as they are, so that they can be pasted. One that was cut short, or that
 * goes on as a URL, stays defanged: it may lead elsewhere.
 * @param own domains and hosts in lower case. Each covers the hosts below it.
 */
export function refangOwn(text: string, own: readonly string[]): string {
  const withHosts = text.replace(DEFANGED_NAME, (name, start: number) => {
    const host = refang(name).toLowerCase().replace(/\.$/, '');
    const isWhole = /^(?:$|[\s,;)]|[.:](?:\s|$))/.test(
      text.slice(start + name.length, start + name.length + 2),
    );
    const isOwn = /^[a-z\d_.-]+$/.test(host) && own.some((ours) => isWithin(host, ours));
    return isWhole && isOwn ? refang(name) : name;
  });
  return withHosts.replace(OWN_MAILBOX, refang);
}

/** JSON with the same value as `JSON.stringify` gives, but safe to print on a terminal. */
export function inertJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(UNSAFE, (character) =>
    character === '\n' ? character : escapeUnits(character),
  );
}

function escapeUnits(character: string): string {
  return character
    .split('')
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .join('');
}

/**
 * Text for a CSV writer that escapes formulas. That sees only the first character, so spaces and controls go
 * first. In many locales a spreadsheet also starts a new cell at a semicolon.
 */
export function cell(text: string): string {
  return inert(text).replace(/;(?=[ "]*[=+\-@＝＋－＠])/g, ";'");
}
