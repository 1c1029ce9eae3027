import { z } from 'zod';
import { urlSecrets } from '../../base/text/redact.ts';
import { SECOND } from '../../base/time.ts';
import { defineChannel, notTaken } from './channel-type.ts';
import { channelUrl, postJson } from './post.ts';
import { WEBHOOK_FORMATS } from './webhook-formats.ts';

const SECRET_PREFIX = 'whsec_';
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const OWN_HEADERS =
  /^(webhook-(id|timestamp|signature)|content-(type|length)|host|connection|keep-alive|transfer-encoding|upgrade|expect)$/i;

const secret = z
  .string()
  .trim()
  .min(1, 'must not be empty: leave it out to send unsigned requests')
  .refine(
    (text) => !text.startsWith(SECRET_PREFIX) || /^whsec_[A-Za-z0-9+/]{2,}={0,2}$/.test(text),
    `must be base64 after ${SECRET_PREFIX}`,
  );

const headers = z
  .record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String))
  .superRefine((all, context) => {
    for (const [name, value] of Object.entries(all)) {
      // A whole header line typed as a name holds a secret, so that mistake gets no path.
      if (!HEADER_NAME.test(name)) context.addIssue('has a name that is not a valid header name');
      else if (OWN_HEADERS.test(name))
        context.addIssue({ code: 'custom', path: [name], message: 'is set by leakbell' });
      else if (!/^[ -~]*$/.test(value)) {
        context.addIssue({ code: 'custom', path: [name], message: 'must be one line of ASCII text' });
      }
    }
  });

export const webhook = defineChannel({
  type: 'webhook',
  schema: z.strictObject({
    type: z.literal('webhook').describe('Posts every finding as JSON.'),
    url: channelUrl('anywhere').describe('Where to post. Plain http is allowed, for a private network.'),
    format: z
      .string()
      .toLowerCase()
      .pipe(z.enum(['json', 'ocsf', 'splunk']))
      .optional()
      .describe(
        "The body: leakbell's own json by default, OCSF events, or events for Splunk's HTTP Event Collector.",
      ),
    secret: secret
      .optional()
      .describe(
        'Signs requests as Standard Webhooks: whsec_ and a base64 key, or any other text as the key itself.',
      ),
    headers: headers.optional().describe('Extra request headers. Their values are treated as secrets.'),
  }),
  audience: 'machines',
  minGapMs: 0,
  digestByDefault: false,
  secrets: ({ url, secret = '', headers = {} }) => [
    ...urlSecrets(url),
    secret,
    secret.replace(SECRET_PREFIX, ''),
    // `Bearer TOKEN`, and the token alone.
    ...Object.values(headers).flatMap((value) => [value, value.replace(/^\S+ +/, '')]),
  ],
  async createSender({ url, format: name = 'json', secret, headers }, io) {
    const format = WEBHOOK_FORMATS[name];
    const signer = secret === undefined ? null : await createSigner(secret);
    return {
      async send(message, type) {
        const { notice, createdAt } = message;
        if (!type.json) return notTaken(notice);
        const body = format.body(message, type.json(notice, createdAt));
        // The time of this attempt, not of the message: receivers refuse an old one as a replay.
        const now = io.clock.now();
        const standard = {
          'webhook-id': message.id,
          'webhook-timestamp': String(Math.floor(now / SECOND)),
          ...(signer && { 'webhook-signature': signer.sign(message.id, new Date(now), body) }),
        };
        return postJson(io, url, body, format, { ...headers, ...standard });
      },
    };
  },
});

async function createSigner(secret: string) {
  const { Webhook } = await import('standardwebhooks');
  const key = secret.startsWith(SECRET_PREFIX)
    ? Buffer.from(secret.slice(SECRET_PREFIX.length), 'base64')
    : Buffer.from(secret);
  return new Webhook(key, { format: 'raw' });
}
