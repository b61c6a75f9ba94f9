-- Compares two runs within each type, split or value of a field, adjusted for the number of slices.
-- A verdict in one slice and none in another does not show that the two slices differ.
-- Its p_adjusted is below that of compare --by, whose slices share alpha with the other rows.
-- missing counts a slice's items that lack a value in either run.
-- param: baseline     suites       to compare against: runs, or patterns such as old.*
-- param: candidate    suites       under test
-- param: by           text=type    type, split, or a field such as subject or source.language
-- param: metric       metrics?     only these
-- param: reference    text?        only this reference, where a metric has several
-- include: items_compared
-- param: alpha        rate=0.05    the significance level
-- param: worst        numbers?     each metric's worst possible value, such as {"rating": 1}
-- heading: baseline, candidate, inputs, metric, reference, by
-- detail: missing, baseline_value, candidate_value, p, method
-- data: notes

-- include: blocks(:by, 0)

-- include: grouped

-- A metric that cannot be paired keeps its one row, whose note says why it has no slices.
CREATE TEMP TABLE sliced AS
SELECT g.* FROM grouped g JOIN blocks b ON b.block = g.blocks ->> 0
WHERE g.overall IS NULL AND (g.field IS NOT NULL OR b.plan != 'paired' OR :by = 'task' AND g.slice IS NOT NULL);

-- include: verdicts(sliced, :alpha, :alpha, 0, :worst, NULL)

-- include: worth_showing

WITH noted AS (
  SELECT *, notes(iif(inputs = 'different', caveat), notes) AS all_notes
  FROM shown)
SELECT baseline, candidate, inputs, metric, reference, :by AS "by", slice, n, only_baseline + only_candidate + in_neither AS missing,
       baseline_value, candidate_value, delta, ci_low, ci_high, p, p_adjusted, method, verdict, words(all_notes) AS note, all_notes AS notes
FROM noted ORDER BY pair, metric, reference, gain NULLS LAST, slice;
