import { z } from 'zod';
import { type Clock, happenedWithin, MINUTE } from '../../base/time.ts';
import type { Details } from '../directory.ts';
import { type Calls, createOptionalReads } from './calls.ts';

// Entra ID's report of who is an admin and who has MFA allows only five requests in ten seconds. So the admins are
// listed in one request, and a single user is asked for only while the limit allows.

export const READ_REPORT = 'AuditLog.Read.All';
const PATH = '/reports/authenticationMethods/userRegistrationDetails';
/** The report itself lags by hours. */
const LIST_LIFE = 15 * MINUTE;

const row = z.object({
  id: z.string(),
  isAdmin: z.boolean().nullish(),
  isMfaRegistered: z.boolean().nullish(),
});
/** The reference shows one user's row both bare and wrapped. */
const oneRow = z.union([z.object({ value: row }).transform(({ value }) => value), row]);
const page = z.object({ value: z.array(row), '@odata.nextLink': z.string().nullish() });

type Row = z.output<typeof row>;

export function createReport({ read }: Calls, clock: Clock) {
  const attempt = createOptionalReads(clock);
  let list: { at: number; admins: Row[] | null } | undefined;
  // Only lookups with one signal share a request. Background lookups wait for an alert's, so sharing between those would deadlock.
  const listings = new WeakMap<AbortSignal, ReturnType<typeof listAdmins>>();

  const readOne = (id: string, signal: AbortSignal) =>
    read({ permission: READ_REPORT, path: `${PATH}/${id}` }, oneRow, [404], signal);

  /** Null if Graph refuses the filter, which its reference does not promise, or if the admins fill more than one page. */
  function listAdmins(signal: AbortSignal) {
    const call = { permission: READ_REPORT, path: PATH, query: { $filter: 'isAdmin eq true' } };
    return attempt(async () => {
      const found = await read(call, page, [400], signal);
      return found && !found['@odata.nextLink'] ? found.value : null;
    });
  }

  async function adminList(signal: AbortSignal): Promise<Row[] | null> {
    if (list && happenedWithin(list.at, LIST_LIFE, clock.now())) return list.admins;
    const listing = listings.get(signal) ?? listAdmins(signal).finally(() => listings.delete(signal));
    listings.set(signal, listing);
    const answer = await listing;
    if (!('value' in answer)) return null;
    list = { at: clock.now(), admins: answer.value };
    return list.admins;
  }

  return {
    readOne,

    async detailsOf(id: string, signal: AbortSignal): Promise<Details> {
      const admins = await adminList(signal);
      const listed = admins?.find((one) => one.id === id);
      if (listed) return detailsIn(listed);
      const answer = await attempt(() => readOne(id, signal));
      if ('value' in answer) return detailsIn(answer.value);
      return admins ? { admin: false } : answer;
    },
  };
}

/** The report leaves out disabled users. */
function detailsIn(found: Row | null): Details {
  return { admin: found?.isAdmin ?? undefined, mfa: found?.isMfaRegistered ?? undefined };
}
