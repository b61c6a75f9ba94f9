-- The fields that where and by can use, with their commonest values.
-- param: run  suites  whose items
WITH counted AS (SELECT *, row_number() OVER (PARTITION BY field ORDER BY items DESC, value) AS place FROM _fields(:run))
SELECT field, count(*) AS "values", group_concat(substr(value, 1, 30), ', ' ORDER BY place) FILTER (WHERE place <= 8) AS commonest
FROM counted GROUP BY field ORDER BY field;
