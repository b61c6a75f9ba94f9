-- The groups of items whose change differs from the rest or, for one run, on which it is weak.
-- It searches fields, ranges of numbers, and the input's length and words. With no finding there is no row.
-- For one run, baseline_value is its figure on the other items.
-- include: searched
-- heading: baseline, candidate, metric
-- detail: where, aliases, rest_delta
-- lists: where, aliases
-- data: notes, loses

-- include: search_blocks

-- A group's figures are those of compare with its conditions.
WITH found AS MATERIALIZED (
  SELECT g.*, t.metric, g.items AS n, t.candidate_value, t.good_sign,
         iif(alone, rest.candidate_value, t.baseline_value) AS baseline_value,
         iif(alone, t.candidate_value - rest.candidate_value, t.delta) AS delta,
         iif(alone, c.ci_low, t.ci_low) AS ci_low, iif(alone, c.ci_high, t.ci_high) AS ci_high,
         iif(alone, NULL, rest.delta) AS rest_delta,
         -- It is worse than the rest, and also than it was.
         g.is_worse AND (t.most_gain < 0 OR g.errored > t.items) AS loses,
         notes(t.caveat, iif(g.errored, note('group_errors', g.errored, :candidate)),
               iif(g.errored_baseline, note('group_errors', g.errored_baseline, :baseline)),
               iif(g.aliases IS NOT NULL, note('group_aliases', g.aliases)), note('found_by_search')) AS notes
  FROM searched s
  CROSS JOIN found_groups(s.blocks, :alpha, s.alone) g
  CROSS JOIN series_test(g.blocks, s.overall, 1, 0.05, 0.05, 1) t
  CROSS JOIN series_test(g.rest, s.overall, 1, 0.05, 0.05, 1) rest
  LEFT JOIN _contrast(iif(alone, g.blocks), g.rest) c)
SELECT :baseline AS baseline, :candidate AS candidate, metric, name AS "group", conditions AS "where", n,
       baseline_value, candidate_value, delta, ci_low, ci_high, p_adjusted, rest_delta, share_of_losses,
       errored, aliases, words(notes) AS note, notes, loses
FROM found ORDER BY rank;
