import type { Step } from '../step.ts';

/** The decisions on several cases at once share their time and their actor, and confirm none of them. */
export const confirmedLookalikes: Step = `
  ALTER TABLE cases ADD COLUMN confirmed_at INTEGER;
  CREATE INDEX cases_confirmed ON cases (id) WHERE confirmed_at IS NOT NULL;
  WITH alone AS MATERIALIZED (
    SELECT case_id, at, max(seq) AS seq FROM events
    WHERE type IN ('acknowledged', 'resolved') AND actor <> 'leakbell'
    GROUP BY at, actor HAVING count(DISTINCT case_id) = 1
  )
  UPDATE cases SET confirmed_at = alone.at FROM alone
  WHERE alone.case_id = cases.id AND kind = 'lookalike' AND status IN ('acknowledged', 'resolved')
    AND NOT EXISTS (SELECT 1 FROM events WHERE case_id = cases.id AND seq > alone.seq AND type = 'dismissed');
`;
