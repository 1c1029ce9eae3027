import type { Response } from 'undici';

export function parseJson(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    // The parser's error quotes the body, which may hold passwords.
    return undefined;
  }
}

/** Undefined for a body that is not JSON, or is longer than `mostBytes`. */
export async function readJson({ body }: Response, mostBytes: number): Promise<unknown> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of body ?? []) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > mostBytes) return undefined;
  }
  return parseJson(bytes);
}
