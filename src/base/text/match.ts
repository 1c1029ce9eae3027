/** The spelling by which names and accounts are compared. Finding ids rest on it, so it never changes. */
export function normalise(text: string): string {
  return text.trim().normalize('NFC').toLowerCase();
}

/** Upper case, since lower-casing a Greek sigma depends on where the text ends. */
export function caseless(text: string): string {
  return text.normalize('NFC').toLowerCase().toUpperCase();
}

/** The strings and numbers in a JSON value, without its keys. */
export function textsIn(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

const DECORATED_ADDRESS = /^(?:[^\s\\@]+\\)?([^\s\\@+]+)(?:\+[^\s@]*)?(@[^\s@]+)$/;

/** `CORP\boss@example.com` and `boss+shop@example.com` are `boss@example.com`. `CORP\boss` stays as it is. */
export function plainAccount(subject: string): string {
  return /[\\+]/.test(subject) ? subject.trim().replace(DECORATED_ADDRESS, '$1$2') : subject;
}

/** Equal for all the ways in which one person's account is written. It is stored, but is part of no id. */
export function personOf(subject: string): string {
  return normalise(plainAccount(subject));
}

/** `*` stands for any run of characters. It is no regular expression, which hostile text could make backtrack. */
export function matchesPattern(pattern: string, text: string): boolean {
  const [head = '', ...middle] = pattern.split('*');
  const tail = middle.pop();
  if (tail === undefined) return text === head;
  if (!text.startsWith(head)) return false;
  let position = head.length;
  for (const piece of middle) {
    const found = text.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return text.slice(position).endsWith(tail);
}
