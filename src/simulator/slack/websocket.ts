import { hash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';

// The server's half of RFC 6455, for messages of one frame and under 64 KB.

const HANDSHAKE_GUID = '258EAFA5-E914-47DA-95CA-C5AB0DC85B11';
const OPCODES = { text: 1, close: 8, ping: 9, pong: 10 };
const FINAL = 0x80;
/** In place of a length: two bytes with the length follow. */
const LONG = 126;

export interface WebSocketPeer {
  send(message: object): void;
  /** Without a closing handshake, as when the network fails. */
  drop(): void;
  /** It stays open, and answers nothing any more. */
  mute(): void;
}

export function acceptWebSocket(
  { headers }: IncomingMessage,
  socket: Duplex,
  onMessage: (text: string) => void,
): WebSocketPeer {
  const accept = hash('sha1', `${headers['sec-websocket-key']}${HANDSHAKE_GUID}`, 'base64');
  socket.write(
    `HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
  );

  function write(opcode: number, body: Buffer): void {
    const length = body.length < LONG ? [body.length] : [LONG, body.length >> 8, body.length & 0xff];
    socket.write(Buffer.concat([Buffer.from([FINAL | opcode, ...length]), body]));
  }

  let unread = Buffer.alloc(0);
  socket.on('error', () => {}).on('end', () => socket.end());
  socket.on('data', (chunk: Buffer) => {
    unread = Buffer.concat([unread, chunk]);
    for (let frame = readFrame(unread); frame; frame = readFrame(unread)) {
      const { opcode, body, size } = frame;
      unread = unread.subarray(size);
      if (opcode === OPCODES.text) onMessage(body.toString());
      if (opcode === OPCODES.ping) write(OPCODES.pong, body);
      if (opcode === OPCODES.close) {
        write(OPCODES.close, body);
        socket.end();
      }
    }
  });
  return {
    send: (message) => write(OPCODES.text, Buffer.from(JSON.stringify(message))),
    drop: () => socket.destroy(),
    mute: () => socket.removeAllListeners('data'),
  };
}

/** Nothing until a whole frame has arrived. A client masks every frame. */
function readFrame(bytes: Buffer): { opcode: number; body: Buffer; size: number } | undefined {
  if (bytes.length < 6) return undefined;
  const short = bytes.readUInt8(1) & 0x7f;
  const [length, maskAt] = short === LONG ? [bytes.readUInt16BE(2), 4] : [short, 2];
  const size = maskAt + 4 + length;
  if (bytes.length < size) return undefined;
  const body = bytes
    .subarray(maskAt + 4, size)
    .map((byte, index) => byte ^ bytes.readUInt8(maskAt + (index % 4)));
  return { opcode: bytes.readUInt8(0) & 0x0f, body: Buffer.from(body), size };
}
