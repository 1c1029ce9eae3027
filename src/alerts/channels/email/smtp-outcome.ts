import type { NodemailerError } from 'nodemailer';
import { describeCertificateFailure, isFailureToConnect } from '../../../base/http/network-failure.ts';
import { count } from '../../../base/text/wording.ts';
import type { Outcome } from '../channel.ts';

const WRONG_PASSWORD = 'the mail server did not accept the login; check the user name and password';
const WRONG_METHOD =
  'the mail server does not take this login method; allow AUTH PLAIN or LOGIN there (XOAUTH2 for oauth), or take the login out of smtp if it needs none';

/** Replies that no other password or token would change. */
const POLICIES: [RegExp, string][] = [
  [
    /^5.*SmtpClientAuthentication is disabled/is,
    'SMTP sign-in is turned off for this mailbox or tenant; turn on Authenticated SMTP for the mailbox',
  ],
  [
    /^5\d\d[ -]5\.7\.30\b|^5.*basic authentication is disabled/is,
    'the mail server takes no passwords; give this channel oauth, and take the password out of smtp',
  ],
  [
    /^534/,
    "the mail server does not take the account's own password; for Gmail, create an app password and put that in smtp",
  ],
];

/** The server answered for each of `tried`, and took the mail for those it did not reject. */
export function outcomeOfRecipients(tried: string[], rejections: NodemailerError[]): Outcome {
  const deferral = rejections.find((rejection) => !isPermanent(rejection));
  const example = deferral ?? rejections[0];
  if (!example) return { result: 'delivered', recipients: { accepted: tried, refused: [] } };

  const rejectionOf = (address: string) => rejections.find(({ recipient }) => recipient === address);
  const recipients = {
    accepted: tried.filter((address) => !rejectionOf(address)),
    refused: tried.filter((address) => isPermanent(rejectionOf(address))),
  };
  const deferred = rejections.length - recipients.refused.length;
  const verdicts = [
    deferred > 0 && `put off ${count(deferred, 'recipient')}`,
    recipients.refused.length > 0 && `refused ${count(recipients.refused.length, 'recipient')}`,
  ].filter(Boolean);
  const fix =
    recipients.refused.length > 0 ? '; check the addresses, and that the server relays for this sender' : '';
  const reason = `the mail server ${verdicts.join(' and ')}${fix} (${example.recipient}: ${example.response})`;
  return {
    result: deferral ? 'retry' : 'refused',
    reason,
    recipients,
    isUnsent: recipients.accepted.length === 0,
  };
}

export function outcomeOfFailure(error: NodemailerError, refusedLogin = WRONG_PASSWORD): Outcome {
  // A 5xx to the greeting or to STARTTLS is about the server's state, and says nothing of this mail.
  const isFinal = ['EAUTH', 'EENVELOPE', 'EMESSAGE'].includes(error.code ?? '') && isPermanent(error);
  return {
    result: isFinal ? 'refused' : 'retry',
    reason: `${explain(error, refusedLogin)} (${error.response ?? error.message})`,
    isUnsent:
      error.responseCode !== undefined ||
      isFailureToConnect(error) ||
      describeCertificateFailure(error, error.originalCode) !== undefined,
  };
}

/** A server that has read a letter may quote it, so only the codes of its answer are kept. */
export function outcomeOfLetter(error: NodemailerError): Outcome | null {
  const { command, response = '', responseCode } = error;
  if (responseCode === undefined || (command !== 'RCPT TO' && command !== 'DATA')) return null;
  const [codes = responseCode] = /^\d{3}(?: \d\.\d{1,3}\.\d{1,3}\b)?/.exec(response) ?? [];
  const isFinal = isPermanent(error);
  const reason = `the mail server ${isFinal ? 'refused' : 'put off'} the ${command === 'DATA' ? 'mail' : 'address'} (${codes})`;
  return { result: 'bounced', reason, isFinal };
}

function isPermanent(error: NodemailerError | undefined): boolean {
  return (error?.responseCode ?? 0) >= 500;
}

function explain(error: NodemailerError, refusedLogin: string): string {
  const { code, originalCode = '', command, response, responseCode, message } = error;
  const policy = POLICIES.find(([pattern]) => pattern.test(response ?? ''));
  if (policy) return policy[1];
  if (code === 'EAUTH' && responseCode === 504) return WRONG_METHOD;
  if (code === 'EAUTH')
    return isPermanent(error) ? refusedLogin : 'the mail server cannot check the login for now';
  if (responseCode === 530) return 'the mail server wants a login or TLS; check the smtp URL';
  if (command === 'MAIL FROM' && response) return 'the mail server did not accept the sender; check from';
  if (command === 'STARTTLS' && response) {
    return 'the mail server did not start TLS, and a password or token is never sent without it; try smtps:// on port 465';
  }
  if (response) return 'the mail server did not take the mail';
  const certificate = describeCertificateFailure(error, originalCode);
  if (certificate) return certificate;
  if (code === 'ETLS' || /SSL routines/.test(message)) {
    return 'the TLS handshake failed; smtps:// is for port 465, and smtp:// for 587 and 25';
  }
  if (code === 'ETIMEDOUT' || code === 'EABORT') {
    return 'the mail server did not answer in time; check the host, the port and the firewall';
  }
  return 'the connection to the mail server failed; check the host and the port';
}
