-- The gate's outcome for each comparison. param('gate') is a JSON object of
-- margins by metric, where '' stands for the only metric.
CREATE TEMP VIEW gates AS
WITH margins AS (
  SELECT *, coalesce((SELECT value FROM json_each(param('gate')) WHERE key COLLATE NOCASE IN (metric, '') ORDER BY key DESC), 0) AS margin,
         min(metric) OVER () != max(metric) OVER () AND EXISTS (SELECT 1 FROM json_each(param('gate')) WHERE key = '') AS ambiguous
  FROM comparisons),
judged AS (
  SELECT *, CASE
    WHEN param('gate') IS NULL OR plan = 'refused' THEN NULL
    WHEN ambiguous THEN 'invalid: a bare margin needs just one metric, so name it as METRIC=MARGIN'
    WHEN coalesce(baseline_items, candidate_items) IS NULL THEN format('invalid: %s has no per-item values', coalesce(metric, 'the comparison'))
    WHEN good_sign = 0 THEN format('invalid: %s has no direction, or opposite ones in the two runs; set it at import with --higher-is-better or --lower-is-better', metric)
    WHEN verdict = 'worse' AND p IS NOT NULL AND gain < -margin THEN format('regression: worse by %.4g, beyond the margin of %g', -gain, margin)
    WHEN inputs = 'different' THEN 'insufficient: the inputs differ'
    WHEN only_baseline + lost_repeats > 0 THEN
      format('insufficient: the candidate lacks %d of the baseline''s values', only_baseline + lost_repeats)
    WHEN n >= 6 AND least_gain >= -margin THEN format('pass: the interval''s bad end is within the margin of %g', margin)
    WHEN verdict = 'same' AND plan = 'paired' AND (baseline_id = candidate_id OR (
           SELECT count(*) > 0 AND min(coalesce(b.output_id = c.output_id, 0))
           FROM outputs b LEFT JOIN outputs c ON c.step_id = m.candidate_id AND c.item_id = b.item_id AND c.repeat = b.repeat
           WHERE b.step_id = m.baseline_id AND b.output_id IS NOT NULL)) THEN 'pass: the outputs are identical'
    WHEN p IS NULL THEN 'insufficient: it could not be tested'
    WHEN n < 6 THEN format('insufficient: %d units are fewer than 6', n)
    ELSE format('insufficient: the interval allows a loss of %.4g, beyond the margin of %g', -least_gain, margin)
  END AS judgement
  FROM margins m)
SELECT *, substr(judgement, 1, instr(judgement, ':') - 1) AS gate, substr(judgement, instr(judgement, ':') + 2) AS gate_reason
FROM judged;
