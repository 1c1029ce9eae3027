import { hash } from 'node:crypto';
import type { Database } from '../../db/database.ts';
import { instanceIdOf } from '../../db/instance.ts';
import { type Severity, severityRank } from '../../findings/finding.ts';
import { severityAt } from '../../findings/row.ts';
import type { AppChannel } from '../channels/channel.ts';

// A post is the one message that a case has in a Slack app's channel. The table holds no name and no text.

export interface Post {
  /** Null from just before it is first sent, until it is known to have arrived. */
  ts: string | null;
  /** The outbox's message that made it. */
  message: string;
  sentAt: number;
  /** The version of the case that the post shows; 0 if that is not known. */
  version: number;
  /** The last event that was considered for its thread, and the case's severity then. */
  event: number;
  severity: Severity;
}

const THIS_ONE = 'case_id = :caseId AND channel = :channel AND place = :place';

function keyOf({ name, app }: AppChannel, caseId?: number) {
  return { caseId, channel: name, place: app.settings.channel };
}

/** It tells one channel's messages from those of any other, and of any other database, whose cases have the same ids. */
export function originOf(db: Database, { name }: AppChannel): string {
  return hash('sha256', `${instanceIdOf(db)} ${name}`).slice(0, 12);
}

export function getPost(db: Database, channel: AppChannel, caseId: number): Post | undefined {
  const row = db
    .sql<Omit<Post, 'severity'> & { severity: number }>(
      `SELECT ts, message, sent_at AS sentAt, version, event, severity FROM posts WHERE ${THIS_ONE}`,
    )
    .get(keyOf(channel, caseId));
  return row && { ...row, severity: severityAt(row.severity) };
}

/** Call it before a case's message is sent. One that takes the place of a deleted message goes on with its thread. */
export function beginPost(
  db: Database,
  channel: AppChannel,
  caseId: number,
  message: string,
  now: number,
): void {
  db.sql(`
    INSERT INTO posts (case_id, channel, place, message, sent_at, severity)
    SELECT id, :channel, :place, :message, :now, severity FROM cases WHERE id = :caseId
    ON CONFLICT DO UPDATE SET ts = NULL, message = :message, sent_at = :now
  `).run({ ...keyOf(channel, caseId), message, now });
}

/** A new post is behind, since its thread has yet to tell of what came before it. */
export function markShown(
  db: Database,
  channel: AppChannel,
  caseId: number,
  shown: { ts: string; message: string; version: number },
): void {
  db.sql(`
    UPDATE posts SET is_behind = is_behind OR ts IS NULL, ts = :ts, message = :message, version = :version WHERE ${THIS_ONE}
  `).run({ ...keyOf(channel, caseId), ...shown });
}

export function removePost(db: Database, channel: AppChannel, caseId: number): void {
  db.sql(`DELETE FROM posts WHERE ${THIS_ONE}`).run(keyOf(channel, caseId));
}

/** Notes that these cases have changed, so that their posts are brought up to date. */
export function markBehind(db: Database, caseIds: number[]): void {
  db.sql('UPDATE posts SET is_behind = 1 WHERE case_id IN (SELECT value FROM json_each(?))').run(
    JSON.stringify(caseIds),
  );
}

/** For cases that have changed without an event, as in an erasure. */
export function markOutdated(db: Database, caseIds: number[]): void {
  db.sql('UPDATE posts SET is_behind = 1, version = 0 WHERE case_id IN (SELECT value FROM json_each(?))').run(
    JSON.stringify(caseIds),
  );
}

/** Any post may have been edited in the time that a restore lost. */
export function markAllBehind(db: Database): void {
  db.sql('UPDATE posts SET is_behind = 1').run();
}

/** Cases whose post is behind, and for which no message waits: the worst open ones first, then the last to be closed. */
export function casesBehind(db: Database, channel: AppChannel, most: number): number[] {
  return db
    .sql<number>(`
      SELECT case_id FROM posts INDEXED BY posts_behind CROSS JOIN cases ON id = case_id
      WHERE is_behind AND channel = :channel AND place = :place AND ts IS NOT NULL AND NOT EXISTS (
        SELECT 1 FROM messages INDEXED BY messages_by_thread
        WHERE state = 'pending' AND channel = :channel AND thread = 'C-' || case_id
      )
      ORDER BY closed_at DESC NULLS FIRST, posts.severity DESC LIMIT +:most
    `)
    .pluck()
    .all({ ...keyOf(channel), most });
}

export function markFollowed(
  db: Database,
  channel: AppChannel,
  caseId: number,
  { event, severity, isBehind }: Pick<Post, 'event' | 'severity'> & { isBehind: boolean },
): void {
  db.sql(
    `UPDATE posts SET event = :event, severity = :severity, is_behind = :isBehind WHERE ${THIS_ONE}`,
  ).run({
    ...keyOf(channel, caseId),
    event,
    severity: severityRank(severity),
    isBehind: Number(isBehind),
  });
}
