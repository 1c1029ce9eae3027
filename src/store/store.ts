import { createActions } from './actions.ts';
import { createAlertLog } from './alert-log.ts';
import { createBaselines } from './baselines.ts';
import { createCaseList } from './case-list.ts';
import { createCaseLog } from './case-log.ts';
import { createCases } from './cases.ts';
import { createCoverage } from './coverage.ts';
import { type Database, openDatabase } from './database.ts';
import { createErasure } from './erasure.ts';
import { createEvents } from './events.ts';
import { createFindings } from './findings.ts';
import { createGroups } from './groups.ts';
import { createIdRanges } from './id-ranges.ts';
import { createIncidents } from './incidents.ts';
import { createItems } from './items.ts';
import { createLists } from './lists.ts';
import { createLocks } from './locks.ts';
import { createMachines } from './machines.ts';
import { createMessages } from './messages.ts';
import { MIGRATIONS } from './migrations.ts';
import { createNames } from './names.ts';
import { createOrganisations } from './organisations.ts';
import { createRepeats } from './repeats.ts';
import { createReportedMonths } from './reported-months.ts';
import { createRestore } from './restore.ts';
import { createRetention } from './retention.ts';
import { createSearch } from './search.ts';
import { createState } from './state.ts';
import { asStorageError } from './storage-error.ts';
import { createStreams } from './streams.ts';
import { createTold } from './told.ts';
import { createTotals } from './totals.ts';
import { createTriage } from './triage.ts';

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
