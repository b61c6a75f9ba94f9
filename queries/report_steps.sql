-- Every step behind a comparison's numbers, in the order recorded, with the cohort and any rules that judge the runs.
-- asked is the run or suite on the page that a step belongs to.
-- internal
-- include: runs_compared
-- param: with_text    bool=false   also give the path that each step read

CREATE TEMP TABLE asked_runs AS
WITH named AS MATERIALIZED (
  SELECT baseline AS asked, baseline_run AS run FROM _run_pairs(:baseline, :candidate)
  UNION SELECT candidate, candidate_run FROM _run_pairs(:baseline, :candidate))
SELECT asked, run, step_id, dataset, cohort_id FROM _runs CROSS JOIN named USING (run);
CREATE INDEX asked_runs_by_step ON asked_runs (step_id);

-- include: series_compared

WITH RECURSIVE behind (step_id) AS (
  SELECT step_id FROM asked_runs UNION SELECT cohort_id FROM asked_runs UNION SELECT step_id FROM series_compared
  UNION
  SELECT v.step_id FROM versions v JOIN steps s ON s.id = v.step_id, json_each(s.params, '$.candidates') c
  WHERE v.kind = 'rules' AND v.is_current AND c.value IN (SELECT asked FROM asked_runs)
  UNION
  SELECT i.input_id FROM behind b JOIN step_inputs i ON i.step_id = b.step_id),
-- Equal content is one step. It has a row for each name by which these runs know it.
used (step_id, label) AS MATERIALIZED (
  SELECT step_id, run FROM asked_runs
  UNION SELECT r.dataset_id, a.dataset FROM asked_runs a CROSS JOIN runs r USING (step_id) WHERE a.dataset IS NOT NULL
  UNION SELECT d.source_id, n.made_from FROM _named_datasets n CROSS JOIN datasets d USING (step_id)
        WHERE d.source_id AND n.dataset IN (SELECT dataset FROM asked_runs)
  UNION SELECT reference_id, reference FROM series_compared WHERE reference_id)
SELECT s.id AS step, s.made AS kind,
       coalesce(v.full_name || iif(v.kind = 'run' OR NOT v.is_current, '@' || v.version, ''), u.label, s.name) AS name, s.items, nullif(s.failed_items, 0) AS failed,
       (SELECT iif(count(*) > 8, count(*) || ' steps', group_concat(input_id, ', ' ORDER BY input_id)) FROM step_inputs WHERE step_id = s.id) AS from_steps,
       lower(hex(substr(s.digest, 1, 6))) AS digest,
       coalesce(iif(s.commit_of = 'import', 'imported at ', '') || iif(v.step_id, v.commits, substr(s.git_commit, 1, 12) || iif(s.git_dirty, ' with uncommitted changes', '')), 'none') AS "commit",
       replace(substr(coalesce(v.recorded_at, s.created_at), 1, 16), 'T', ' ') AS recorded_utc, s.evaldb_version AS evaldb,
       iif(:with_text, iif(v.name != s.name, v.source, coalesce(v.source, s.source))) AS source,
       (SELECT json_group_array(asked) FROM asked_runs WHERE step_id = s.id AND run = u.label) AS asked
FROM behind b JOIN _described_steps s ON s.id = b.step_id
LEFT JOIN used u ON u.step_id = s.id
LEFT JOIN _version_commits v ON v.step_id = s.id AND v.label = coalesce(u.label, (SELECT label FROM versions WHERE step_id = s.id ORDER BY is_current DESC, name))
WHERE s.kind != 'label'
ORDER BY s.id, name;
