-- Every rule of the scorecard, for every candidate. rule is the number of the
-- recommendation rule that a check decides if its result is not "pass".
CREATE TEMP TABLE checks AS
WITH primaries AS (
  SELECT c.*, m.key AS position, m.value ->> 'min_gain' AS min_gain
  FROM comparisons c, scorecard_rules r, json_each(r.primary_metrics) m WHERE m.value ->> 'metric' = c.metric),
evidence AS (
  SELECT pair, inputs, inputs_note, candidate_id, cohort_id, min(coalesce(n, 0)) AS units,
         max(coalesce(only_baseline, 0) + lost_repeats) AS lacking,
         (SELECT count(*) FROM early_items e WHERE e.pair = c.pair) AS early,
         (SELECT sum(weight) FROM guard_results g WHERE g.pair = c.pair AND g.item_id IS NOT NULL AND g.position = (
            SELECT min(position) FROM watched_metrics w WHERE w.pair = c.pair AND w.metric = 'useful_yield')) AS proposals
  FROM comparisons c GROUP BY pair),
listed (pair, rule, position, name, metric, threshold, observed, result, detail, step) AS (
  SELECT pair, iif(inputs = 'different', 0, 2), 0, 'inputs', NULL, 'identical', inputs,
         CASE inputs WHEN 'different' THEN 'refused' WHEN 'unverified' THEN 'insufficient' ELSE 'pass' END, inputs_note, candidate_id
  FROM evidence
  UNION ALL
  SELECT pair, 2, 1, 'items', NULL, '>= ' || r.min_items, units, iif(units >= r.min_items, 'pass', 'insufficient'),
         iif(units >= r.min_items, 'in ' || r.split,
             format('%d%s, fewer than the %d required', units, coalesce(' in ' || r.split, ''), r.min_items)), candidate_id
  FROM evidence, scorecard_rules r
  UNION ALL
  SELECT pair, 2, 2, 'proposals', NULL, '>= ' || r.min_proposals, proposals, iif(proposals >= r.min_proposals, 'pass', 'insufficient'),
         iif(proposals >= r.min_proposals, NULL,
             format('%s, fewer than the %d required', coalesce(CAST(proposals AS INTEGER), 'none counted'), r.min_proposals)), candidate_id
  FROM evidence, scorecard_rules r WHERE r.min_proposals > 0
  UNION ALL
  SELECT pair, 2, 3, 'missing values', NULL, '0', lacking, iif(lacking = 0, 'pass', 'insufficient'),
         iif(lacking, format('the candidate lacks %d of the baseline''s values', lacking)), candidate_id
  FROM evidence
  UNION ALL
  SELECT pair, 2, 4, 'results before the split', NULL, '0', early, iif(early = 0, 'pass', 'insufficient'),
         iif(early, format('the candidate had a result for %d items before they were given their split', early)),
         cohort_id
  FROM evidence WHERE cohort_id IS NOT NULL
  UNION ALL
  SELECT pair, 2, 5, 'outcomes', NULL, 'up to date', 'stale', 'insufficient',
         format('%s changed after the edits were matched; run evaldb repro or score', group_concat(name, ', ')), step_id
  FROM unmatched_reviews GROUP BY pair
  UNION ALL
  SELECT pair,
         CASE WHEN verdict = 'worse' THEN 1 WHEN least_gain IS NULL THEN 2
              WHEN verdict = 'better' AND least_gain > min_gain THEN 3 WHEN most_gain < min_gain THEN 4 ELSE 5 END,
         10 + position, 'primary', metric, format('better by > %g', min_gain), gain,
         CASE WHEN verdict = 'worse' THEN 'fail' WHEN least_gain IS NULL THEN 'unmeasured'
              WHEN verdict = 'better' AND least_gain > min_gain THEN 'pass' WHEN most_gain < min_gain THEN 'fail' ELSE 'undecided' END,
         CASE WHEN least_gain IS NULL THEN iif(good_sign = 0 AND p IS NOT NULL, 'it has no direction', coalesce(note, 'it could not be tested'))
              ELSE format('%s, with a gain of %.4g (%.4g to %.4g) against the %g required%s; %s', verdict, gain, least_gain, most_gain, min_gain,
                          iif(verdict = 'better' AND least_gain <= min_gain, ', which the interval does not clear', ''),
                          iif(p_adjusted IS NULL, 'too few items differ for a test', format('adjusted p = %.3g', p_adjusted))) END,
         coalesce(candidate_step, candidate_id)
  FROM primaries
  UNION ALL
  SELECT pair, iif(is_guard, iif(result = 'fail', 1, 2)), 1000 + position, iif(is_guard, 'guard', 'unguarded'), metric, threshold, observed, result,
         concat_ws(', ', iif(is_guard AND result != 'pass' AND (detail = '' OR result = 'fail' AND threshold GLOB '*per run' AND detail NOT GLOB '*unknown*'),
                             format('%.4g is not %s', observed, threshold)), nullif(detail, '')), step_id
  FROM guard_checks)
SELECT p.candidate, l.* FROM listed l JOIN run_pairs p USING (pair);
