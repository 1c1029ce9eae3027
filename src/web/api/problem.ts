import { STATUS_CODES } from 'node:http';
import type { Context as Request } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { inertJson } from '../../base/text/inert-text.ts';

export const PROBLEM_TYPE = 'application/problem+json';

/** A request that the API itself refuses. The message is for whoever sent it. */
export class ApiRefusal extends Error {
  readonly status: ContentfulStatusCode;
  readonly headers: Record<string, string>;

  constructor(status: ContentfulStatusCode, detail: string, headers: Record<string, string> = {}) {
    super(detail);
    this.status = status;
    this.headers = headers;
  }
}

/** RFC 9457. */
export function problem(c: Request, { status, message, headers }: ApiRefusal): Response {
  const body = { type: 'about:blank', title: STATUS_CODES[status], status, detail: message };
  return c.body(inertJson(body), status, { ...headers, 'Content-Type': PROBLEM_TYPE });
}
