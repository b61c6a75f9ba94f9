-- Each verdict with all that a reader should know before relying on it.
CREATE TEMP TABLE comparisons AS
SELECT *, nullif(concat_ws('; ',
  CASE inputs WHEN 'different' THEN iif(plan = 'refused', '', 'not like for like: ') || inputs_note
              WHEN 'unverified' THEN 'unverified: ' || inputs_note END,
  conditions_note,
  CASE plan
    WHEN 'one-sided' THEN
      CASE WHEN metric IS NULL THEN 'neither run has a value for any metric'
           WHEN coalesce(baseline_series, candidate_series) IS NULL THEN 'neither run has this metric'
           ELSE format('only the %s has this metric', iif(baseline_series IS NULL, 'candidate', 'baseline')) END
    WHEN 'redefined' THEN format('defined differently (%s against %s), so measure both the same way, with evaldb score or analyze',
                                 baseline_definition, candidate_definition)
    WHEN 'bounded' THEN format('some outcomes are unknown, so there are only bounds (%.4g to %.4g against %.4g to %.4g)',
                               baseline_figure, coalesce(baseline_high, baseline_figure),
                               candidate_figure, coalesce(candidate_high, candidate_figure))
    WHEN 'regrouped' THEN 'the runs put items in different clusters, so import both with the same ones'
    WHEN 'noise' THEN 'both figures are within rounding noise'
    WHEN 'other-items' THEN 'no per-item values, and the two figures cover different items'
    WHEN 'overlap' THEN 'no per-item values, so intervals were checked for overlap, which is weaker than a test and unadjusted'
    WHEN 'figures' THEN iif(split IS NULL, 'no per-item values, and no interval from 10 items or more on both sides',
                            'no per-item values to restrict to the split')
  END,
  CASE
    WHEN test IS NULL THEN NULL
    WHEN split IS NOT NULL AND cohort_id IS NULL THEN 'the runs'' dataset has no cohort, so no item has a split'
    WHEN n = 0 THEN 'no item has a value on both sides'
    WHEN delta IS NULL THEN 'a side has no figure, having no values or no weight'
    WHEN p IS NULL THEN 'a test needs at least 2 values on each side'
    WHEN verdict = 'same' THEN NULL
    WHEN NOT in_family THEN
      format('%d %s%s cannot show significance: at least %d must differ', differing,
             iif(differing < n, 'differing ', '') || iif(clustered, 'cluster', 'item'), iif(differing = 1, '', 's'), units_needed(alpha))
    WHEN p <= alpha AND p_adjusted > alpha THEN
      format('passes alone, but not after adjusting for %d tests (--metric tests a metric chosen beforehand)', family_size)
    WHEN verdict = 'inconclusive' AND (ci_low > 0 OR ci_high < 0) THEN
      'the interval excludes 0, but it is an approximation and the verdict follows the test'
    WHEN verdict != 'inconclusive' AND ci_low <= 0 AND ci_high >= 0 THEN
      'the interval includes 0, but it is an approximation and the verdict follows the test'
  END,
  iif(in_family AND (safe_low < ci_low OR safe_high > ci_high),
      format('with %s, a safer interval is %g to %g',
             iif(plan = 'unpaired', 'no spread on either side', clustered, 'skewed or unequal clusters', 'skewed differences'),
             format('%.3g', safe_low), format('%.3g', safe_high))),
  iif(verdict = 'changed' AND good_sign = 0, 'the metric has no direction'),
  iif(plan = 'paired' AND clustered, format('n counts clusters, of %d items', paired_items)),
  iif(plan = 'paired' AND only_baseline > 0, format('left out: %d with a value only in the baseline', only_baseline)),
  iif(plan = 'paired' AND only_candidate > 0, format('left out: %d with a value only in the candidate', only_candidate)),
  iif(lost_repeats > 0, format('left out: %d repeats with no value in the candidate', lost_repeats)),
  iif(in_neither > 0, format('left out: %d with a value in neither run', in_neither)),
  iif(plan != 'refused' AND baseline_failed + candidate_failed > 0,
      format('items with an error: %d in the baseline, %d in the candidate', baseline_failed, candidate_failed))
), '') AS note
FROM verdicts;
