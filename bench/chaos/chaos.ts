import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { SECOND } from '../../src/base/time.ts';
import type { CaseEvent } from '../../src/cases/event.ts';
import { databasePath } from '../../src/db/database.ts';
import { type Random, seededRandom } from '../../src/simulator/data/random.ts';
import type { Receiver } from '../../test/support/receiver.ts';
import type { Arrival, CaseRecord } from './audit.ts';
import { auditCases, auditMail, auditWebhook, isClean } from './audit.ts';
import { type ActionRecord, auditActions } from './audit-actions.ts';
import { auditSlack, type SlackRecord } from './audit-slack.ts';
import { caseIdOf, PRESSER } from './presses.ts';
import { type EngineName, FOR_SLACK, openStage, type Stage } from './stage.ts';

/** A worker that has not come to the moment chosen for its death by then is killed wherever it is. */
const LONGEST_LIFE = 2 * SECOND;
/** Runs of `once` after the storm. One can leave work undone, such as a read that began during it. */
const SETTLING_RUNS = 5;

export interface ChaosOptions {
  engine: EngineName;
  seed: number;
  kills: number;
  records: number;
  /** Ends the run, which then rejects. */
  signal: AbortSignal;
}

export type Report = Awaited<ReturnType<typeof runChaos>>;

export async function runChaos({ engine, seed, kills, records, signal }: ChaosOptions) {
  const stage = await openStage(engine, seed, records);
  const dice = seededRandom(seed);
  const tally = {
    kills: 0,
    midRequest: 0,
    midRead: 0,
    midDelivery: 0,
    midAction: 0,
    midWork: 0,
    redisFaults: 0,
  };
  try {
    await settle(stage, signal);
    stage.weather.isStormy = true;
    while (tally.kills < kills) {
      stage.removeOldStealerRows();
      stage.plantUpTo(Math.ceil((records * (tally.kills + 1)) / kills));
      const startedAt = Date.now();
      const [{ redisFaults }] = await Promise.all([
        liveAndDie(stage, dice, signal),
        tally.kills % 4 === 0 && addNote(stage),
      ]);
      const cut = workCutShort(stage, startedAt);
      tally.kills += 1;
      tally.redisFaults += redisFaults;
      for (const what of ['midRequest', 'midRead', 'midDelivery', 'midAction'] as const)
        tally[what] += cut[what];
      tally.midWork += Math.max(...Object.values(cut));
    }
    stage.weather.isStormy = false;
    const beforeCalm = audit(stage).webhook;
    await settle(stage, signal);
    const { injected, planted, vendor } = stage;
    return {
      engine,
      records: planted.length,
      deliveredInStorm: planted.length - beforeCalm.lost,
      ...stage.roughness,
      ...tally,
      injected,
      throttled: vendor.stats.throttled,
      ...audit(stage),
    };
  } finally {
    await stage.close();
  }
}

/** Why a run proves nothing, or shows a fault. */
export function failuresOf({ webhook, mail, cases, slack, actions, kills, midWork }: Report): string[] {
  return [
    ...(isClean(webhook) ? [] : ['the webhook did not get every record exactly once']),
    ...(isClean(mail) ? [] : ['the mailbox did not get every record exactly once']),
    ...(isClean(cases) ? [] : ['a case or an event was lost or doubled']),
    ...(slack.lost + slack.repeated > 0 ? ['a message or a press in Slack was lost or doubled'] : []),
    ...(actions.unsettled + actions.lost + actions.repeated > 0
      ? ['an action was left unsettled, lost or doubled']
      : []),
    ...(actions.outsideRails > 0 ? ['an action was made outside the rails'] : []),
    ...(midWork >= kills / 2 ? [] : ['fewer than half of the kills landed in the middle of work']),
  ];
}

/** Starts a worker, sometimes with `once` beside it, and kills it around a request chosen by the dice. */
async function liveAndDie(stage: Stage, dice: Random, signal: AbortSignal) {
  const server = dice.pick(['vendor', 'vendor', 'webhook', 'webhook', 'mail', 'slack', 'action']);
  const count = dice.between(1, server === 'vendor' ? 40 : server === 'mail' || server === 'slack' ? 1 : 4);
  const delayMs = dice.pick([0, dice.between(1, 10)]);
  const redisFault = dice.pick(['flush', 'restart', 'restart empty', 'none', 'none', 'none']);
  // `once` sends the mail that a worker in a flood would hold back for its next summary.
  const hasCompany = server === 'mail' || dice.fraction() < 0.1;

  const processes = [stage.start('run'), ...(hasCompany ? [stage.start('once')] : [])];
  await requests(stage, 'vendor', 1, 5 * LONGEST_LIFE);
  if (redisFault === 'flush') await stage.redis?.command('FLUSHALL');
  else if (redisFault !== 'none') await stage.redis?.restart({ emptied: redisFault === 'restart empty' });
  await requests(stage, server, count, LONGEST_LIFE, () => {
    // At once, so that the request is never acknowledged.
    if (delayMs === 0) for (const bin of processes) void bin.stop('SIGKILL');
  });
  await sleep(delayMs);

  const [worker] = await Promise.all(processes.map((bin) => bin.stop('SIGKILL')));
  signal.throwIfAborted();
  if (worker?.signal !== 'SIGKILL') throw new Error(`The worker ended by itself:\n${worker?.stderr}`);
  return { redisFaults: stage.redis && redisFault !== 'none' ? 1 : 0 };
}

