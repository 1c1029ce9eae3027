import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { inertJson } from '../../base/text/inert-text.ts';
import { Refused } from '../../cases/refusal.ts';
import { FilterRefused, UnknownName } from '../../findings/filter-words.ts';
import type { Actor } from '../../targets/actor.ts';
import { createTokenCheck } from '../auth/tokens.ts';
import { bodyOf } from '../body.ts';
import { reportFailure, STATUS_OF_REFUSAL } from '../failures.ts';
import type { Memory } from '../memory.ts';
import { baseOf, type Site } from '../site.ts';
import { describeApi } from './openapi.ts';
import { OPERATIONS } from './operations.ts';
import { ApiRefusal, problem } from './problem.ts';

export const API_ROOT = '/api/v1';

/** It takes no cookie, so no other site can send a request in a user's name. */
export function apiRoutes(site: Site, memory: Memory) {
  const { turns } = memory;
  const checkToken = createTokenCheck(site, memory.attempts);
  const context = {
    ...site.context,
    pause: () => turns.take().then(() => site.context.signal.throwIfAborted()),
  };
  const api = new Hono<{ Variables: { actor: Actor } }>();
  let description: ReturnType<typeof describeApi> | undefined;

  api.get('/openapi.json', (c) => {
    description ??= describeApi(OPERATIONS, (site.publicUrl ?? baseOf(site)) + API_ROOT);
    return c.json(description);
  });

  api.use((c, next) => {
    const takesBasic = OPERATIONS.some((one) => one.takesBasic && c.req.path.endsWith(API_ROOT + one.path));
    const challenge = { 'WWW-Authenticate': `${takesBasic ? 'Basic' : 'Bearer'} realm="leakbell"` };
    const token = tokenIn(c.req.header('Authorization') ?? '', takesBasic);
    if (!token) throw new ApiRefusal(401, 'Send a token, as "Authorization: Bearer TOKEN".', challenge);
    const checked = checkToken(c, token, 'api');
    if (!('role' in checked))
      throw new ApiRefusal(checked.status, checked.reason, { ...challenge, ...checked.headers });
    c.set('actor', checked);
    return next();
  });

  const routeOf = (path: string) => path.replace('{id}', ':id');
  for (const { method, path, run } of OPERATIONS) {
    api[method](routeOf(path), async (c) => {
      const bytes = await bodyOf(c.req);
      if (turns.isFull()) throw new ApiRefusal(429, 'Too many requests are waiting.', { 'Retry-After': '1' });
      await context.pause();
      const reply = await run({ c, context, monitor: site.monitor, actor: c.var.actor }, bytes);
      if (typeof reply === 'string') return c.text(reply);
      return c.body(inertJson(reply), 200, { 'Content-Type': 'application/json' });
    });
  }
  for (const path of new Set(OPERATIONS.map((one) => one.path))) {
    const Allow = OPERATIONS.flatMap((one) => (one.path === path ? one.method.toUpperCase() : [])).join(', ');
    api.all(routeOf(path), (c) => problem(c, new ApiRefusal(405, `This route takes ${Allow}.`, { Allow })));
  }
  api.all('*', (c) =>
    problem(c, new ApiRefusal(404, `There is no such route. ${API_ROOT}/openapi.json lists them.`)),
  );

  return api.onError((error, c) => problem(c, asRefusal(site, error)));
}

/** In Basic sign-in the token is the password, under any name. */
function tokenIn(authorization: string, takesBasic: boolean): string | undefined {
  const [, scheme = '', value = ''] = /^(Bearer|Basic) +(.+)$/i.exec(authorization) ?? [];
  if (scheme.toLowerCase() !== 'basic') return value;
  return takesBasic ? /:(.*)/s.exec(Buffer.from(value, 'base64').toString())?.[1] : undefined;
}

function asRefusal({ context }: Site, error: Error): ApiRefusal {
  if (error instanceof ApiRefusal) return error;
  if (error instanceof HTTPException) return new ApiRefusal(error.status, error.message.trim());
  if (error instanceof Refused)
    return new ApiRefusal(error.reason === 'stale' ? 412 : STATUS_OF_REFUSAL[error.reason], error.message);
  if (error instanceof FilterRefused)
    return new ApiRefusal(error instanceof UnknownName ? 404 : 400, error.message);
  const { status, reason } = reportFailure(context, error);
  return new ApiRefusal(status, reason);
}
