-- Did both runs see the same inputs? That follows from hashes, never from labels alone.
CREATE TEMP VIEW input_checks AS
WITH counted AS MATERIALIZED (
  SELECT p.*,
         iif(b.inputs_digest = c.inputs_digest,
             json_object('shared', b.items, 'hashed', b.hashed_items, 'differing', 0),
             (SELECT json_object('shared', count(*), 'hashed', count(differs), 'differing', count(*) FILTER (WHERE differs))
              FROM shared_items s WHERE s.baseline_id = p.baseline_id AND s.candidate_id = p.candidate_id)) AS counts
  FROM run_pairs p JOIN runs b ON b.step_id = p.baseline_id JOIN runs c ON c.step_id = p.candidate_id),
facts AS (
  SELECT p.*, counts ->> 'shared' AS shared, counts ->> 'hashed' AS hashed, counts ->> 'differing' AS differing_inputs,
         (b.role = 'profile') + (c.role = 'profile') AS profiles,
         b.items AS baseline_members, c.items AS candidate_members,
         b.failed_items AS baseline_failed, c.failed_items AS candidate_failed,
         b.dataset_id AS baseline_dataset_id, c.dataset_id AS candidate_dataset_id,
         CASE WHEN b.preprocessing_digest != c.preprocessing_digest THEN
           iif(b.preprocessing IS c.preprocessing,
               format('both declare the preprocessing %s, with different steps', b.preprocessing),
               format('the declared preprocessing is %s against %s', b.preprocessing, c.preprocessing))
         END AS preprocessing_change,
         b.clustered AND c.clustered AND EXISTS (
           SELECT 1 FROM shared_items s WHERE s.baseline_id = p.baseline_id AND s.candidate_id = p.candidate_id AND s.regrouped) AS regrouped,
         iif(b.task != c.task, format('the task is %s against %s', b.task, c.task)) AS task_change
  FROM counted p JOIN runs b ON b.step_id = p.baseline_id JOIN runs c ON c.step_id = p.candidate_id)
SELECT *,
       CASE
         WHEN profiles = 2 AND baseline_id != candidate_id
              AND NOT (hashed > 0 AND differing_inputs = 0 AND hashed = max(baseline_members, candidate_members))
           THEN 'independent'
         WHEN profiles = 1 OR differing_inputs > 0 OR preprocessing_change IS NOT NULL THEN 'different'
         WHEN shared = 0 AND min(baseline_members, candidate_members) > 0 THEN 'different'
         WHEN shared > 0 AND hashed = shared THEN 'identical'
         WHEN task_change IS NOT NULL THEN 'different'
         ELSE 'unverified'
       END AS inputs
FROM facts;
