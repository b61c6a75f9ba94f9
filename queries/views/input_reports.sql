-- Each input check in words, with the settings that differ.
CREATE TEMP TABLE input_reports AS
SELECT p.*,
       inputs != 'independent' AND profiles != 1 AND shared > 0 AS pairable,
       CASE inputs
         WHEN 'identical' THEN format('%d shared item%s, with equal input hashes', shared, iif(shared = 1, '', 's'))
         WHEN 'independent' THEN 'profiles of two datasets, so episodes are not paired'
         WHEN 'unverified' THEN
           iif(shared = 0, 'a run lists no items, so nothing shows that both saw the same ones',
               format('paired by item key, since %d of %d shared items lack an input hash', shared - hashed, shared))
         ELSE concat_ws(', and ',
           CASE WHEN profiles = 1 THEN 'only one of them is a dataset profile'
                WHEN shared = 0 AND min(baseline_members, candidate_members) > 0 THEN 'no item is shared'
                WHEN differing_inputs > 0 THEN
                  format('the input hash differs on %d of %d shared items (%s%s)', differing_inputs, shared,
                         (SELECT group_concat(key, ', ') FROM (
                            SELECT i.key FROM shared_items s JOIN items i ON i.id = s.item_id
                            WHERE s.baseline_id = p.baseline_id AND s.candidate_id = p.candidate_id AND s.differs
                            ORDER BY i.key LIMIT 5)),
                         iif(differing_inputs > 5, ', ...', ''))
           END,
           preprocessing_change, task_change,
           iif(baseline_dataset_id != candidate_dataset_id,
               format('they ran on %s and %s', baseline_dataset, candidate_dataset)),
           (SELECT group_concat(format('%s is %s against %s', replace(replace(setting, 'canonical.', ''), 'adapter.id', 'the adapter'),
                                       coalesce(b.value, iif(c.value = 'true', 'false', 'none')),
                                       coalesce(c.value, iif(b.value = 'true', 'false', 'none'))), ', ')
            FROM (SELECT setting, value FROM step_settings WHERE step = p.baseline_dataset_id) b
            FULL JOIN (SELECT setting, value FROM step_settings WHERE step = p.candidate_dataset_id) c USING (setting)
            WHERE p.baseline_dataset_id != p.candidate_dataset_id AND CASE
              WHEN setting = 'adapter.id' THEN coalesce(b.value, 'none') != coalesce(c.value, 'none')
              WHEN setting GLOB 'adapter.*' THEN b.value != c.value
              WHEN setting GLOB 'canonical.*' THEN coalesce(b.value, 'false') != coalesce(c.value, 'false') END))
       END AS inputs_note,
       (SELECT group_concat(format('%s differs (%.24s against %.24s)', condition, baseline_value, candidate_value), '; ')
        FROM condition_changes WHERE pair = p.pair) AS conditions_note
FROM input_checks p;
