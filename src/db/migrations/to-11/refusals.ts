export const refusals = `
  -- The attempts that surely did not arrive. A message with no others may be replaced.
  ALTER TABLE messages ADD COLUMN refusals INTEGER NOT NULL DEFAULT 0;
  -- For a message that replaced others: since when the oldest of those had waited.
  ALTER TABLE messages ADD COLUMN waiting_since INTEGER;

  -- Only the last attempt's outcome was kept.
  UPDATE messages SET refusals = 1 WHERE attempts = 1 AND state = 'parked' AND last_error GLOB 'HTTP 4[0-9][0-9]:*';
`;
