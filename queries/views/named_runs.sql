-- Every version of every run, with the dataset behind its inputs (corpus_id) and that dataset's cohort.
CREATE TEMP VIEW named_runs AS
SELECT v.label AS run, v.name, v.is_current, v.source, r.step_id, r.role, r.dataset_id, r.task, r.items, r.known_items, r.failed_items,
       r.inputs_digest, r.fields_digest, r.preprocessing_digest, r.clustered, r.clustered OR r.copied_items > 0 AS grouped,
       coalesce(d.source_id, d.step_id) AS corpus_id,
       -- Equal datasets have several names. Where an earlier format did not record which one a run was made on, all are given.
       (SELECT coalesce(group_concat(n.label, ' or ' ORDER BY n.label)
                          FILTER (WHERE v.made_on = n.name OR coalesce(v.made_on = n.name || '/' || n.made_on, instr(v.made_on, n.name || '/') = 1)),
                        group_concat(n.label, ' or ' ORDER BY n.label))
        FROM versions n WHERE n.kind = 'dataset' AND n.step_id = r.dataset_id) AS dataset,
       -- A run without a dataset is split by item key, if the file has just one cohort. Of equal datasets' cohorts, its own comes first.
       (SELECT iif(r.dataset_id OR count(*) = 1,
                   coalesce(max(c.step_id) FILTER (WHERE substr('/' || v.made_on, -length(c.name) - 1) = '/' || c.name), max(c.step_id)))
        FROM versions c
        WHERE c.kind = 'cohort' AND c.is_current AND (r.dataset_id IS NULL OR c.name IN (
          SELECT name FROM names WHERE kind = 'dataset' AND step_id = coalesce(d.source_id, d.step_id)))) AS cohort_id
FROM versions v
CROSS JOIN runs r ON r.step_id = v.step_id
LEFT JOIN datasets d ON d.step_id = r.dataset_id
WHERE v.kind = 'run';
