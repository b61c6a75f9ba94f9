-- Every check behind the scorecard, with its threshold and what was observed.
-- data: notes
-- param: experiment  text?      use an experiment's runs and rules
-- param: with_text   bool=true  quote the edits that count as harm

-- include: checks

SELECT candidate, name AS "check", metric, threshold, observed, result, nullif(words(details), '') AS detail, checks.step, details AS notes
FROM checks JOIN candidates USING (pair)
ORDER BY pair, position, checks.rowid;
