import type { Fetch } from '../base/http/http.ts';
import { describeNetworkFailure } from '../base/http/network-failure.ts';
import type { Log } from '../base/runtime.ts';
import { SECOND } from '../base/time.ts';

const TIMEOUT = 10 * SECOND;

/** A failed ping is only logged: noticing that it is missing is the other side's job. */
export async function sendHeartbeat(url: string, fetch: Fetch, log: Log): Promise<void> {
  try {
    const reply = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT) });
    await reply.body?.cancel();
    if (!reply.ok) log.warn({ status: reply.status }, 'The heartbeat was refused');
  } catch (error) {
    log.warn({ error: describeNetworkFailure(error) }, 'The heartbeat could not be sent');
  }
}
