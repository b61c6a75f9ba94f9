-- Each block is a test, and tasks or slices are also tested together in an overall row.
-- Where tasks name their main metric differently, the overall row "main" takes each one's own.
CREATE TEMP TABLE grouped AS
SELECT row_number() OVER (ORDER BY pair, metric, reference, slice) AS test,
       pair, reference AS reference_name, slice, overall, json_group_array(block) AS blocks
FROM (SELECT block, pair, metric, reference, slice, NULL AS overall FROM blocks
      UNION ALL SELECT block, pair, metric, reference, NULL, metric FROM blocks WHERE in_overall
      UNION ALL SELECT block, pair, 'main', reference, NULL, 'main' FROM blocks WHERE in_main)
GROUP BY pair, metric, reference, slice;
