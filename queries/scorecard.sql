-- A recommendation for each candidate, by the rules stored in the file. The first rule that holds decides:
-- 1 reject, for a broken guard or a primary metric that is worse; 2 gather more evidence, if any is lacking;
-- 3 adopt, if every primary metric clears its gain; 4 reject, if one cannot; 5 gather more evidence.
-- param: experiment  text?      use an experiment's runs and rules
-- param: with_text   bool=true  quote the edits that count as harm
CREATE TEMP TABLE request AS SELECT * FROM scorecard_request;

WITH decided AS (
  SELECT pair, q.candidate, coalesce(min(rule) FILTER (WHERE result != 'pass'), iif(count(rule), 3, 2)) AS rule
  FROM request q LEFT JOIN checks USING (pair) GROUP BY pair)
SELECT d.candidate,
       CASE WHEN d.rule = 0 THEN 'refused' WHEN d.rule = 3 THEN 'adopt' WHEN d.rule IN (1, 4) THEN 'reject'
            ELSE 'gather-more-evidence' END AS recommendation,
       iif(d.rule, format('rule %d: ', d.rule), '')
         || coalesce(group_concat(concat_ws(' ', c.name, c.metric) || ': ' || c.detail, '; ' ORDER BY c.position),
                     'the file lacks this run or its baseline') AS reason,
       d.rule, q.baseline, p.candidate_id AS step
FROM decided d
JOIN request q USING (pair)
LEFT JOIN run_pairs p USING (pair)
LEFT JOIN checks c ON c.pair = d.pair AND c.rule = d.rule AND (c.result != 'pass' OR d.rule = 3)
GROUP BY d.pair
ORDER BY d.pair;
