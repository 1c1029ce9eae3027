import { isApp } from '../alerts/channels/channel.ts';
import type { Faults } from '../base/faults.ts';
import type { Http } from '../base/http/http.ts';
import type { SlackContext } from './context.ts';

/**
 * Answers presses until `context.signal` aborts. Channels that share an app share its socket, since Slack gives a press
 * to any one of an app's sockets. So several workers on one database may each have a socket.
 */
export async function listenToSlack(
  context: SlackContext,
  faults: Faults,
  dispatcher: Http['dispatcher'],
): Promise<void> {
  const byApp = new Map(
    context.channels.filter(isApp).map((channel) => [channel.app.settings.appToken, channel]),
  );
  if (byApp.size === 0) return;
  const { keepConnected } = await import('./socket.ts');
  await Promise.all(
    [...byApp.values()].map((channel) => keepConnected(context, faults, channel, dispatcher)),
  );
}
