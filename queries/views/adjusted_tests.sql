-- Holm's adjustment over the rows that have a p. A paired row in which too few
-- units differ can never pass, so it stays out and costs the others nothing.
CREATE TEMP TABLE adjusted_tests AS
WITH marked AS (
  SELECT *, p IS NOT NULL AND (plan != 'paired' OR differing >= units_needed(alpha)) AS in_family FROM tests),
ranked AS (
  SELECT *, count(*) OVER family AS family_size,
         p * (count(*) OVER family - row_number() OVER (family ORDER BY p) + 1) AS scaled
  FROM marked WINDOW family AS (PARTITION BY in_family))
SELECT *, iif(in_family, min(1.0, max(scaled) OVER (PARTITION BY in_family ORDER BY p))) AS p_adjusted
FROM ranked;
