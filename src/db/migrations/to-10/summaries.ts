export const summaries = `
  -- The items of one batch are told as one summary. An item is ready when "held_until" is 0.
  ALTER TABLE items ADD COLUMN batch TEXT;
  DROP INDEX items_by_severity;
  DROP INDEX items_by_holder;
  CREATE INDEX items_in_line ON items (channel, held_until, severity DESC, batch, finding);
  CREATE INDEX items_by_holder ON items (held_by, batch, severity) WHERE held_by IS NOT NULL;
  CREATE INDEX items_by_batch ON items (channel, batch) WHERE batch IS NOT NULL;

  -- The first infections of each read that is under way. "holder" is a hash, so that it names no domain.
  CREATE TABLE read_tallies (holder TEXT PRIMARY KEY, tally TEXT NOT NULL) STRICT, WITHOUT ROWID;

  DROP INDEX messages_by_age;
  CREATE INDEX alerts_by_age ON messages (channel, settled_at, state) WHERE type = 'alert';

  -- An incident's "group_key" is its key at the pager, which for a summary is no group's.
  ALTER TABLE incidents ADD COLUMN delivered INTEGER NOT NULL DEFAULT 0;
  UPDATE incidents SET delivered = (channel, group_key) NOT IN (
    SELECT channel, thread FROM messages WHERE type = 'alert' AND thread IS NOT NULL
  );
  CREATE TABLE incident_groups (
    channel TEXT NOT NULL,
    incident TEXT NOT NULL,
    group_key TEXT NOT NULL,
    PRIMARY KEY (channel, incident, group_key)
  ) STRICT, WITHOUT ROWID;
  INSERT INTO incident_groups SELECT channel, group_key, group_key FROM incidents;
  CREATE TRIGGER forget_incident AFTER DELETE ON incidents BEGIN
    DELETE FROM incident_groups WHERE channel = old.channel AND incident = old.group_key;
  END;
`;
