import { z } from 'zod';
import { inertJson } from '../../base/text/inert-text.ts';
import { urlSecrets } from '../../base/text/redact.ts';
import { isoSeconds, SECOND } from '../../base/time.ts';
import { defineChannel, notTaken } from './channel-type.ts';
import { type Advice, channelUrl, postJson } from './post.ts';

const LONGEST_VALUE = 2048;
const SECRET_PREFIX = 'whsec_';
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const OWN_HEADERS =
  /^(webhook-(id|timestamp|signature)|content-(type|length)|host|connection|keep-alive|transfer-encoding|upgrade|expect)$/i;

const ADVICE: Advice = {
  401: 'check secret and headers',
  403: 'check secret and headers',
  410: 'the receiver wants no more requests; remove the channel or change its url',
  413: 'let the receiver take larger bodies',
};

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
  async createSender({ url, secret, headers }, io) {
    const signer = secret === undefined ? null : await createSigner(secret);
    return {
      async send(message, type) {
        const { notice, createdAt } = message;
        if (!type.json) return notTaken(notice);
        const data = type.json(notice, createdAt);
        const body = inertJson(clipped({ type: notice.type, timestamp: isoSeconds(createdAt), data }));
        // The time of this attempt, not of the message: receivers refuse an old one as a replay.
        const now = io.clock.now();
        const standard = {
          'webhook-id': message.id,
          'webhook-timestamp': String(Math.floor(now / SECOND)),
          ...(signer && { 'webhook-signature': signer.sign(message.id, new Date(now), body) }),
        };
        return postJson(io, url, body, { dropsRepeats: true, advice: ADVICE }, { ...headers, ...standard });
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

/** One outsized value must not get a hundred findings refused by the receiver's limit on size. */
function clipped(value: unknown): unknown {
  if (typeof value === 'string' && value.length > LONGEST_VALUE) {
    return `${value.slice(0, LONGEST_VALUE - 1).replace(/\p{Cs}$/u, '')}…`;
  }
  if (Array.isArray(value)) return value.map(clipped);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, clipped(inner)]));
}
