-- One metric is searched, with a suite's tasks together. One run is set against itself.
CREATE TEMP TABLE searched AS
WITH blocks AS MATERIALIZED (
  SELECT * FROM pairs(coalesce(:baseline, :candidate), :candidate, coalesce(:metric, 'main'), :reference,
                      :split, :where, NULL, :reduce, :best_effort, :unchanged) WHERE plan = 'paired')
SELECT json_group_array(block) AS blocks, :baseline IS NULL AS alone,
       iif(count(*) > 1, iif(min(metric) = max(metric), metric, 'main')) AS overall
FROM blocks GROUP BY reference ORDER BY reference LIMIT 1;
