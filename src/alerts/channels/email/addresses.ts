import { z } from 'zod';
import { asciiHost } from '../../../base/text/hosts.ts';

// Looser than zod's rule, since `root@localhost` is a real address on a local mail server.
const ADDRESS = /^([\w.!#$%&'*+/=?^`{|}~-]+)@([\p{L}\p{N}-]+(?:\.[\p{L}\p{N}-]+)*)$/u;
const NAMED = /^"?([^<>"\p{Cc}]*?)"?\s*<([^<>]+)>$/u;
// A comma or semicolon outside quotes.
const SEPARATOR = /[,;](?=(?:[^"]*"[^"]*")*[^"]*$)/;

/** Reads `address` or `Name <address>`, and spells the host as a mail server will be told it. */
function parseMailbox(text: string): { name: string; address: string } | null {
  const [, name = '', address = text] = NAMED.exec(text) ?? [];
  const [, user, host] = ADDRESS.exec(address.trim()) ?? [];
  return user && host ? { name, address: `${user}@${asciiHost(host)}` } : null;
}

/** Null unless the text is one address and nothing else. */
export function plainAddress(text: string): string | null {
  return ADDRESS.test(text) ? (parseMailbox(text)?.address ?? null) : null;
}

export const sender = z.string().transform((text, context) => {
  const mailbox = parseMailbox(text.trim());
  if (mailbox) return { name: mailbox.name || 'leakbell', address: mailbox.address };
  context.addIssue('must be one address, such as leakbell@example.com or Name <leakbell@example.com>');
  return z.NEVER;
});

export const recipients = z
  .union([z.string(), z.array(z.string())], 'must be an address, several with commas between them, or a list')
  .transform((typed, context) => {
    const entries = [typed]
      .flat()
      .flatMap((text) => text.split(SEPARATOR))
      .map((entry) => entry.trim())
      .filter(Boolean);
    if (entries.length === 0) context.addIssue('must hold at least one address');
    const addresses = entries.flatMap((entry, index) => {
      const mailbox = parseMailbox(entry);
      if (!mailbox) context.addIssue(`entry ${index + 1} is not an address such as security@example.com`);
      return mailbox ? [mailbox.address] : [];
    });
    return [...new Set(addresses)];
  });
