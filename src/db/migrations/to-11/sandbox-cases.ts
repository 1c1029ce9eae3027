/** Only the wording of its findings' first reason told that a case came from the vendor's sandbox. */
export const sandboxCases = `
  CREATE TABLE sandbox_cases (case_id INTEGER PRIMARY KEY REFERENCES cases ON DELETE CASCADE) STRICT;
  INSERT INTO sandbox_cases SELECT DISTINCT case_id FROM case_counts WHERE reasons GLOB '[[]"MADE-UP DATA*';
`;
