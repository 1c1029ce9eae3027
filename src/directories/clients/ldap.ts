import { connect as connectInClear, type Socket } from 'node:net';
import { connect as connectSecurely } from 'node:tls';
import { Attribute, Change, Client, type Entry, ResultCodeError, type SearchOptions } from 'ldapts';
import { describeCertificateFailure } from '../../base/http/network-failure.ts';
import { SECOND } from '../../base/time.ts';
import { DirectoryError, Forbidden, unlessAborted } from '../directory.ts';
import { awaitTurn } from '../pace.ts';

const TIMEOUT = 10 * SECOND;
/** Far less than a firewall or a domain controller leaves a quiet connection open. */
const IDLE = 5 * SECOND;

/** By the code that Active Directory puts in the text of a refused bind. */
const BIND_ADVICE: Record<string, string> = {
  '532': "leakbell's own password has expired",
  '773': "leakbell's own account must change its password",
  '533': "leakbell's own account is disabled",
  '701': "leakbell's own account has expired",
  '775': "leakbell's own account is locked out",
};

// LDAP result codes.
const WRONG_LOGIN = 49;
const NO_RIGHTS = 50;
const NEEDS_TLS = [8, 13];
const NO_SUCH_BASE = [10, 32, 34];
const TRANSIENT = [3, 51, 52];

export interface LdapLogin {
  url: string;
  user: string;
  password: string;
}

/** One signed-in connection, which calls share while they keep coming. Every failure is a `DirectoryError`. */
export function createLdap({ url, user, password }: LdapLogin) {
  // LDAP takes a blank password for a request to be anonymous, and reports success.
  if (password.trim() === '') throw new Error('The password for Active Directory is blank');
  let held: Client | undefined;
  let opening: Promise<Client> | undefined;
  let calls = 0;
  let idle: NodeJS.Timeout | undefined;

  async function open(): Promise<Client> {
    const client = new Client({
      url,
      timeout: TIMEOUT,
      connectTimeout: TIMEOUT,
      createConnection: unreferenced(connectInClear),
      createSecureConnection: unreferenced(connectSecurely),
    });
    try {
      await client.bind(user, password);
      return client;
    } catch (error) {
      close(client);
      throw failureOf(error, 'busy');
    }
  }

  function close(client: Client): void {
    if (held === client) held = undefined;
    client.unbind().catch(() => {});
  }

  /** @param whenCutOff the kind of error to throw if no reply comes */
  async function use<Value>(work: (client: Client) => Promise<Value>, whenCutOff: 'busy' | 'lost') {
    clearTimeout(idle);
    calls += 1;
    try {
      // ldapts would connect again by itself, and not sign in.
      if (!held?.isBound) {
        opening ??= open().finally(() => {
          opening = undefined;
        });
        held = await opening;
      }
      const client = held;
      return await work(client).catch((error: unknown) => {
        // A connection that has just broken still counts as signed in.
        if (!(error instanceof ResultCodeError)) close(client);
        throw failureOf(error, whenCutOff);
      });
    } finally {
      calls -= 1;
      if (calls === 0) idle = setTimeout(() => held && close(held), IDLE).unref();
    }
  }

  return {
    /** References to other domains are not followed. */
    async search(base: string, options: SearchOptions, signal?: AbortSignal): Promise<Entry[]> {
      await awaitTurn();
      return unlessAborted(
        use(async (client) => (await client.search(base, options)).searchEntries, 'busy'),
        signal,
        'the directory did not answer in time',
      );
    },

    replace(dn: string, type: string, value: string): Promise<void> {
      const change = new Change({
        operation: 'replace',
        modification: new Attribute({ type, values: [value] }),
      });
      return use((client) => client.modify(dn, change), 'lost');
    },
  };
}

/** An idle connection must not keep a command from exiting. While a call waits, its timeout keeps the process alive. */
function unreferenced<Connect extends (...where: never[]) => Socket>(connect: Connect): Connect {
  return ((...where) => connect(...where).unref()) as Connect;
}

/** It quotes only codes, since the server's words may repeat a name. */
function failureOf(error: unknown, whenCutOff: 'busy' | 'lost'): DirectoryError {
  if (!(error instanceof ResultCodeError)) {
    const certificate = error instanceof Error ? describeCertificateFailure(error) : undefined;
    const code = error instanceof Error && 'code' in error ? ` (${error.code})` : '';
    return new DirectoryError(
      whenCutOff,
      certificate ??
        `the domain controller did not answer${code}; check url and the firewall, and that it has a certificate for LDAPS`,
    );
  }
  const { code, message } = error;
  const refused = (why: string) => new DirectoryError('refused', `${why} (LDAP result ${code})`);
  if (TRANSIENT.includes(code))
    return new DirectoryError('busy', `the directory is busy (LDAP result ${code})`, SECOND);
  if (code === NO_RIGHTS)
    return new Forbidden(
      "it takes the right to write pwdLastSet, which cannot be delegated for an admin's account (LDAP result 50)",
    );
  if (code === WRONG_LOGIN)
    return refused(
      BIND_ADVICE[/data (\w+)/.exec(message)?.[1] ?? ''] ??
        'the sign-in was refused; check user and password',
    );
  if (NEEDS_TLS.includes(code))
    return refused('the domain controller wants an encrypted connection; use ldaps:// in url');
  return refused(
    NO_SUCH_BASE.includes(code)
      ? 'the domain has no such container; check baseDn'
      : 'the directory refused the request',
  );
}
