-- The comparisons that have per-item values on both sides. Of the others it keeps those whose metric
-- was named, and one for a pair of runs that would otherwise vanish: their notes say what is in the way.
CREATE TEMP TABLE tested_comparisons AS
SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY pair ORDER BY test IS NULL, metric) AS place FROM comparisons)
WHERE test IS NOT NULL OR metrics IS NOT NULL OR place = 1;
