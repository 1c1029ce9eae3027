import { z } from 'zod';
import { connectionUrlMistake, isLoopback } from '../../core/connection-url.ts';

export const smtpUrl = z
  .string()
  .trim()
  .superRefine((text, context) => {
    const mistake = connectionUrlMistake(text, ['smtp:', 'smtps:']) ?? smtpMistake(new URL(text));
    if (mistake) context.addIssue(mistake);
  });

function smtpMistake({ username, password, pathname, search, hash }: URL): string | null {
  if (search || hash || pathname.length > 1) {
    return 'takes nothing after the port: use smtps:// for TLS from the start, or smtp:// for STARTTLS';
  }
  return Boolean(username) === Boolean(password) ? null : 'needs both a user name and a password, or neither';
}

/** nodemailer is never given the URL itself, because it would take any option from the query. */
export function smtpOptions(text: string) {
  const { protocol, hostname, port, username, password } = new URL(text);
  const secure = protocol === 'smtps:' || port === '465';
  const auth = username
    ? { user: decodeURIComponent(username), pass: decodeURIComponent(password) }
    : undefined;
  const isLocal = isLoopback(hostname);
  return {
    host: hostname.replace(/^\[|\]$/g, ''),
    port: Number(port) || (secure ? 465 : auth ? 587 : 25),
    secure,
    auth,
    requireTLS: auth !== undefined && !isLocal,
    // A local relay tends to offer STARTTLS with a certificate that nothing can verify.
    ignoreTLS: auth === undefined && isLocal,
  };
}

/** The password as typed, as meant, and as AUTH LOGIN and AUTH PLAIN send it. */
export function smtpSecrets(text: string): string[] {
  const { auth } = smtpOptions(text);
  if (!auth) return [text];
  const onTheWire = [auth.pass, `\0${auth.user}\0${auth.pass}`].map((sent) =>
    Buffer.from(sent).toString('base64'),
  );
  return [text, new URL(text).password, auth.pass, ...onTheWire];
}
