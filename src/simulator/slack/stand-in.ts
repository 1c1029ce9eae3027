import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { ServerResponse } from 'node:http';
import { SECOND } from '../../base/time.ts';
import { listen } from '../server.ts';
import { controlsOf } from './blocks.ts';
import { METHODS, type Member, type Message, Refusal, TEAM, type Workspace } from './methods.ts';
import { acceptWebSocket, type WebSocketPeer } from './websocket.ts';

const TOKEN = 'xoxb-stand-in-bot-token';
const APP_TOKEN = 'xapp-stand-in-app-token';
const CHANNEL = 'C0123456789';
const ACKNOWLEDGE_WITHIN = 3 * SECOND;

/** `lost-reply` and `fatal` take effect first. `{ error }` is a refusal inside a 200. */
export type SlackFault = 'lost-reply' | 'fatal' | 'reset' | 'throttle' | 'server-error' | { error: string };

export type SlackStandIn = Awaited<ReturnType<typeof startSlack>>;

/** One workspace with one app, on loopback: the Web API with its scopes and rate limits, and Socket Mode. */
export async function startSlack({ now = Date.now, members = [] as Member[] } = {}) {
  let serial = 0;
  const nextTs = () => `${Math.floor(now() / SECOND)}.${String(++serial).padStart(6, '0')}`;
  const tickets = new Set<string>();
  const workspace: Workspace = {
    now,
    scopes: ['chat:write', 'users:read', 'users:read.email', 'channels:history'],
    channels: new Map([[CHANNEL, true]]),
    members: members.map((member) => ({ team_id: TEAM, ...member })),
    messages: [],
    whispers: [],
    forms: [],
    triggers: new Map(),
    nextTs,
    socketUrl() {
      const ticket = `/link?ticket=${randomUUID()}`;
      tickets.add(ticket);
      return `${server.url.replace('http', 'ws')}${ticket}`;
    },
  };
  /** Emits `connected` and `closed` for each socket, `call` after each call, and an envelope's id with its acknowledgement. */
  const events = new EventEmitter();
  const sockets: WebSocketPeer[] = [];
  const calls: { method: string; at: number; limit: string; isThrottled: boolean }[] = [];
  let faultFor = (_method: string): SlackFault | undefined => undefined;

  function serve(name: string, token: string | undefined, values: Record<string, string>): object {
    const method = METHODS[name];
    if (!method) return { ok: false, error: 'unknown_method' };
    if (token !== (name === 'apps.connections.open' ? APP_TOKEN : TOKEN))
      return { ok: false, error: 'invalid_auth' };
    if (method.scope && !workspace.scopes.includes(method.scope))
      return { ok: false, error: 'missing_scope', needed: method.scope };
    try {
      return method.serve(workspace, values);
    } catch (error) {
      if (error instanceof Refusal) return { ok: false, error: error.message };
      throw error;
    }
  }

  /** Counts the call, and answers how many seconds it is early. */
  function throttle(method: string, channel = ''): number {
    const { calls: most = Infinity, per = 0, isByChannel = false } = METHODS[method]?.rate ?? {};
    const limit = isByChannel ? `${method} ${channel}` : method;
    const [oldest, ...others] = calls.filter(
      (call) => call.limit === limit && !call.isThrottled && call.at > now() - per,
    );
    const wait = oldest && others.length + 1 >= most ? Math.ceil((oldest.at + per - now()) / SECOND) : 0;
    calls.push({ method, at: now(), limit, isThrottled: wait > 0 });
    return wait;
  }

  function send(response: ServerResponse, status: number, body: object, headers = {}): void {
    response.writeHead(status, {
      'content-type': 'application/json',
      'x-oauth-scopes': workspace.scopes.join(),
      ...headers,
    });
    response.end(JSON.stringify(body));
  }

  const server = await listen(0, ({ url = '', headers }, body, response) => {
    const method = url.replace('/api/', '');
    const values = Object.fromEntries(new URLSearchParams(body.toString()));
    const answer = () => serve(method, headers.authorization?.replace('Bearer ', ''), values);
    const fault = faultFor(method);
    const wait = throttle(method, values.channel);
    if (wait === 0 && (fault === 'lost-reply' || fault === 'fatal')) answer();

    if (wait > 0 || fault === 'throttle')
      send(response, 429, { ok: false, error: 'ratelimited' }, { 'retry-after': wait || 2 });
    else if (fault === 'lost-reply' || fault === 'reset') response.socket?.resetAndDestroy();
    else if (fault === 'server-error') send(response, 503, {});
    else if (fault)
      send(response, 200, { ok: false, error: fault === 'fatal' ? 'fatal_error' : fault.error });
    else send(response, 200, answer());
    events.emit('call', method);
  });

  server.onUpgrade((request, socket) => {
    if (!tickets.delete(request.url ?? '') || faultFor('websocket')) return void socket.destroy();
    const peer = acceptWebSocket(request, socket, (text) => {
      const { envelope_id: id, payload } = JSON.parse(text);
      events.emit(id, payload ?? {});
    });
    sockets.push(peer);
    socket.on('close', () => {
      sockets.splice(sockets.indexOf(peer), 1);
      events.emit('closed');
    });
    peer.send({ type: 'hello', num_connections: sockets.length });
    events.emit('connected');
  });

  /** Answers the acknowledgement, or null if none came in time. A payload goes to the oldest socket. */
  function deliver(payload: object): Promise<object | null> {
    const [socket] = sockets;
    if (!socket) return Promise.resolve(null);
    const id = randomUUID();
    return new Promise((resolve) => {
      const timeout = setTimeout(resolve, ACKNOWLEDGE_WITHIN, null).unref();
      events.once(id, (reply) => {
        clearTimeout(timeout);
        resolve(reply);
      });
      socket.send({ envelope_id: id, type: 'interactive', accepts_response_payload: true, payload });
    });
  }

  const sender = (id: string) => ({
    team: { id: TEAM },
    user: { id, team_id: workspace.members.find((member) => member.id === id)?.team_id },
  });

  return Object.assign(workspace, {
    /** For the config. */
    settings: {
      type: 'slack',
      token: TOKEN,
      appToken: APP_TOKEN,
      channel: CHANNEL,
      apiUrl: `${server.url}/api/`,
    },
    events,
    sockets,
    calls,
    deliver,

    /** @param choose is given a method's name, or `websocket` */
    onRequest(choose: typeof faultFor): void {
      faultFor = choose;
    },

    /** The payload for a press of the button or option with this label, beside this word. */
    pressOf(user: string, { channel, ts, blocks }: Message, label: string, beside = ''): object {
      const control = controlsOf(blocks).find(
        (one) =>
          one.label.startsWith(label) && (beside === '' || one.beside.split(/[^\w-]+/).includes(beside)),
      );
      if (!control) throw new Error(`The message has no button "${label}"`);
      const trigger = nextTs();
      workspace.triggers.set(trigger, { user, at: now() });
      return {
        type: 'block_actions',
        ...sender(user),
        trigger_id: trigger,
        container: { type: 'message', channel_id: channel, message_ts: ts },
        actions: [{ ...control.action, action_ts: nextTs() }],
      };
    },

    /** The payload for sending a form with this text in it. */
    submissionOf({ id, user, view }: Workspace['forms'][0], value: string): object {
      const [{ block_id: block, element }] = view.blocks;
      const values = { [block]: { [element.action_id]: { type: element.type, value } } };
      return { type: 'view_submission', ...sender(user), view: { ...view, id, state: { values } } };
    },

    close(): Promise<void> {
      for (const socket of sockets) socket.drop();
      return server.close();
    },
  });
}
