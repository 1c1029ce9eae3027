import { createAlertLog } from '../alerts/outbox/alert-log.ts';
import { createIncidents } from '../alerts/outbox/incident-table.ts';
import { createItems } from '../alerts/outbox/items.ts';
import { createMessages } from '../alerts/outbox/messages.ts';
import { createTold } from '../alerts/outbox/told.ts';
import { createEvents } from '../cases/history.ts';
import { createCaseList } from '../cases/list.ts';
import { createCaseLog } from '../cases/log.ts';
import { createMachines } from '../cases/machines.ts';
import { createTriage } from '../cases/marks.ts';
import { createGroups } from '../cases/members.ts';
import { createOrganisations } from '../cases/organisations.ts';
import { createCases } from '../cases/table.ts';
import { type Database, openDatabase } from '../db/database.ts';
import { createIdRanges } from '../db/id-ranges.ts';
import { createLocks } from '../db/locks.ts';
import { MIGRATIONS } from '../db/migrations.ts';
import { createRestore } from '../db/restore.ts';
import { createState } from '../db/state.ts';
import { asStorageError } from '../db/storage-error.ts';
import { createActions } from '../directories/containment/action-table.ts';
import { createNames } from '../findings/masked-names.ts';
import { createRetention } from '../findings/retention.ts';
import { createSearch } from '../findings/search.ts';
import { createFindings } from '../findings/seen-set.ts';
import { createTotals } from '../findings/totals.ts';
import { createCoverage } from '../health/coverage/table.ts';
import { createBaselines } from '../polling/baseline/table.ts';
import { createLists } from '../polling/tracker/list-table.ts';
import { createStreams } from '../polling/tracker/stream-table.ts';
import { createRepeats } from '../reports/report/repeats.ts';
import { createReportedMonths } from '../reports/report/reported-months.ts';
import { createErasure } from './erasure/table.ts';

export type Store = ReturnType<typeof createStore>;

/** @throws StorageError */
export function openStore(dataDir: string): Store {
  try {
    return createStore(dataDir, openDatabase(dataDir, MIGRATIONS), createLocks(dataDir));
  } catch (error) {
    throw asStorageError(error, dataDir) ?? error;
  }
}

export function createStore(dataDir: string, database: Database, locks: ReturnType<typeof createLocks>) {
  return {
    dataDir,
    write: database.write,
    /** Several reads that see the database at one moment. */
    read: <Result>(work: () => Result): Result => database.connection.transaction(work)(),
    withLock: locks.hold,
    ...createState(database),
    streams: createStreams(database),
    lists: createLists(database),
    baselines: createBaselines(database),
    findings: createFindings(database),
    names: createNames(database),
    search: createSearch(database),
    triage: createTriage(database),
    groups: createGroups(database),
    cases: createCases(database),
    caseList: createCaseList(database),
    machines: createMachines(database),
    events: createEvents(database),
    told: createTold(database),
    totals: createTotals(database),
    organisations: createOrganisations(database),
    items: createItems(database),
    messages: createMessages(database),
    incidents: createIncidents(database),
    actions: createActions(database),
    coverage: createCoverage(database),
    caseLog: createCaseLog(database),
    alertLog: createAlertLog(database),
    repeats: createRepeats(database),
    reportedMonths: createReportedMonths(database),
    retention: createRetention(database),
    erasure: createErasure(database),
    restore: createRestore(database),
    idRanges: createIdRanges(database),
    close(): void {
      locks.close();
      database.connection.close();
    },
  };
}
