import { type Severity, severityRank } from '../core/finding.ts';
import type { Database } from './database.ts';
import { FINDING_COLUMNS, type FindingRow, fromFindingRow, type StoredFinding } from './finding-row.ts';
import { fromGroupSizeRow, type GroupSize, type GroupSizeRow } from './groups.ts';

export interface Item {
  channel: string;
  finding: number;
  groupKey: string;
  severity: Severity;
  queuedAt: number;
  /** The read that may bring more of this group, and how long the group waits for it at most. */
  hold: { by: string; until: number } | null;
}

interface Backlog {
  channel: string;
  count: number;
  oldestAt: number;
}

/** Findings that wait to be sealed into a message. */
export function createItems({ sql }: Database) {
  return {
    add({ channel, finding, groupKey, severity, queuedAt, hold }: Item): void {
      const insert = sql('INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?)');
      insert.run(
        channel,
        finding,
        groupKey,
        severityRank(severity),
        queuedAt,
        hold?.by ?? null,
        hold?.until ?? 0,
      );
    },

    release(heldBy: string, from: Severity = 'low'): void {
      const update = sql(
        'UPDATE items SET held_by = NULL, held_until = 0 WHERE held_by = ? AND severity >= ?',
      );
      update.run(heldBy, severityRank(from));
    },

    any: (channel: string): boolean =>
      sql('SELECT 1 FROM items WHERE channel = ?').get(channel) !== undefined,

    /** Groups with an item that is not held at `now`, worst first. */
    readyGroups(channel: string, now: number): GroupSize[] {
      const select = sql<GroupSizeRow>(`
        SELECT group_key AS key, max(severity) AS severity, count(*) AS count FROM items WHERE channel = ?
        GROUP BY 1 HAVING min(held_until) <= ? ORDER BY 2 DESC, min(finding)
      `);
      return select.all(channel, now).map(fromGroupSizeRow);
    },

    removeGroup(channel: string, groupKey: string): void {
      sql('DELETE FROM items INDEXED BY items_by_group WHERE channel = ? AND group_key = ?').run(
        channel,
        groupKey,
      );
    },

    /** Removes the worst items, held or not, and answers their findings. */
    takeWorst(channel: string, limit: number): StoredFinding[] {
      const select = sql<FindingRow>(`
        SELECT ${FINDING_COLUMNS} FROM findings
        WHERE seq IN (SELECT finding FROM items WHERE channel = ? ORDER BY severity DESC, finding LIMIT ?)
        ORDER BY severity DESC, seq
      `);
      const rows = select.all(channel, limit);
      for (const { seq } of rows)
        sql('DELETE FROM items WHERE channel = ? AND finding = ?').run(channel, seq);
      return rows.map(fromFindingRow);
    },

    /** For a channel whose scope has narrowed while they waited. */
    removeOutside(channel: string, domains: string[]): void {
      sql(`
        DELETE FROM items WHERE channel = ?
          AND (SELECT domain FROM findings WHERE seq = finding) NOT IN (SELECT value FROM json_each(?))
      `).run(channel, JSON.stringify(domains));
    },

    removeAll: (channel: string): number => sql('DELETE FROM items WHERE channel = ?').run(channel).changes,

    backlogs: () =>
      sql<Backlog>(
        'SELECT channel, count(*) AS count, min(queued_at) AS oldestAt FROM items GROUP BY 1',
      ).all(),
  };
}
