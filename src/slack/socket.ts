import { once } from 'node:events';
import { SocketModeClient, type SocketModeDispatcher } from '@slack/socket-mode';
import type { AppChannel } from '../alerts/channels/channel.ts';
import { TIMEOUT } from '../alerts/channels/post.ts';
import { SILENT } from '../alerts/channels/slack/app.ts';
import { asSlackFailure } from '../alerts/channels/slack/failure.ts';
import type { Faults } from '../base/faults.ts';
import { doubling } from '../base/retry.ts';
import { elapsed, MINUTE, SECOND } from '../base/time.ts';
import { answerPress } from './answer.ts';
import type { SlackContext } from './context.ts';
import { readPress } from './press.ts';

const DOWN_TOO_LONG = 5 * MINUTE;
/** Slack allows three seconds. */
const ACKNOWLEDGE_WITHIN = 2 * SECOND;
const NO_SOCKET =
  'the WebSocket did not open; allow wss to Slack at the firewall and the proxy, and check that Socket Mode is on';

interface Envelope {
  body: unknown;
  ack(reply?: object): Promise<void>;
}

/**
 * One WebSocket. The library's own reconnecting is off, since it hides why it fails, and ends the process when it
 * gives up. It would then close at Slack's first warning, so this class emits `expiring` instead and stays open.
 */
class Connection extends SocketModeClient {
  protected override async onWebSocketMessage(...frame: Parameters<SocketModeClient['onWebSocketMessage']>) {
    try {
      const { type, reason } = JSON.parse(String(frame[0]));
      if (type === 'disconnect' && ['warning', 'refresh_requested'].includes(reason)) this.emit('expiring');
      else await super.onWebSocketMessage(...frame);
    } catch {
      // A frame that is no JSON object holds no press.
    }
  }
}

/**
 * Answers the presses of one app until `context.signal` aborts, and then waits for those that are under way.
 * @param channel any of that app's
 */
export async function keepConnected(
  context: SlackContext,
  faults: Faults,
  channel: AppChannel,
  dispatcher: SocketModeDispatcher,
): Promise<void> {
  const { clock, log, signal } = context;
  const { settings, clientOptions } = channel.app;
  const task = `slack/${channel.name}`;
  const connections = new Set<Connection>();
  const answering = new Set<Promise<void>>();
  let downSince = clock.now();
  let tries = 0;

  function onEnvelope(envelope: Envelope): void {
    // Unacknowledged, so that Slack shows the person that it did not arrive.
    if (signal.aborted) return;
    const work = receive(context, channel, envelope).finally(() => answering.delete(work));
    answering.add(work);
  }

  function close(which: (connection: Connection) => boolean): Promise<unknown> {
    return Promise.all(
      [...connections].filter(which).map((one) => connections.delete(one) && one.disconnect()),
    );
  }

  while (!signal.aborted) {
    const connection = new Connection({
      appToken: settings.appToken,
      autoReconnectEnabled: false,
      logger: SILENT,
      clientOptions: { ...clientOptions },
      dispatcher,
    });
    connections.add(connection.on('interactive', onEnvelope));
    const ended = new Promise((resolve) =>
      connection.once('expiring', resolve).once('disconnected', resolve),
    );
    let wait = 0;
    try {
      await untilAborted(connection.start(), AbortSignal.any([signal, AbortSignal.timeout(2 * TIMEOUT)]));
      const openedAt = clock.now();
      faults.clear(task);
      log.info({ channel: channel.name }, 'Connected to Slack');
      await close((one) => one !== connection);
      await untilAborted(ended, signal);
      downSince = clock.now();
      if (elapsed(openedAt, downSince) >= MINUTE) tries = 0;
    } catch (error) {
      if (signal.aborted) break;
      await close((one) => one === connection);
      // The library rejects with nothing when the WebSocket closes before Slack's greeting.
      const { outcome } =
        error instanceof Error && error.name !== 'TimeoutError'
          ? asSlackFailure(error)
          : { outcome: undefined };
      if (outcome?.result === 'retry') wait = outcome.retryAfterMs ?? 0;
      if (outcome?.result === 'refused' || elapsed(downSince, clock.now()) >= DOWN_TOO_LONG)
        faults.report(
          task,
          'slack',
          `Channel ${channel.name}, with its appToken: ${outcome?.reason ?? NO_SOCKET}`,
        );
    }
    await clock.sleep(Math.max(wait, doubling(SECOND / 4, ++tries, MINUTE)), signal).catch(() => {});
  }
  await Promise.all(answering);
  await close(() => true);
}

/** A press is acknowledged once it is stored, so one that a kill has lost shows in Slack as failed. */
async function receive(context: SlackContext, channel: AppChannel, { body, ack }: Envelope): Promise<void> {
  let isAcknowledged = false;
  const deadline = setTimeout(acknowledge, ACKNOWLEDGE_WITHIN);
  function acknowledge(reply?: object): boolean {
    if (isAcknowledged) return false;
    isAcknowledged = true;
    clearTimeout(deadline);
    ack(reply).catch(() => context.log.warn({}, 'A press in Slack could not be acknowledged'));
    return true;
  }
  const press = readPress(body);
  try {
    if (press) await answerPress(context, channel, press, acknowledge);
  } catch (error) {
    context.log.error({ error: String(error) }, 'A press in Slack failed');
  }
  acknowledge();
}

/** Rejects when `signal` aborts, without waiting for `work`. */
async function untilAborted(work: Promise<unknown>, signal: AbortSignal): Promise<void> {
  const done = new AbortController();
  const aborted = signal.aborted ? Promise.resolve() : once(signal, 'abort', { signal: done.signal });
  await Promise.race([work, aborted]).finally(() => done.abort());
  signal.throwIfAborted();
}
