-- Is each candidate better than the baseline? A row for each pair of runs, metric, task or slice.
-- Runs whose inputs differ get the verdict "refused" and no figures, unless best_effort is set.
-- include: runs_compared
-- include: items_compared
-- param: by           texts?       further rows for each type, split or value of these fields
-- param: pooled       bool=false   in a suite, count items equally, not tasks
-- param: equal_slices bool=false   in the overall row, count the slices of by equally
-- param: alpha        rate=0.05    the significance level
-- param: worst        numbers?     each metric's worst possible value, such as {"rating": 1}
-- param: corrected_by measure?     labels on a random sample, to take a judge's bias out with
-- param: gate         margins?     margins by metric, such as {"accuracy": 0.01}
-- param: gate_each    margins?     the same for each task or slice
-- data: inputs_notes, notes, gate_notes, good_sign, test, plan, field, is_main

-- include: blocks(:by, :equal_slices)

-- include: grouped

-- include: verdicts(grouped, :alpha, :alpha, :pooled, :worst, :corrected_by)

-- The gate. The first rule that holds gives an outcome and a reason, which may be plain text.
-- Put a rule of your own first. It then sees every row, even those that no margin is for.
-- compare exits with 0 for pass, 2 for invalid, 4 for regression and 5 for insufficient.
CREATE TEMP TABLE gates AS
WITH gated AS MATERIALIZED (
  SELECT *, gate_margin(result, :gate, :gate_each) AS margin,
         gate_misuse(result, :gate, :gate_each) AS misuse -- such as a margin that cannot fail
  FROM verdicts WHERE plan != 'refused' AND coalesce(:gate, :gate_each) IS NOT NULL)
SELECT test, CASE
  WHEN misuse IS NOT NULL THEN json_array('invalid', misuse)
  WHEN margin IS NULL THEN iif(lost_tasks IS NOT NULL, json_array('insufficient', lost_tasks))
  WHEN verdict IN ('worse', 'leans-worse') AND p IS NOT NULL AND gain < -margin
    THEN json_array('regression', note('beyond_margin', -gain, margin))
  WHEN obstacle IS NOT NULL THEN json_array('insufficient', obstacle) -- such as a stale reference
  -- safe_gain is the interval's bad end, with each item that was not tested against the candidate.
  WHEN n >= 6 AND safe_gain >= -margin THEN json_array('pass', note('within_margin', margin))
  WHEN doubtful > 0
    THEN json_array('insufficient', note('doubtful_items', doubtful, -safe_gain, margin))
  WHEN verdict = 'same' AND same_outputs(result) -- equal scores alone could be chance
    THEN json_array('pass', note('identical_outputs'))
  WHEN p IS NULL THEN json_array('insufficient', note('not_tested'))
  WHEN n < 6 THEN json_array('insufficient', note('too_few_units', n))
  ELSE json_array('insufficient', note('allows_loss', -least_gain, margin))
END AS decision, iif(slice IS NULL, ( -- A whole row names the losses that it could hide.
  SELECT note('worse_slices', group_concat(note('slice_change', slice, -gain), '' ORDER BY gain))
  FROM gated s WHERE s.pair = g.pair AND g.metric IN (s.metric, iif(s.is_main, 'main'))
    AND s.slice IS NOT NULL AND s.verdict IN ('worse', 'leans-worse') HAVING count(*))) AS hidden
FROM gated g;

-- Notes are JSON, and words() spells them out. Untested metrics come last.
SELECT baseline, candidate, metric, reference, inputs, n, only_baseline, only_candidate,
       baseline_value, candidate_value, delta, ci_low, ci_high, p, p_adjusted, method, wins, losses,
       detectable, verdict, words(notes(caveat, notes)) AS note, slice,
       words(note('causes', inputs_notes)) AS inputs_note, decision ->> 0 AS gate,
       words(gate_notes) AS gate_reason, errored_baseline, errored_candidate, edited,
       not_run_baseline, not_run_candidate, inputs_notes, notes, gate_notes, good_sign, test,
       plan, field, is_main
FROM verdicts LEFT JOIN (
  SELECT *, notes(decision ->> 1, hidden) AS gate_notes FROM (
    SELECT test, hidden, iif(json_valid(decision), decision, json_array(decision)) AS decision
    FROM gates WHERE decision IS NOT NULL)) USING (test)
ORDER BY pair, min(method = 'untested') OVER (PARTITION BY pair, metric, reference),
         iif(instr(baseline, '*'), NULL, reference) NULLS LAST, metric = 'main', metric,
         slice IS NULL, kind, field, lowest, slice, test;
