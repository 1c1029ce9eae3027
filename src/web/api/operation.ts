import type { Context as Request } from 'hono';
import type { z } from 'zod';
import type { Context } from '../../app/context.ts';
import type { Monitor } from '../../app/monitor.ts';
import { parseJson } from '../../base/http/json.ts';
import { inert } from '../../base/text/inert-text.ts';
import type { Reading } from '../../db/slices.ts';
import type { Actor } from '../../targets/actor.ts';
import { ApiRefusal } from './problem.ts';

const MOST_MISTAKES = 5;

export interface Call {
  c: Request;
  context: Context & Reading;
  monitor: Monitor;
  actor: Actor;
}

/** One route. It is both served and described from this. */
export interface Operation {
  id: string;
  method: 'get' | 'patch' | 'post';
  /** As OpenAPI writes it, with `{id}`. */
  path: string;
  summary: string;
  query: z.ZodObject;
  body?: z.ZodType;
  /** JSON, unless this is a string. */
  reply: z.ZodType;
  /** For clients that can send only Basic sign-in. A browser repeats that for any site, so the route must only read. */
  takesBasic?: boolean;
  run(call: Call, body: Uint8Array): unknown;
}

export function operation<
  Query extends z.ZodObject,
  Reply extends z.ZodType,
  Body extends z.ZodType = z.ZodNever,
>({
  answer,
  ...described
}: Omit<Operation, 'run'> & {
  query: Query;
  body?: Body;
  reply: Reply;
  answer(call: Call, query: z.output<Query>, body: z.output<Body>): z.input<Reply> | Promise<z.input<Reply>>;
}): Operation {
  return {
    ...described,
    run(call, bytes) {
      const given = Object.entries(call.c.req.queries()).map(([name, values]) => [
        name,
        values[1] === undefined ? values[0] : values,
      ]);
      const query = checked(described.query, Object.fromEntries(given), 'The query');
      const body = described.body && checked(described.body, jsonOf(call.c, bytes), 'The body');
      return answer(call, query, body as z.output<Body>);
    },
  };
}

function jsonOf(c: Request, body: Uint8Array): unknown {
  if (!/^application\/(merge-patch\+)?json\s*(;|$)/i.test(c.req.header('Content-Type') ?? ''))
    throw new ApiRefusal(415, 'The body must be application/json.');
  const json = parseJson(body);
  if (json === undefined) throw new ApiRefusal(400, 'The body is not valid JSON.');
  return json;
}

function checked<Schema extends z.ZodType>(schema: Schema, given: unknown, whole: string): z.output<Schema> {
  const result = schema.safeParse(given);
  if (result.success) return result.data;
  const mistakes = result.error.issues
    .slice(0, MOST_MISTAKES)
    .map(({ path: [name = whole], message }) => inert(`${String(name)}: ${message}`, 200));
  throw new ApiRefusal(400, `${mistakes.join('. ')}.`);
}
