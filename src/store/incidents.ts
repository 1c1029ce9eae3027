import type { Database } from './database.ts';

export interface Incident {
  channel: string;
  groupKey: string;
}

export function createIncidents({ sql }: Database) {
  return {
    open({ channel, groupKey }: Incident): void {
      sql('INSERT OR IGNORE INTO incidents VALUES (?, ?)').run(channel, groupKey);
    },

    /** Removes and answers the incidents whose group has nothing left to work on. History never opened one. */
    takeFinished: () =>
      sql<Incident>(`
        DELETE FROM incidents WHERE NOT EXISTS (
          SELECT 1 FROM group_counts
          WHERE group_key = incidents.group_key AND status IN ('open', 'acknowledged') AND NOT baseline
        )
        RETURNING channel, group_key AS groupKey
      `).all(),
  };
}
