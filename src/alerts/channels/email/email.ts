import { z } from 'zod';
import { defineChannel } from '../channel-type.ts';
import { recipients, sender } from './addresses.ts';
import { oauthSettings } from './oauth-settings.ts';
import { loginMistake, smtpSecrets, smtpUrl } from './smtp-url.ts';

export const email = defineChannel({
  type: 'email',
  schema: z
    .strictObject({
      type: z.literal('email').describe('Sends mail through an SMTP server.'),
      smtp: smtpUrl.describe(
        'smtp://user:password@host:587 for STARTTLS, or smtps://user:password@host:465 for TLS.',
      ),
      from: sender.describe('The sender: an address, or Name <address>.'),
      to: recipients.describe('One address, several with commas between them, or a list.'),
      oauth: oauthSettings
        .optional()
        .describe('Signs in to Microsoft 365 with tokens, in place of a password.'),
    })
    .superRefine(
      ({ smtp, oauth }, context) => {
        const message = loginMistake(smtp, oauth ? 'oauth' : 'password');
        if (message) context.addIssue({ code: 'custom', path: ['smtp'], message });
      },
      // Also beside other mistakes, so that all are listed at once.
      { when: ({ value }) => z.object({ smtp: smtpUrl }).safeParse(value).success },
    ),
  audience: 'people',
  minGapMs: 0,
  digestByDefault: true,
  secrets: ({ smtp, oauth }) => [...smtpSecrets(smtp), oauth?.clientSecret ?? ''],
  createSender: async (settings, io) => (await import('./mailer.ts')).createMailer(settings, io),
});
