import type { Headers, Response } from 'undici';
import { z } from 'zod';
import { readJson } from '../../base/http/json.ts';
import { describeNetworkFailure, isFailureToConnect } from '../../base/http/network-failure.ts';
import type { Tokens } from '../../base/http/tokens.ts';
import { createRedactor } from '../../base/text/redact.ts';
import { type Clock, MINUTE, SECOND, waitLeft } from '../../base/time.ts';
import {
  asDirectoryError,
  DirectoryError,
  type DirectoryIo,
  Forbidden,
  type PermissionCheck,
  unlessAborted,
} from '../directory.ts';
import { awaitTurn } from '../pace.ts';

const TIMEOUT = 10 * SECOND;
const MOST_REPLY_BYTES = 1024 * 1024;
const NOT_A_DIRECTORY = "is not the directory's; check url and HTTPS_PROXY";

/** An id goes into URL paths unescaped, so it may hold no dot or slash. */
export const accountId = z.string().regex(/^[\w-]{1,128}$/);

export const optionalTime = z.string().transform(Date.parse).refine(Number.isFinite).nullable().catch(null);

/** How one product is called, and how it refuses. */
export interface Service {
  baseUrl: string;
  scheme: string;
  secrets: string[];
  tokensFor(permission: string): Tokens;
  /** Finds the code in the body of a refusal. */
  errorCode: z.ZodType<string>;
  /** The codes with which an HTTP 403 only throttles. */
  throttlingCodes?: string[];
  /** For a second HTTP 401 in a row. */
  whenUnknown: string;
  /** For HTTP 403. */
  whenForbidden(permission: string, code: string | undefined): string;
  waitAsked(headers: Headers): number | undefined;
}

export interface Call {
  permission: string;
  /** Whatever it holds of vendor text must be escaped. */
  path: string;
  query?: Record<string, string>;
  headers?: Record<string, string>;
  method?: 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  body?: object;
}

export type Calls = ReturnType<typeof createCalls>;

export function createCalls(service: Service, { fetch }: DirectoryIo) {
  async function tokenFor(permission: string, signal: AbortSignal | undefined) {
    const answer = await unlessAborted(
      service.tokensFor(permission).get(),
      signal,
      'the sign-in service did not answer in time',
    );
    if ('token' in answer) return answer.token;
    throw new DirectoryError(answer.isFinal ? 'refused' : 'busy', answer.reason);
  }

  /** Answers a success, or one of the `expected` statuses. */
  async function send(
    call: Call,
    expected: number[],
    signal?: AbortSignal,
    isFirstTry = true,
  ): Promise<{ response: Response; json: unknown }> {
    const { permission, path, query = {}, method, body } = call;
    const token = await tokenFor(permission, signal);
    await awaitTurn();
    const search = Object.entries(query).map(([name, value]) => `${name}=${encodeURIComponent(value)}`);
    // Not `AbortSignal.timeout`, which may be collected while only `any` refers to it.
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(new DOMException('', 'TimeoutError')), TIMEOUT);
    try {
      const response = await fetch(
        `${service.baseUrl}${path}${search.length > 0 ? '?' : ''}${search.join('&')}`,
        {
          method,
          headers: {
            accept: 'application/json',
            'content-type': 'application/json',
            'user-agent': 'leakbell',
            authorization: `${service.scheme} ${token}`,
            ...call.headers,
          },
          body: body && JSON.stringify(body),
          signal: signal ? AbortSignal.any([signal, late.signal]) : late.signal,
        },
      ).catch((error: unknown) => {
        throw new DirectoryError(isFailureToConnect(error) ? 'busy' : 'lost', describeNetworkFailure(error));
      });
      const json = await readJson(response, MOST_REPLY_BYTES).catch(() => undefined);
      const { ok, status } = response;
      if (ok || expected.includes(status)) return { response, json };
      const code = service.errorCode.safeParse(json).data;
      if (status === 429 || service.throttlingCodes?.includes(code ?? '')) {
        const wait = Math.max(service.waitAsked(response.headers) ?? 0, SECOND);
        throw new DirectoryError('busy', `the directory is throttling requests (HTTP ${status})`, wait);
      }
      // A token keeps the permissions that it was issued with, so the next call should have a new one.
      if (status === 401 || status === 403) service.tokensFor(permission).discard();
      // Even a fresh token may have been revoked, or have expired by the directory's clock.
      if (status === 401 && isFirstTry) return send(call, expected, signal, false);
      const isSecret = code && createRedactor([token, ...service.secrets])(code) !== code;
      throw failureOf(service, call, status, isSecret ? undefined : code);
    } finally {
      clearTimeout(timer);
    }
  }

  async function read<Value>(call: Call, schema: z.ZodType<Value>, expected: number[], signal: AbortSignal) {
    const { response, json } = await send(call, expected, signal);
    // A 404 that is no JSON comes from a wrong address, and does not mean "no such user".
    if (!response.ok && json === undefined) throw failureOf(service, call, response.status);
    if (!response.ok) return null;
    const { data } = schema.safeParse(json);
    if (data === undefined) throw new DirectoryError('busy', `the answer ${NOT_A_DIRECTORY}`);
    return data;
  }

  return {
    /** Answers null for a reply with one of the `expected` statuses. */
    read,

    async change(call: Call): Promise<void> {
      const { response } = await send(call, [404]);
      if (!response.ok) throw new DirectoryError('refused', 'the directory no longer has the account');
      if (/html/i.test(response.headers.get('content-type') ?? ''))
        throw new DirectoryError('lost', `the answer ${NOT_A_DIRECTORY}`);
    },
  };
}

