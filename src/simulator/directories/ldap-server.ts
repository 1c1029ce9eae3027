import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { BerReader, BerWriter } from 'ldapts';
import type { DirectoryFault, DirectoryRequest } from './tenant.ts';

// As much of LDAP (RFC 4511) as leakbell uses: a simple bind, a search, and replacing one value.

const [BIND, UNBIND, SEARCH, FOUND, SEARCH_DONE, MODIFY] = [0x60, 0x42, 0x63, 0x64, 0x65, 0x66];
const [AND, OR, NOT, EQUAL, PRESENT, EXTENSIBLE] = [0xa0, 0xa1, 0xa2, 0xa3, 0x87, 0xa9];
const [TEXT, SET, PASSWORD] = [0x04, 0x31, 0x80];
const METHODS: Record<number, string> = { [BIND]: 'BIND', [SEARCH]: 'SEARCH', [MODIFY]: 'MODIFY' };
export const RESULT = {
  success: 0,
  notSignedIn: 1,
  tooMany: 4,
  noSuchObject: 32,
  wrongLogin: 49,
  noRights: 50,
  busy: 51,
  unavailable: 52,
  unwilling: 53,
};

export interface LdapEntry {
  dn: string;
  /** @param attribute in lower case. With a matching rule, it is `name:rule`. */
  valuesOf(attribute: string): (string | Buffer)[];
}

export interface LdapDirectory {
  accepts(user: string, password: string): boolean;
  /** Those at or under a base. Null if there is no such base. */
  entriesUnder(base: string): LdapEntry[] | null;
  /** Answers a result code. */
  replace(dn: string, attribute: string, value: string): number;
}

/** A fault's `status` is a result code. A request's `path` is the name that it is about. */
export async function listenLdap(
  directory: LdapDirectory,
  faultFor: (request: DirectoryRequest) => DirectoryFault | undefined,
) {
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket)).on('error', () => {});
    const session = { isSignedIn: false };
    readMessages(socket, (body) => {
      const reader = new BerReader(body);
      const [id, operation] = [reader.readInt() ?? 0, reader.readSequence() ?? UNBIND];
      const method = METHODS[operation];
      if (!method) return void socket.end();
      if (operation === BIND) reader.readInt();
      const path = reader.readString() ?? '';
      const fault = faultFor({ method, path, query: new URLSearchParams(), headers: {}, body });
      const done = (code: number) =>
        message(id, operation === SEARCH ? SEARCH_DONE : operation + 1, (writer) => {
          writer.writeEnumeration(code);
          writer.writeString('');
          writer.writeString('');
        });

      function serve(): Buffer[] {
        if (operation === BIND) {
          const password = reader.readString(PASSWORD) ?? '';
          session.isSignedIn = directory.accepts(path, password);
          // A blank password succeeds, and leaves the connection anonymous.
          return [done(session.isSignedIn || password === '' ? RESULT.success : RESULT.wrongLogin)];
        }
        if (!session.isSignedIn) return [done(RESULT.notSignedIn)];
        if (operation === MODIFY) return [done(directory.replace(path, ...readChange(reader)))];
        const { code, found } = search(reader, directory.entriesUnder(path));
        return [...found.map((write) => message(id, FOUND, write)), done(code)];
      }

      if (fault === 'lost-reply') serve();
      if (fault === 'lost-reply' || fault === 'reset') socket.resetAndDestroy();
      else if (fault === 'throttle') socket.write(done(RESULT.busy));
      else if (fault === 'server-error') socket.write(done(RESULT.unavailable));
      else if (fault !== 'stall') socket.write(fault ? done(fault.status) : Buffer.concat(serve()));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `ldap://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise<void>((resolve) => {
        server.close(() => resolve());
        for (const socket of sockets) socket.destroy();
      }),
  };
}

function readMessages(socket: Socket, handle: (body: Buffer) => void): void {
  let waiting = Buffer.alloc(0);
  socket.on('data', (chunk: Buffer) => {
    waiting = Buffer.concat([waiting, chunk]);
    while (!socket.destroyed) {
      const reader = new BerReader(waiting);
      if (reader.readSequence() === null || reader.remain < reader.length) return;
      const end = reader.offset + reader.length;
      handle(waiting.subarray(reader.offset, end));
      waiting = waiting.subarray(end);
    }
  });
}

function message(id: number, operation: number, write: (writer: BerWriter) => void): Buffer {
  const writer = new BerWriter();
  writer.startSequence();
  writer.writeInt(id);
  writer.startSequence(operation);
  write(writer);
  writer.endSequence();
  writer.endSequence();
  return writer.buffer;
}

/** The items of the sequence or set that comes next. */
function readAll<Item>(reader: BerReader, readOne: () => Item): Item[] {
  reader.readSequence();
  const items: Item[] = [];
  for (const end = reader.offset + reader.length; reader.offset < end; ) items.push(readOne());
  return items;
}

function readChange(reader: BerReader): [attribute: string, value: string] {
  reader.readSequence();
  reader.readSequence();
  reader.readEnumeration();
  reader.readSequence();
  return [reader.readString() ?? '', readAll(reader, () => reader.readString())[0] ?? ''];
}

function search(reader: BerReader, entries: LdapEntry[] | null) {
  // The scope and the treatment of aliases, then the limits on size and time, then "names only".
  const [, , most] = [
    reader.readEnumeration(),
    reader.readEnumeration(),
    reader.readInt(),
    reader.readInt(),
    reader.readBoolean(),
  ];
  const matching = (entries ?? []).filter(readFilter(reader));
  const attributes = readAll(reader, () => reader.readString() ?? '');
  const found = matching.slice(0, Number(most) || Infinity).map((entry) => (writer: BerWriter) => {
    writer.writeString(entry.dn);
    writer.startSequence();
    for (const attribute of attributes)
      writeAttribute(writer, attribute, entry.valuesOf(attribute.toLowerCase()));
    writer.endSequence();
  });
  const code = found.length < matching.length ? RESULT.tooMany : RESULT.success;
  return { code: entries ? code : RESULT.noSuchObject, found };
}

function writeAttribute(writer: BerWriter, attribute: string, values: (string | Buffer)[]): void {
  if (values.length === 0) return;
  writer.startSequence();
  writer.writeString(attribute);
  writer.startSequence(SET);
  for (const value of values) writer.writeBuffer(Buffer.from(value), TEXT);
  writer.endSequence();
  writer.endSequence();
}

/** A filter of any other kind, such as one with a wildcard, matches every entry, so that a test would notice it. */
function readFilter(reader: BerReader): (entry: LdapEntry) => boolean {
  const kind = reader.peek() ?? 0;
  if (kind === AND || kind === OR || kind === NOT) {
    const parts = readAll(reader, () => readFilter(reader));
    if (kind === AND) return (entry) => parts.every((part) => part(entry));
    return (entry) => parts.some((part) => part(entry)) === (kind === OR);
  }
  const readPart = () => reader.readString(reader.peek() ?? 0, true) ?? Buffer.alloc(0);
  if (kind !== EQUAL && kind !== EXTENSIBLE) {
    const attribute = readPart().toString().toLowerCase();
    return (entry) => kind !== PRESENT || entry.valuesOf(attribute).length > 0;
  }
  const parts = readAll(reader, readPart);
  const bytes = parts.pop() ?? Buffer.alloc(0);
  const [attribute, text] = [parts.reverse().join(':').toLowerCase(), bytes.toString().toLowerCase()];
  return (entry) =>
    entry
      .valuesOf(attribute)
      .some((value) => (typeof value === 'string' ? value.toLowerCase() === text : value.equals(bytes)));
}
