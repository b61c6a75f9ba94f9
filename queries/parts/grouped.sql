-- Each block is a test, but the tasks of a suite are also tested together, overall and by slice.
-- Where tasks name their main metric differently, the overall row "main" takes each one's own.
CREATE TEMP TABLE grouped AS
SELECT row_number() OVER (ORDER BY pair, metric, reference, slice, field) AS test,
       pair, reference AS reference_name, slice, field, overall, json_group_array(block) AS blocks
FROM (SELECT block, pair, metric, reference, slice, field, NULL AS overall FROM blocks
  UNION ALL SELECT block, pair, metric, reference, NULL, NULL, metric FROM blocks WHERE in_overall
  UNION ALL SELECT block, pair, 'main', reference, NULL, NULL, 'main' FROM blocks WHERE in_main)
GROUP BY pair, metric, reference, slice, field;