/** A person works beside the dying worker. */
async function addNote({ start, notes }: Stage): Promise<void> {
  const note = `Note ${notes.length}`;
  const { status, stderr } = await start('ack', `C-${1 + (notes.length % 10)}`, '--note', note).exited;
  if (status !== 0) throw new Error(`A command failed:\n${stderr}`);
  notes.push(note);
}

/** Waits for so many requests to one server, or for `patienceMs`. `onLast` runs before the last is answered. */
function requests(
  { traffic }: Stage,
  server: string,
  count: number,
  patienceMs: number,
  onLast?: () => void,
) {
  return new Promise<void>((resolve) => {
    let seen = 0;
    const timeout = setTimeout(finish, patienceMs);
    traffic.on(server, onRequest);

    function onRequest(): void {
      if (++seen < count) return;
      onLast?.();
      finish();
    }
    function finish(): void {
      clearTimeout(timeout);
      traffic.off(server, onRequest);
      resolve();
    }
  });
}

/** What the dead process had begun and not finished, each as 0 or 1. It only reads, so it repairs nothing. */
function workCutShort({ dataDir }: Stage, startedAt: number) {
  const database = new Sqlite(databasePath(dataDir), { readonly: true });
  try {
    const exists = (rows: string) =>
      Number(database.prepare(`SELECT EXISTS (SELECT 1 FROM ${rows})`).pluck().get({ startedAt }));
    return {
      midRequest: exists(
        `state WHERE key = 'gate' AND value ->> 'inFlight' AND value ->> 'repliedAt' >= :startedAt`,
      ),
      midRead: exists(`turns WHERE is_woken AND reason <> 'due' AND since >= :startedAt`),
      midDelivery: exists(
        `messages WHERE state = 'pending' AND attempts > 0 AND last_error IS NULL AND created_at >= :startedAt`,
      ),
      midAction: exists(`actions WHERE state = 'sent' AND sent_at >= :startedAt`),
    };
  } finally {
    database.close();
  }
}

/** Runs `once` until it has left nothing undone twice in a row, so that a repeat would show too. */
async function settle(stage: Stage, signal: AbortSignal): Promise<void> {
  let clean = 0;
  for (let run = 0; run < SETTLING_RUNS && clean < 2; run++) {
    const once = stage.start('once');
    const kill = () => void once.stop('SIGKILL');
    signal.addEventListener('abort', kill);
    const { status } = await once.exited;
    signal.removeEventListener('abort', kill);
    signal.throwIfAborted();
    clean = status === 0 ? clean + 1 : 0;
  }
}

// A receiver that answered with an error has not kept the request. One whose answer was cut off has.
function keptBy({ requests }: Receiver): Arrival[] {
  return requests
    .filter(({ status }) => status === 200 || status === null)
    .map(({ headers, body }) => ({ id: String(headers['webhook-id']), content: body }));
}

function recordIn(dataDir: string): CaseRecord & Pick<ActionRecord, 'actions'> {
  const database = new Sqlite(databasePath(dataDir), { readonly: true });
  try {
    return {
      cases: database
        .prepare<[], CaseRecord['cases'][0]>('SELECT id, kind, join_key || organisation AS key FROM cases')
        .all(),
      casesOfFindings: database.prepare<[], number>('SELECT DISTINCT case_id FROM findings').pluck().all(),
      events: database.prepare<[], CaseEvent>('SELECT seq, case_id AS caseId, type, note FROM events').all(),
      actions: database
        .prepare<[], ActionRecord['actions'][0]>('SELECT username, state, reason, sends, event FROM actions')
        .all(),
    };
  } finally {
    database.close();
  }
}

function slackRecordOf({ dataDir, slack, pressed }: Stage): SlackRecord {
  const database = new Sqlite(databasePath(dataDir), { readonly: true });
  try {
    return {
      cases: database
        .prepare<object, number>('SELECT id FROM cases WHERE kind = :kind AND organisation = :organisation')
        .pluck()
        .all(FOR_SLACK),
      events: database
        .prepare<[string], string>("SELECT concat_ws(' ', case_id, type, note) FROM events WHERE actor = ?")
        .pluck()
        .all(PRESSER.name),
      messages: slack.messages.map((message) => ({
        key: message.metadata?.event_payload.key ?? '',
        caseId: caseIdOf(message),
      })),
      pressed,
    };
  } finally {
    database.close();
  }
}

function audit(stage: Stage) {
  const { planted, notes, dataDir, hook, updates, mailbox, directories, infections, perHour } = stage;
  const record = recordIn(dataDir);
  const changes = Object.entries(directories).flatMap(([domain, { changes }]) =>
    changes.map((change) => ({ ...change, domain })),
  );
  return {
    cases: auditCases(record, notes, keptBy(updates)),
    actions: auditActions(infections, perHour, { ...record, changes }),
    slack: auditSlack(slackRecordOf(stage)),
    webhook: auditWebhook(planted, keptBy(hook)),
    mail: auditMail(
      planted,
      mailbox.mails.map(({ messageId, text }) => ({ id: messageId, content: text })),
    ),
  };
}
