-- Is each candidate better than the baseline? A row for each pair of runs, metric, task or slice.
-- Runs whose inputs differ get the verdict "refused" and no figures, unless best_effort is set.
-- include: runs_compared
-- include: items_compared
-- param: by           text?        a row for each type, split or value of a field
-- param: pooled       bool=false   in the overall row, count items equally, not tasks or slices
-- param: alpha        rate=0.05    the significance level
-- param: worst        numbers?     each metric's worst possible value, such as {"rating": 1}
-- param: corrected_by metric?      labels on a random sample, to take a judge's bias out with
-- param: gate         margins?     margins by metric, such as {"accuracy": 0.01}
-- param: gate_each    margins?     the same for each task or slice
-- data: inputs_notes, notes, gate_notes, good_sign, test

-- include: blocks(:by)

-- include: grouped

-- include: verdicts(grouped, :alpha, :alpha, :pooled, :worst, :corrected_by)

-- The gate. The first rule that holds gives an outcome and a reason, which may be plain text.
-- Put a rule of your own first. It then sees every row, even those that no margin is for.
-- compare exits with 0 for pass, 2 for invalid, 4 for regression and 5 for insufficient.
CREATE TEMP TABLE gates AS
WITH gated AS MATERIALIZED (
  SELECT *, json_group_array(metric) OVER alike AS metrics,
         min(metric) OVER alike != max(metric) OVER alike AS several_metrics,
         min(slice = '(none)') OVER (PARTITION BY pair) AS no_item_has_field,
         coalesce((SELECT value FROM json_each(margins) WHERE key COLLATE NOCASE
                   IN (metric, '', iif(is_main, 'main')) ORDER BY key DESC), 0) AS margin
  FROM (SELECT *, iif(slice IS NULL, :gate, :gate_each) AS margins FROM verdicts ORDER BY test)
  WHERE plan != 'refused' AND coalesce(:gate, :gate_each) IS NOT NULL
  WINDOW alike AS (PARTITION BY pair, slice))
SELECT test, CASE
  WHEN no_item_has_field THEN json_array('invalid', note('unknown_field', :by))
  WHEN :gate_each IS NOT NULL AND coalesce(slice, overall) IS NULL
    THEN json_array('invalid', note('needs_slices'))
  WHEN margins IS NULL
    THEN iif(:gate_each IS NOT NULL AND lost_tasks IS NOT NULL,
             json_array('insufficient', lost_tasks))
  WHEN margins ->> '$.""' IS NOT NULL AND several_metrics -- a margin without a metric's name
    THEN json_array('invalid', note('bare_margin', metrics))
  WHEN NOT per_item THEN json_array('invalid', note('gate_needs_items', metric))
  WHEN good_sign = 0 THEN json_array('invalid', note('gate_needs_direction', metric))
  WHEN verdict IN ('worse', 'leans-worse') AND p IS NOT NULL AND gain < -margin
    THEN json_array('regression', note('beyond_margin', -gain, margin))
  WHEN inputs = 'different' THEN json_array('insufficient', note('inputs_differ'))
  WHEN lost_tasks IS NOT NULL THEN json_array('insufficient', lost_tasks)
  WHEN only_baseline + lost_repeats > 0
    THEN json_array('insufficient', note('lacks_values', only_baseline + lost_repeats))
  WHEN n >= 6 AND least_gain >= -margin THEN json_array('pass', note('within_margin', margin))
  WHEN verdict = 'same' AND same_outputs(result) -- equal scores alone could be chance
    THEN json_array('pass', note('identical_outputs'))
  WHEN p IS NULL THEN json_array('insufficient', note('not_tested'))
  WHEN n < 6 THEN json_array('insufficient', note('too_few_units', n))
  ELSE json_array('insufficient', note('allows_loss', -least_gain, margin))
END AS decision, iif(overall IS NOT NULL, ( -- An overall row names the losses that it could hide.
  SELECT note('worse_slices', group_concat(note('slice_change', slice, -gain), '' ORDER BY gain))
  FROM gated s WHERE g.overall IN (s.metric, iif(s.is_main, 'main')) AND s.pair = g.pair
    AND s.slice IS NOT NULL AND s.verdict IN ('worse', 'leans-worse') HAVING count(*))) AS hidden
FROM gated g;

-- Notes are JSON, and words() spells them out. Untested metrics come last.
SELECT baseline, candidate, metric, reference, inputs, n, only_baseline, only_candidate,
       baseline_value, candidate_value, delta, ci_low, ci_high, p, p_adjusted, method, wins, losses,
       detectable, verdict, words(notes(caveat, notes)) AS note, slice,
       words(note('causes', inputs_notes)) AS inputs_note, decision ->> 0 AS gate,
       words(gate_notes) AS gate_reason, inputs_notes, notes, gate_notes, good_sign, test
FROM verdicts LEFT JOIN (
  SELECT *, notes(decision ->> 1, hidden) AS gate_notes FROM (
    SELECT test, hidden, iif(json_valid(decision), decision, json_array(decision)) AS decision
    FROM gates WHERE decision IS NOT NULL)) USING (test)
ORDER BY pair, min(method = 'untested') OVER (PARTITION BY pair, metric, reference),
         coalesce(slice, overall, reference) IS NULL,
         iif(coalesce(slice, overall) IS NULL, reference), metric = 'main', metric,
         overall IS NOT NULL, lowest, slice, test;
