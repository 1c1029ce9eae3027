import { subscribe } from 'node:diagnostics_channel';
import type { DiagnosticsChannel } from 'undici';

// A server may close a connection that it takes for idle just as a request is sent on it. undici's error does
// not say whether the connection had been used before, so that is learned from its diagnostics.

const CUT_OFF = ['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE'];

const usedSockets = new WeakSet<object>();
const requestsOnUsedSockets = new WeakSet<object>();
const idleCloses = new WeakSet<object>();

subscribe('undici:client:sendHeaders', (message) => {
  const { request, socket } = message as DiagnosticsChannel.ClientSendHeadersMessage;
  if (usedSockets.has(socket)) requestsOnUsedSockets.add(request);
  usedSockets.add(socket);
});

subscribe('undici:request:error', (message) => {
  const { request, error } = message as DiagnosticsChannel.RequestErrorMessage;
  if (requestsOnUsedSockets.has(request) && CUT_OFF.includes(Object(error).code)) idleCloses.add(error);
});

/**
 * Whether `fetch` rejected because a reused connection was closed before any reply. The server has probably not
 * read the request, but it may have: ask again only what is safe to repeat.
 */
export function isIdleClose(error: unknown): boolean {
  return error instanceof Error && (idleCloses.has(error) || isIdleClose(error.cause));
}

/** For a request that is safe to repeat. */
export function againAfterIdleClose<Reply>(request: () => Promise<Reply>): Promise<Reply> {
  return request().catch((error: unknown) => (isIdleClose(error) ? request() : Promise.reject(error)));
}
