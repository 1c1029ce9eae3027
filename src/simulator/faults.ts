import type { ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { throttled } from './refusal.ts';

interface CannedReply {
  status: number;
  /** A string or bytes are sent as they are, anything else as JSON. */
  body: unknown;
  headers?: Record<string, string>;
}

export type Fault =
  | 'empty'
  | 'server-error'
  | 'throttle'
  | 'proxy-page'
  | 'html-200'
  | 'truncated'
  | 'endless'
  | 'stall'
  | 'reset'
  | CannedReply;

const JSON_TYPE = { 'content-type': 'application/json' };

function htmlPage(status: number, title: string): CannedReply {
  const body = `<!doctype html><html><head><title>${title}</title></head><body><h1>${title}</h1></body></html>`;
  return { status, body, headers: { 'content-type': 'text/html' } };
}

function sendCanned(response: ServerResponse, { status, body, headers }: CannedReply): void {
  for (const [name, value] of Object.entries({ ...JSON_TYPE, ...headers })) response.setHeader(name, value);
  response
    .writeHead(status)
    .end(typeof body === 'string' || body instanceof Uint8Array ? body : JSON.stringify(body));
}

function* endlessResults(): Generator<string> {
  yield '{"success":true,"results":[';
  const rows = '{"data_type":"combolist"},'.repeat(2500);
  while (true) yield rows;
}

/** Only `truncated` calls `serve`: that request is charged, and half of its reply is lost. */
export function sendFault(
  response: ServerResponse,
  fault: Fault,
  throttleMs: number,
  serve: () => { status: number; json: string },
): void {
  switch (fault) {
    case 'empty':
      sendCanned(response, { status: 200, body: { success: true, results: [] } });
      break;
    case 'server-error':
      sendCanned(response, { status: 500, body: { error: 'Internal server error.' } });
      break;
    case 'throttle':
      sendCanned(response, throttled(throttleMs));
      break;
    case 'proxy-page':
      sendCanned(response, htmlPage(403, 'Access denied by the web proxy'));
      break;
    case 'html-200':
      sendCanned(response, htmlPage(200, 'Down for maintenance'));
      break;
    case 'truncated': {
      const { status, json } = serve();
      const whole = Buffer.from(json);
      response.writeHead(status, { ...JSON_TYPE, 'content-length': whole.length });
      response.write(whole.subarray(0, whole.length >> 1), () => response.destroy());
      break;
    }
    case 'endless':
      Readable.from(endlessResults()).pipe(response.writeHead(200, JSON_TYPE));
      break;
    case 'stall':
      break;
    case 'reset':
      response.socket?.resetAndDestroy();
      break;
    default:
      sendCanned(response, fault);
  }
}
