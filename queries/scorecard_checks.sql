-- Every check behind the scorecard, with its threshold and what was observed.
-- param: experiment  text?      use an experiment's runs and rules
-- param: with_text   bool=true  quote the edits that count as harm
CREATE TEMP TABLE request AS SELECT * FROM scorecard_request;

SELECT candidate, name AS "check", metric, threshold, observed, result, nullif(detail, '') AS detail, step
FROM checks
ORDER BY pair, position;
