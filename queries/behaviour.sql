-- What a candidate does differently on the items that it lost: errors, length, tools and the like.
-- Each figure is a mean for one answer. It describes the losses, and does not show what caused them.
-- include: searched
-- heading: baseline, candidate
-- detail: kind
-- data: may_be_chance

-- include: search_blocks

WITH signs AS MATERIALIZED (
  SELECT b.*, p_adjust(b.p, 'holm') OVER () AS p_adjusted FROM searched s CROSS JOIN _behaviour(s.blocks, :alpha, s.alone) b)
SELECT :baseline AS baseline, :candidate AS candidate, sign, kind, lost, baseline_value, candidate_value,
       baseline_elsewhere, candidate_elsewhere, p_adjusted, coalesce(p_adjusted > :alpha, 0) AS may_be_chance
FROM signs
-- A mishap is worth a look however rare, and a judge's categories even where only the candidate has them.
-- Of a field's values only those that rose are given, since the others fall with them.
WHERE p_adjusted <= :alpha AND iif(kind = 'share', candidate_value > baseline_value, candidate_value != baseline_value)
   OR kind = 'mishap' AND candidate_value > coalesce(baseline_value, 0)
   OR kind = 'category' AND baseline_value IS NULL AND candidate_value > 0
ORDER BY may_be_chance, kind != 'mishap', p_adjusted NULLS LAST, candidate_value DESC, sign;
