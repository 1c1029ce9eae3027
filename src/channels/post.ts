import type { Response } from 'undici';
import { describeNetworkFailure } from '../api/network-failure.ts';
import { parseRetryAfter } from '../api/retry-after.ts';
import { HOUR, SECOND } from '../core/time.ts';
import type { ChannelIo, Outcome } from './channel.ts';

const TIMEOUT = 15 * SECOND;
const MOST_REPLY_BYTES = 2048;
// A mistaken header must not silence a channel for a day.
const LONGEST_WAIT = HOUR;

export interface Reply {
  status: number;
  retryAfterMs: number | undefined;
  /** What a failure said, if that was short and no web page. */
  text: string;
}

/** The fix for each status that a destination gives a meaning of its own. */
export type Advice = Record<number, string>;

type HeaderValues = Record<string, string>;

export function postJson(
  io: ChannelIo,
  url: string,
  body: string,
  { headers, advice }: { headers?: HeaderValues; advice: Advice },
): Promise<Outcome> {
  return post(io, url, body, headers).then((reply) => outcomeOf(reply, advice), unreachable);
}

/** Throws only when no status arrived. */
export async function post(
  io: ChannelIo,
  url: string | URL,
  body: string,
  extra: HeaderValues = {},
): Promise<Reply> {
  const given = Object.entries(extra).map(([name, value]) => [name.toLowerCase(), value]);
  const headers = {
    'content-type': 'application/json',
    'user-agent': 'leakbell',
    ...Object.fromEntries(given),
  };
  const response = await io.fetch(url, {
    method: 'POST',
    headers,
    body,
    signal: AbortSignal.timeout(TIMEOUT),
  });
  const wait = parseRetryAfter(response.headers.get('retry-after'), io.clock.now());
  return {
    status: response.status,
    retryAfterMs: wait && Math.min(Math.max(Math.ceil(wait), 0), LONGEST_WAIT),
    // The status has settled the matter. A body that then breaks off must not cause a second delivery.
    text: await failureText(response).catch(() => ''),
  };
}

export function outcomeOf({ status, retryAfterMs, text }: Reply, advice: Advice): Outcome {
  if (status >= 200 && status < 300) return { result: 'delivered' };
  const reason = `HTTP ${status}: ${advice[status] ?? generalAdvice(status)}${text && ` (the reply: ${text})`}`;
  const isTransient = status >= 500 || [408, 425, 429].includes(status);
  return isTransient ? { result: 'retry', reason, retryAfterMs } : { result: 'refused', reason };
}

export function unreachable(error: unknown): Outcome {
  return { result: 'retry', reason: describeNetworkFailure(error) };
}

function generalAdvice(status: number): string {
  if (status < 400) return 'redirects are not followed; set url to the final address';
  if (status === 404 || status === 405) return 'nothing takes a POST at this address; check url';
  if (status === 429) return 'the destination asks for fewer requests';
  return status < 500 ? 'the destination did not take the message' : 'the destination is failing';
}

/** All of it or nothing: a cut could fall inside a secret, and half of one is not recognised. */
async function failureText({ ok, body }: Response): Promise<string> {
  if (ok || !body) {
    await body?.cancel();
    return '';
  }
  let bytes = Buffer.alloc(0);
  for await (const chunk of body) {
    if (bytes.length + chunk.length > MOST_REPLY_BYTES) return '';
    bytes = Buffer.concat([bytes, chunk]);
  }
  const text = bytes.toString().trim();
  return text.startsWith('<') ? '' : text;
}
