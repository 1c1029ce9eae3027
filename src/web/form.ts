import type { HonoRequest } from 'hono';
import { HTTPException } from 'hono/http-exception';

const FORM_TYPE = 'application/x-www-form-urlencoded';

/** Other types of body are refused, since the CSRF check looks only at what a form can send. */
export async function formOf(request: HonoRequest): Promise<Record<string, string>> {
  if (!request.header('Content-Type')?.startsWith(FORM_TYPE))
    throw new HTTPException(415, { message: `The body must be ${FORM_TYPE}.\n` });
  return Object.fromEntries(new URLSearchParams(await request.text()));
}
