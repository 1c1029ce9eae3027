import { z } from 'zod';
import { defineChannel } from '../channel-type.ts';
import { recipients, sender } from './addresses.ts';
import { smtpSecrets, smtpUrl } from './smtp-url.ts';

export const email = defineChannel({
  type: 'email',
  schema: z.strictObject({
    type: z.literal('email').describe('Sends mail through an SMTP server.'),
    smtp: smtpUrl.describe(
      'smtp://user:password@host:587 for STARTTLS, or smtps://user:password@host:465 for TLS.',
    ),
    from: sender.describe('The sender: an address, or Name <address>.'),
    to: recipients.describe('One address, several with commas between them, or a list.'),
  }),
  audience: 'people',
  minGapMs: 0,
  digestByDefault: true,
  secrets: ({ smtp }) => smtpSecrets(smtp),
  createSender: async (settings) => (await import('./mailer.ts')).createMailer(settings),
});
