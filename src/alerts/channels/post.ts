import type { Response } from 'undici';
import { z } from 'zod';
import { type PlainHttp, webUrlMistake } from '../../base/http/connection-url.ts';
import { isIdleClose } from '../../base/http/idle-connection.ts';
import { describeNetworkFailure, isFailureToConnect } from '../../base/http/network-failure.ts';
import { parseRetryAfter } from '../../base/retry.ts';
import { SECOND } from '../../base/time.ts';
import type { ChannelIo, Failed, Outcome } from './channel.ts';

export const TIMEOUT = 15 * SECOND;
const MOST_REPLY_BYTES = 2048;

const WEB_PAGE =
  'a web page answered, such as a sign-in page; check url, and that no proxy or firewall asks for a login';

const LOGIN_ADVICE = ' (a webhook takes an authorization header under headers)';

const SUCCESS = /^ok$|^\{.*"(?:(?:ok|success|isSuccessStatusCode)"\s*:\s*true|status"\s*:\s*"success")/is;

export interface Reply {
  status: number;
  retryAfterMs: number | undefined;
  /** `other` is a body that was too long, broke off or was not read. */
  body: 'text' | 'page' | 'other';
  /** Empty unless the body is `text`. */
  text: string;
}

type Body = Pick<Reply, 'body' | 'text'>;

const UNREAD: Body = { body: 'other', text: '' };

/** The fix for each status that a destination gives a meaning of its own. */
export type Advice = Record<number, string>;

type HeaderValues = Record<string, string>;

/** How one destination's replies are read. */
export interface ReplyRules {
  advice: Advice;
  /** The destination drops a repeat, so a request whose connection was closed as idle is sent again at once. */
  dropsRepeats?: boolean;
  /**
   * Judges a 2xx reply that is no web page, for a service that never answers with one.
   * Without it the status alone settles the matter, and the body of a 2xx is not waited for.
   */
  confirm?(reply: Reply): Outcome;
}

export async function postJson(
  io: ChannelIo,
  url: string,
  body: string,
  rules: ReplyRules,
  headers?: HeaderValues,
): Promise<Outcome> {
  const send = async () => outcomeOf(await post(io, url, body, rules, headers), rules);
  try {
    return await send();
  } catch (error) {
    if (!rules.dropsRepeats || !isIdleClose(error)) return unreachable(error);
    const outcome = await send().catch(unreachable);
    // The first request may have arrived, whatever became of the second.
    return outcome.result === 'delivered' ? outcome : { ...outcome, isUnsent: false };
  }
}

/** Throws only when no status arrived. */
async function post(
  io: ChannelIo,
  url: string,
  body: string,
  rules: ReplyRules,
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
  return readReply(response, rules, io.clock.now());
}

export async function readReply(response: Response, { confirm }: ReplyRules, now: number): Promise<Reply> {
  const wait = parseRetryAfter(response.headers.get('retry-after'), now);
  const isWanted = !response.ok || confirm !== undefined;
  return {
    status: response.status,
    retryAfterMs: wait && Math.max(Math.ceil(wait), 0),
    ...(await (isWanted ? readBody(response) : skipBody(response)).catch(() => UNREAD)),
  };
}

export function outcomeOf(reply: Reply, { advice, confirm }: ReplyRules): Outcome {
  const { status, body } = reply;
  if (status >= 300) return failureOf(reply, advice);
  if (!confirm) return { result: 'delivered' };
  // Retried, since the message has not arrived, and a proxy's login may be mended without a restart.
  return body === 'page' ? { result: 'retry', reason: reasonOf(reply, WEB_PAGE) } : confirm(reply);
}

/**
 * Judges a 2xx by its body, which has to be a general word of success or one that `ownWord` matches.
 * @param advice for any other body
 */
export function confirmation(reply: Reply, advice: string, ownWord?: RegExp): Outcome {
  const { status, body, text } = reply;
  // Only a 200 is vague: 202 and 204 say by themselves that the message was taken.
  if (status !== 200) return { result: 'delivered' };
  if (body === 'other') return { result: 'retry', reason: reasonOf(reply, 'the reply could not be read') };
  if (SUCCESS.test(text) || ownWord?.test(text)) return { result: 'delivered' };
  // Parked, since whatever answered may have posted it, and would do so again at every retry.
  return { result: 'refused', reason: reasonOf(reply, advice) };
}

export function failureOf(reply: Reply, advice: Advice): Failed {
  const { status, retryAfterMs } = reply;
  const reason = reasonOf(reply, advice[status] ?? generalAdvice(status));
  const isTransient = status >= 500 || [408, 425, 429].includes(status);
  // A gateway may fail after it has passed the message on, and a redirect may follow a message that was taken.
  const isUnsent = status >= 400 && status < 500;
  return isTransient
    ? { result: 'retry', reason, retryAfterMs, isUnsent }
    : { result: 'refused', reason, isUnsent };
}

export function reasonOf({ status, text }: Reply, advice: string): string {
  return `HTTP ${status}: ${advice}${text && ` (the reply: ${text})`}`;
}

export function unreachable(error: unknown): Failed {
  return {
    result: 'retry',
    reason: describeNetworkFailure(error),
    isUnsent: isFailureToConnect(error),
  };
}

function generalAdvice(status: number): string {
  if (status < 400) return 'redirects are not followed; set url to the final address';
  if (status === 404 || status === 405) return 'nothing takes a POST at this address; check url';
  if (status === 429) return 'the destination asks for fewer requests';
  return status < 500 ? 'the destination did not take the message' : 'the destination is failing';
}

/** Keeps a body only if it is whole: a cut could fall inside a secret, and half of one is not recognised. */
async function readBody({ body }: Response): Promise<Body> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of body ?? []) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > MOST_REPLY_BYTES) break;
  }
  const text = bytes.toString().trim();
  if (text.startsWith('<')) return { body: 'page', text: '' };
  return bytes.length > MOST_REPLY_BYTES ? UNREAD : { body: 'text', text };
}

async function skipBody({ body }: Response): Promise<Body> {
  await body?.cancel();
  return UNREAD;
}

/** The schema of a `url` to post to. */
export function channelUrl(plainHttp: PlainHttp = 'on loopback') {
  return z
    .string()
    .trim()
    .superRefine((text, context) => {
      const mistake = webUrlMistake(text, plainHttp, LOGIN_ADVICE);
      if (mistake) context.addIssue(mistake);
    });
}
