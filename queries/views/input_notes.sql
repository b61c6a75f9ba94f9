-- Why each pair's inputs are what they are (causes), and what else differs between its runs (conditions).
-- uses: input_findings, padded_keys, shared_items, step_settings, input_checks, run_pairs
CREATE TEMP TABLE input_notes AS
SELECT k.part,
  notes(CASE k.inputs
    WHEN 'identical' THEN note('equal_hashes', k.shared)
    WHEN 'independent' THEN note('two_profiles')
    WHEN 'unverified' THEN iif(k.shared = 0, note('no_items_listed'), notes((
      SELECT group_concat(note('items_' || replace(outcome, '-', '_'), items, k.shared, fields), '') FROM input_findings
      WHERE part = k.part AND outcome IN ('unknown', 'left-out', 'doubtful'))))
    ELSE notes(
      CASE WHEN k.profiles = 1 THEN note('one_profile')
           WHEN k.shared = 0 AND min(k.baseline_members, k.candidate_members) > 0 THEN notes(note('no_shared_item'), (SELECT padding FROM padded_keys WHERE part = k.part))
           WHEN k.differing > 0 THEN (
             SELECT note('items_' || min(f.outcome), k.differing, k.shared, json_group_array(DISTINCT j.value) FILTER (WHERE j.value IS NOT NULL), (
                      SELECT json_group_array(key) FROM (
                        SELECT i.key FROM shared_items s JOIN items i ON i.id = s.item_id
                        WHERE s.baseline_id = p.baseline_id AND s.candidate_id = p.candidate_id AND s.finding ->> 0 IN ('different', 'ambiguous')
                        ORDER BY i.key LIMIT 5)))
             FROM input_findings f LEFT JOIN json_each(f.fields) j WHERE f.part = k.part AND f.outcome IN ('different', 'ambiguous')) END,
      iif(k.preprocessed_apart, note('preprocessing_differs', b.preprocessing, c.preprocessing)),
      iif(b.task != c.task, note('task_differs', b.task, c.task)),
      iif(b.dataset_id != c.dataset_id, notes(note('dataset_differs', p.baseline_dataset, p.candidate_dataset), (
        SELECT group_concat(note('setting_differs', replace(setting, 'canonical.', ''), x.value, y.value), '')
        FROM (SELECT setting, value FROM step_settings WHERE step = b.dataset_id) x
        FULL JOIN (SELECT setting, value FROM step_settings WHERE step = c.dataset_id) y USING (setting)
        WHERE CASE WHEN setting = 'adapter.id' THEN coalesce(x.value, 'none') != coalesce(y.value, 'none')
                   WHEN setting GLOB 'adapter.*' THEN x.value != y.value
                   WHEN setting GLOB 'canonical.*' THEN coalesce(x.value, 'false') != coalesce(y.value, 'false') END))))
  END,
    iif(bs.params ->> '$.conditions.declared_episodes', note('partial_dataset', 'baseline', b.items, bs.params ->> '$.conditions.declared_episodes')),
    iif(cs.params ->> '$.conditions.declared_episodes', note('partial_dataset', 'candidate', c.items, cs.params ->> '$.conditions.declared_episodes'))) AS causes,
  notes(
    (SELECT group_concat(iif('(withheld)' IN (x.value, y.value) OR (x.value GLOB 'withheld:*') != (y.value GLOB 'withheld:*'),
                             note('condition_unknown', x.key), note('condition_differs', x.key, x.value, y.value)), '')
     FROM json_each(bs.params, '$.conditions') x JOIN json_each(cs.params, '$.conditions') y USING (key) WHERE x.value != y.value OR x.value = '(withheld)'),
    (SELECT padding FROM padded_keys WHERE part = k.part AND k.shared > 0),
    (SELECT note('reprompted', items) FROM input_findings WHERE part = k.part AND outcome = 'reprompted'),
    iif(json_array_length(bs.params, '$.models') > 1, note('several_models', 'baseline', bs.params -> 'models')),
    iif(json_array_length(cs.params, '$.models') > 1, note('several_models', 'candidate', cs.params -> 'models'))) AS conditions,
  notes(
    iif(b.failed_items + c.failed_items > 0, note('failed_items', b.failed_items, c.failed_items)),
    (SELECT group_concat(note('answers_' || metric, baseline, candidate), '') FROM (
       SELECT metric, total(round(value * n) * (run_id = b.step_id)) AS baseline, total(round(value * n) * (run_id = c.step_id)) AS candidate
       FROM current_series WHERE run_id IN (b.step_id, c.step_id) AND metric IN ('cut_off', 'refused', 'empty', 'hit_limit', 'fell_back') AND value > 0
       GROUP BY metric))) AS failures
FROM input_checks k
CROSS JOIN run_pairs p ON p.rowid = k.part
CROSS JOIN runs b ON b.step_id = p.baseline_id CROSS JOIN steps bs ON bs.id = p.baseline_id
CROSS JOIN runs c ON c.step_id = p.candidate_id CROSS JOIN steps cs ON cs.id = p.candidate_id;
CREATE INDEX input_notes_by_part ON input_notes (part);
