import type { HonoRequest } from 'hono';
import { HTTPException } from 'hono/http-exception';

const MOST_KIB = 64;

/**
 * Hono's own limit fails on a chunked body, unless the server may replace the global `Request`.
 * @throws HTTPException past the limit, without reading on
 */
export async function bodyOf(request: HonoRequest, mostKib = MOST_KIB): Promise<Buffer> {
  const tooLarge = () => new HTTPException(413, { message: `A request may hold at most ${mostKib} KiB.\n` });
  if (Number(request.header('Content-Length')) > mostKib * 1024) throw tooLarge();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.raw.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > mostKib * 1024) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
