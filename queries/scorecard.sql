-- A recommendation for each candidate, by the rules stored in the file. The first rule that holds
-- decides: 1 reject, for a broken guard or a primary metric that is worse; 2 gather more evidence,
-- if any is lacking; 3 adopt, if every primary metric clears its gain; 4 reject, if one cannot;
-- 5 gather more evidence.
-- data: notes
-- param: experiment  text?      use an experiment's runs and rules
-- param: with_text   bool=true  quote the edits that count as harm

-- include: checks

WITH decided AS (
  SELECT pair, baseline, candidate,
         coalesce(min(rule) FILTER (WHERE result != 'pass'), iif(count(rule), 3, 2)) AS rule
  FROM candidates LEFT JOIN checks USING (pair) GROUP BY pair),
explained AS (
  SELECT d.*, coalesce(notes(group_concat(
           iif(c.name IS NOT NULL, note('check', c.name, c.metric, c.details)), ''
           ORDER BY c.position)), note('lacks_run')) AS notes
  FROM decided d
  LEFT JOIN checks c ON c.pair = d.pair AND c.rule = d.rule AND (c.result != 'pass' OR d.rule = 3)
  GROUP BY d.pair)
SELECT candidate,
       CASE WHEN rule = 0 THEN 'refused' WHEN rule = 3 THEN 'adopt'
            WHEN rule IN (1, 4) THEN 'reject' ELSE 'gather-more-evidence' END AS recommendation,
       words(note('rule', rule, notes)) AS reason, rule, baseline,
       (SELECT candidate_id FROM _judged_runs WHERE pair = e.pair) AS step, notes
FROM explained e ORDER BY pair;
