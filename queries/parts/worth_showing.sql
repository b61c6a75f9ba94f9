-- The tests that were run. Of the others it keeps those whose metric was named, and one for a
-- pair of runs that would otherwise vanish: their notes say what is in the way.
CREATE TEMP TABLE shown AS
SELECT * FROM (SELECT *, differing IS NOT NULL OR :metric IS NOT NULL
                 OR row_number() OVER (PARTITION BY pair ORDER BY differing IS NULL, test) = 1 AS kept
               FROM verdicts)
WHERE kept;
