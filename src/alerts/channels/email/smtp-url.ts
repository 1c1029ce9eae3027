import { z } from 'zod';
import { connectionUrlMistake, isLoopback } from '../../../base/http/connection-url.ts';

export const smtpUrl = z
  .string()
  .trim()
  .superRefine((text, context) => {
    const mistake = connectionUrlMistake(text, ['smtp:', 'smtps:']) ?? smtpMistake(new URL(text));
    if (mistake) context.addIssue(mistake);
  });

/** For a channel that is known to have no `oauth`. */
export const smtpUrlWithoutOAuth = smtpUrl.pipe(
  z.string().superRefine((text, context) => {
    const mistake = loginMistake(text, 'password');
    if (mistake) context.addIssue(mistake);
  }),
);

function smtpMistake({ pathname, search, hash }: URL): string | null {
  return search || hash || pathname.length > 1
    ? 'takes nothing after the port: use smtps:// for TLS from the start, or smtp:// for STARTTLS'
    : null;
}

export function loginMistake(text: string, signIn: 'password' | 'oauth'): string | null {
  const { username, password } = new URL(text);
  if (signIn === 'oauth') {
    return username && !password
      ? null
      : 'must hold the mailbox and no password with oauth, as in smtp://leakbell%40example.com@smtp.office365.com:587';
  }
  return Boolean(username) === Boolean(password)
    ? null
    : 'needs both a user name and a password, or neither; a user name alone needs oauth, in a config file';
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
  if (!auth?.pass) return [text];
  const onTheWire = [auth.pass, `\0${auth.user}\0${auth.pass}`].map((sent) =>
    Buffer.from(sent).toString('base64'),
  );
  return [text, new URL(text).password, auth.pass, ...onTheWire];
}
