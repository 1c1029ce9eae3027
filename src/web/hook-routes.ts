import { Hono } from 'hono';
import { takeCue } from '../polling/cues.ts';
import { matchIn, signedTime } from '../vendor/webhook.ts';
import { bodyOf } from './body.ts';
import type { Site } from './site.ts';

/** A call about a dump lists every username in it, and this holds some 300,000. Only a signed call is read. */
const MOST_KIB = 16 * 1024;

/** The answer to a signed call is the same whatever it names, so it tells nobody what is watched. */
export function hookRoutes({ hooks }: Site): Hono {
  return new Hono().post('/hooks/whiteintel', async (c) => {
    const signers = hooks.flatMap(({ secret, context }) => {
      const signedAt = signedTime(secret, c.req.raw.headers, context.clock.now());
      return signedAt === null ? [] : { context, signedAt };
    });
    if (signers.length === 0) return c.text('The signature is wrong or too old.\n', 401);
    const match = matchIn(await bodyOf(c.req, MOST_KIB));
    for (const { context, signedAt } of signers) takeCue(context, signedAt, match);
    return c.body(null, 204);
  });
}
