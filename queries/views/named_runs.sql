-- Every version of every run, with the dataset behind its inputs (corpus_id)
-- and that dataset's current cohort.
CREATE TEMP VIEW named_runs AS
SELECT v.label AS run, v.name, v.is_current, v.source, r.*,
       coalesce(d.source_id, d.step_id) AS corpus_id,
       (SELECT label FROM versions WHERE kind = 'dataset' AND step_id = r.dataset_id
        ORDER BY is_current DESC, name) AS dataset,
       (SELECT c.step_id FROM versions c JOIN names n ON n.kind = 'dataset' AND n.name = c.name
        WHERE c.kind = 'cohort' AND c.is_current AND n.step_id = coalesce(d.source_id, d.step_id)
        ORDER BY c.recorded_at DESC) AS cohort_id
FROM versions v
CROSS JOIN runs r ON r.step_id = v.step_id
LEFT JOIN datasets d ON d.step_id = r.dataset_id
WHERE v.kind = 'run';
