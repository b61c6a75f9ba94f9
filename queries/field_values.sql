-- The commonest values of each field, for a menu.
-- internal
-- param: run  suites  whose items
WITH counted AS (
  SELECT field, value, items / json_array_length(:run) AS items, row_number() OVER (same ORDER BY items DESC, value) AS place,
         count(*) OVER same AS "values", sum(items) OVER same / json_array_length(:run) AS total
  FROM _fields(:run) WINDOW same AS (PARTITION BY field))
SELECT field, value, max(items, 1) AS items, "values", "values" <= 12 OR 2 * "values" <= total AS can_group
FROM counted WHERE place <= 50 ORDER BY field, iif(value GLOB '*[^0-9.-]*', NULL, CAST(value AS REAL)), place;