/** Each scope has tokens of its own, so that one that was not granted costs only its own calls. */
export function tokensByScope(create: (scope: string) => Tokens): Service['tokensFor'] {
  const byScope = new Map<string, Tokens>();
  return (scope) => {
    const tokens = byScope.get(scope) ?? create(scope);
    byScope.set(scope, tokens);
    return tokens;
  };
}

/** Tests whether a scope is granted by asking for its token. `refusals` are the errors that mean "not granted". */
export async function checkScope(
  tokens: Tokens,
  refusals: string[],
): Promise<Pick<PermissionCheck, 'isGranted' | 'remark'>> {
  const answer = await tokens.get();
  if ('token' in answer)
    return { isGranted: true, remark: 'it also takes an admin role, which was not checked' };
  return refusals.includes(answer.error ?? '')
    ? { isGranted: false }
    : { isGranted: null, remark: answer.reason };
}

/**
 * For reads that have a permission and a rate limit of their own, and whose failure must not count against the
 * directory. After one fails, the others are not made for a while, and answer as it did.
 */
export function createOptionalReads(clock: Clock) {
  let pause = { at: 0, ms: 0, isPartial: false };
  return async <Value>(read: () => Promise<Value>): Promise<{ value: Value } | { isPartial: boolean }> => {
    if (waitLeft(pause.at, pause.ms, clock.now()) > 0) return { isPartial: pause.isPartial };
    try {
      return { value: await read() };
    } catch (error) {
      const { kind, retryAfterMs } = asDirectoryError(error);
      pause = {
        at: clock.now(),
        ms: kind === 'refused' ? MINUTE : retryAfterMs,
        isPartial: kind !== 'refused',
      };
      return { isPartial: pause.isPartial };
    }
  };
}

function failureOf(service: Service, { permission }: Call, status: number, code?: string): DirectoryError {
  const shown = `(${code ?? `HTTP ${status}`})`;
  if (status >= 500 || status === 408)
    return new DirectoryError('lost', `the directory is failing (HTTP ${status})`);
  if (status === 401) return new DirectoryError('refused', `${service.whenUnknown} ${shown}`);
  if (status === 403) return new Forbidden(`${service.whenForbidden(permission, code)} ${shown}`);
  return new DirectoryError(
    'refused',
    code ? `the directory refused the request ${shown}` : `the answer ${shown} ${NOT_A_DIRECTORY}`,
  );
}
