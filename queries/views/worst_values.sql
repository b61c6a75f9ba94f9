-- The first param('limit') lost values of each comparison, worst first.
-- A LIMIT keeps only those as it reads, where a window would sort every item.
CREATE TEMP TABLE worst_values AS
SELECT l.* FROM metric_pairs p CROSS JOIN lost_values l
WHERE l.comparison = p.rowid
  AND l.value_id IN (SELECT value_id FROM lost_values WHERE comparison = p.rowid ORDER BY gain NULLS LAST, item LIMIT coalesce(param('limit'), 20));
