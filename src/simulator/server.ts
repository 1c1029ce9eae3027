import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { HOUR } from '../base/time.ts';
import type { Body } from './parameters.ts';
import type { ApiReply, ApiRequest } from './service.ts';

const HOST = '127.0.0.1';
const MAX_BODY_BYTES = 64 * 1024;

export function parseBody(bytes: Buffer): Body | undefined {
  try {
    const value: unknown = JSON.parse(bytes.toString());
    return typeof value === 'object' && value !== null && !Array.isArray(value) ? { ...value } : undefined;
  } catch {
    return undefined;
  }
}

export function readRequest({ url = '', method, headers }: IncomingMessage, bytes: Buffer): ApiRequest {
  return {
    path: url.replace(/\?.*/, ''),
    isJsonPost: method === 'POST' && /^application\/json\s*(;|$)/i.test(headers['content-type'] ?? ''),
    body: parseBody(bytes),
  };
}

export function sendReply(
  response: ServerResponse,
  { status, json, headers }: ApiReply,
  gzip: boolean,
): void {
  // In HTTP, a request that names no encoding accepts any.
  const compress = gzip && /gzip|\*/.test(response.req.headers['accept-encoding'] ?? '*');
  const bytes = compress ? gzipSync(json) : Buffer.from(json);
  response.writeHead(status, {
    'content-type': 'application/json',
    'content-length': bytes.length,
    ...(compress && { 'content-encoding': 'gzip' }),
    ...headers,
  });
  response.end(bytes);
}

export async function listen(
  port: number,
  handle: (request: IncomingMessage, body: Buffer, response: ServerResponse) => void,
) {
  // A server that closes idle connections races a busy client that is about to reuse one.
  const server = createServer({ keepAliveTimeout: HOUR }, (request, response) => {
    const fail = (status: number, error: string) =>
      sendReply(response, { status, json: JSON.stringify({ error }), headers: {} }, false);
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_BODY_BYTES) chunks.push(chunk);
    });
    request.on('end', () => {
      try {
        if (size > MAX_BODY_BYTES) fail(413, `The request body is over ${MAX_BODY_BYTES} bytes.`);
        else handle(request, Buffer.concat(chunks), response);
      } catch (error) {
        fail(500, `The simulator failed: ${error}`);
      }
    });
  });
  await once(server.listen(port, HOST), 'listening');

  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}`,
    onUpgrade: (upgrade: (request: IncomingMessage, socket: Duplex) => void) =>
      void server.on('upgrade', upgrade),
    close: () =>
      new Promise<void>((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
