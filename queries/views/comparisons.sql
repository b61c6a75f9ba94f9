-- Each verdict, with all that a reader should know before relying on it. notes holds that as data, and note in words.
-- uses: test_parts, input_checks, run_pairs, input_notes, sampled_labels, metric_pairs, verdicts, left_out, pair_series
CREATE TEMP TABLE comparisons AS
WITH noted AS MATERIALIZED (
  SELECT v.*, p.baseline, p.candidate, p.metrics, m.part, m.is_main, l.inputs, l.paired_items, l.per_item, l.only_baseline, l.only_candidate,
         l.lost_repeats, l.lost_tasks, l.in_neither, iif(v.comparisons = 1, m.reference) AS reference, m.reference_name,
    iif(v.comparisons = 1, i.causes, l.inputs = 'identical', note('equal_hashes', l.paired_items), notes((
      SELECT group_concat(note('in_task', task, causes), '') FROM (
        SELECT DISTINCT r.task, x.causes FROM test_parts t CROSS JOIN input_checks k ON k.part = t.part AND k.inputs = l.inputs
        CROSS JOIN run_pairs r ON r.rowid = t.part CROSS JOIN input_notes x ON x.part = t.part WHERE t.test = v.test LIMIT 3)))) AS inputs_notes,
    notes(
      iif(v.comparisons = 1, i.conditions),
      CASE iif(v.comparisons = 1 OR v.plan = 'unlike-tasks', v.plan)
        WHEN 'one-sided' THEN iif(v.metric IS NULL, note('no_metrics'), coalesce(b.rowid, c.rowid) IS NULL, note('metric_missing'),
                                  note('one_sided', iif(b.rowid, 'baseline', 'candidate')))
        WHEN 'redefined' THEN note('redefined', b.definition, c.definition)
        WHEN 'rescored' THEN note('rescored', (
          SELECT group_concat(note('scoring_differs', key, scoring_setting((SELECT params FROM steps WHERE id = b.step_id), v.metric, key, x.value),
                                                           scoring_setting((SELECT params FROM steps WHERE id = c.step_id), v.metric, key, y.value)), '')
          FROM json_each(b.scoring) x JOIN json_each(c.scoring) y USING (key) WHERE x.value != y.value))
        WHEN 'rescaled' THEN note('rescaled', b.lowest, b.highest, c.lowest, c.highest)
        WHEN 'bounded' THEN note('bounded', b.value, coalesce(b.value_high, b.value), c.value, coalesce(c.value_high, c.value))
        WHEN 'too-few-repeats' THEN note('too_few_repeats', p.reduce, iif(b.tries < c.tries, p.baseline, p.candidate), min(b.tries, c.tries))
        WHEN 'figures' THEN iif(coalesce(p.split, p.conditions) IS NULL, note('figures_only'), note('nothing_to_limit', p.split))
        WHEN 'regrouped' THEN note('regrouped') WHEN 'noise' THEN note('noise') WHEN 'overlap' THEN note('overlap')
        WHEN 'unsliceable' THEN note('nothing_to_pair') WHEN 'other-items' THEN note('other_items') WHEN 'unlike-tasks' THEN note('tasks_unlike')
      END,
      CASE
        WHEN v.result IS NULL OR v.verdict = 'same' THEN NULL
        WHEN p.split IS NOT NULL AND p.cohort_id IS NULL THEN note('no_cohort')
        WHEN v.n = 0 THEN note('no_pairs')
        WHEN v.corrected_by IS NOT NULL AND v.p IS NULL THEN
          iif(v.grouped OR v.is_overall, note('cannot_correct'), v.stray_label, note('stray_label', v.stray_label, v.corrected_by), note('too_few_labels', v.differing, v.corrected_by))
        WHEN v.delta IS NULL THEN note('no_figure')
        WHEN v.p IS NULL THEN note('too_few_values')
        WHEN NOT v.in_family THEN note('too_few_differ', v.differing, v.n, iif(v.grouped, 'cluster', 'item'), units_needed(v.alpha))
        WHEN v.p <= v.alpha AND v.p_adjusted > v.alpha THEN note('lost_to_adjustment', v.family_size, v.slice IS NOT NULL OR v.is_overall)
        WHEN v.verdict = 'inconclusive' AND (v.ci_low > 0 OR v.ci_high < 0) THEN note('interval_excludes_zero')
        WHEN v.verdict GLOB 'leans-*' THEN note('leans', v.n, iif(v.grouped, 'cluster', 'item'), v.result ->> 'needed')
      END,
      iif(v.verdict = 'changed' AND v.good_sign = 0, note('no_direction')),
      iif(v.method = 'corrected-judge', note('corrected', v.differing, v.corrected_by, (
        SELECT count(*) FROM sampled_labels WHERE part = m.part AND (baseline_label IS NULL OR candidate_label IS NULL)))),
      iif(v.plan = 'paired' AND p.reduce IS NOT NULL, note(iif(m.reduce IS NULL, 'not_reduced', 'reduced'), p.reduce)),
      iif(v.is_overall AND v.plan = 'paired', note(iif(p.pooled, 'counted_by_item', 'counted_equally'), v.result ->> 'strata', p.slice_by)),
      iif(v.is_overall AND v.metric = 'main', note('main_metrics', (
        SELECT json_group_array(DISTINCT x.metric) FROM test_parts t CROSS JOIN metric_pairs x ON x.rowid = t.comparison WHERE t.test = v.test))),
      l.lost_tasks,
      iif(v.plan = 'paired', notes(
        iif(v.n < l.paired_items OR v.grouped AND EXISTS (SELECT 1 FROM runs WHERE step_id IN (p.baseline_id, p.candidate_id) AND clustered),
            note(iif(p.has_twin, 'counts_twins', EXISTS (SELECT 1 FROM runs WHERE step_id IN (p.baseline_id, p.candidate_id) AND clustered),
                     'counts_clusters', 'counts_copies'), l.paired_items)),
        iif(l.only_baseline > 0, note('only_in', l.only_baseline, 'baseline')),
        iif(l.only_candidate > 0, note('only_in', l.only_candidate, 'candidate')),
        iif(l.lost_repeats > 0, note('lost_repeats', l.lost_repeats)),
        iif(l.in_neither > 0, note('in_neither', l.in_neither)))),
      iif(v.plan != 'refused' AND v.comparisons = 1, i.failures)) AS notes
  FROM verdicts v CROSS JOIN left_out l ON l.rowid = v.test
  CROSS JOIN metric_pairs m ON m.rowid = v.comparison CROSS JOIN run_pairs p ON p.rowid = m.part CROSS JOIN input_notes i ON i.part = m.part
  LEFT JOIN pair_series b ON b.rowid = m.baseline_row LEFT JOIN pair_series c ON c.rowid = m.candidate_row)
SELECT test, pair, part, comparison, baseline, candidate, metrics, metric, is_main, reference, reference_name, slice, is_overall, lowest,
       plan, good_sign, inputs, n, paired_items, per_item, only_baseline, only_candidate, in_neither, lost_repeats, lost_tasks, grouped,
       baseline_value, candidate_value, delta, ci_low, ci_high, gain, least_gain, most_gain, p, p_adjusted, method, verdict, result,
       iif(plan = 'paired' AND corrected_by IS NULL, result ->> iif(good_sign < 0, 'lower', 'higher')) AS wins,
       iif(plan = 'paired' AND corrected_by IS NULL, result ->> iif(good_sign < 0, 'higher', 'lower')) AS losses,
       result ->> 'detectable' AS detectable, inputs_notes, notes,
       words(notes(iif(inputs IN ('different', 'unverified'),
                       note(iif(plan = 'refused', 'inputs_different', inputs = 'different', 'not_like_for_like', 'inputs_unverified'), inputs_notes)), notes)) AS note
FROM noted ORDER BY test;
