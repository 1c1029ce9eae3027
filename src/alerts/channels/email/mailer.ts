import { hostname } from 'node:os';
import { createTransport, type NodemailerError } from 'nodemailer';
import type { EntraApp } from '../../../base/http/entra-tokens.ts';
import { SECOND } from '../../../base/time.ts';
import type { ChannelIo, Outcome } from '../channel.ts';
import { forPeople, type Sender } from '../channel-type.ts';
import { renderEmail } from './render.ts';
import { type Login, withOAuth, withPassword } from './sign-in.ts';
import { outcomeOfLetter, outcomeOfRecipients } from './smtp-outcome.ts';
import { smtpOptions } from './smtp-url.ts';

const STEP_TIMEOUT = 15 * SECOND;
// Servers scan a mail before they accept it, and giving up on one that then does repeats the mail.
const SEND_TIMEOUT = 30 * SECOND;

interface MailSettings {
  smtp: string;
  from: { name: string; address: string };
  to: string[];
  oauth?: EntraApp;
}

export function createMailer({ smtp, from, to, oauth }: MailSettings, io: ChannelIo): Sender {
  const { auth, ...server } = smtpOptions(smtp);
  const [, domain = ''] = from.address.split('@');
  const signIn = oauth && auth ? withOAuth(auth.user, oauth, io) : withPassword(auth);
  const transportFor = (login: Login | undefined) =>
    createTransport({
      ...server,
      auth: login,
      // On a host with no dot in its name, as in a container, nodemailer greets with [127.0.0.1], which relays refuse.
      name: hostname().includes('.') ? undefined : domain,
      connectionTimeout: STEP_TIMEOUT,
      greetingTimeout: STEP_TIMEOUT,
      socketTimeout: SEND_TIMEOUT,
      disableFileAccess: true,
      disableUrlAccess: true,
    });

  const common = (id: string, createdAt: number) => ({
    from,
    messageId: `<${id}@${domain}>`,
    date: new Date(createdAt),
    headers: { 'Auto-Submitted': 'auto-generated', 'X-Auto-Response-Suppress': 'All' },
  });

  const sendToTeam = forPeople(async (content, { id, createdAt, notice, settledRecipients, attachment }) => {
    const open = to.filter((address) => !settledRecipients.includes(address));
    if (open.length === 0) return { result: 'delivered' };
    const follows = 'ticket' in notice && notice.ticket?.follows;
    const mail = {
      ...renderEmail(content),
      attachments: [(await attachment?.()) ?? []].flat(),
      ...common(id, createdAt),
      // The header names everybody, so that each of them gets the same mail on whichever attempt.
      to,
      envelope: { from: from.address, to: open },
      ...(follows && { inReplyTo: `<${follows}@${domain}>`, references: `<${follows}@${domain}>` }),
      baseBoundary: id,
    };
    return signIn((login) =>
      transportFor(login)
        .sendMail({ ...mail, signal: AbortSignal.timeout(SEND_TIMEOUT) })
        .then(
          ({ rejectedErrors = [] }) => outcomeOfRecipients(open, rejectedErrors),
          (error: NodemailerError) =>
            error.command === 'RCPT TO' && error.rejectedErrors
              ? outcomeOfRecipients(open, error.rejectedErrors)
              : Promise.reject(error),
        ),
    );
  });

  return {
    async send(message, type) {
      const letter = type.letter?.(message.notice);
      if (!letter) return sendToTeam(message, type);
      // A later bounce goes to the sender's mailbox, which the team may read, so it is asked to leave the text out.
      const mail = { ...letter, ...common(message.id, message.createdAt), dsn: { ret: 'HDRS' as const } };
      return signIn((login) =>
        transportFor(login)
          .sendMail({ ...mail, signal: AbortSignal.timeout(SEND_TIMEOUT) })
          .then(
            (): Outcome => ({ result: 'delivered' }),
            (error: NodemailerError) => outcomeOfLetter(error) ?? Promise.reject(error),
          ),
      );
    },
    verify: () =>
      signIn(async (login) => {
        await transportFor(login).verify();
        return { result: 'delivered' };
      }),
  };
}
