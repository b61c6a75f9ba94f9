-- What explain searched, and how large a difference it could have found.
-- internal
-- include: searched
-- data: notes

-- include: search_blocks

SELECT t.metric, t.reference, g.items, t.baseline_value, t.candidate_value, t.delta, t.ci_low, t.ci_high, t.good_sign,
       notes(g.notes, iif(g.findings AND t.good_sign != 0, (SELECT note('errors_searched', errored) FROM _tally(s.blocks) WHERE errored)), t.caveat, t.obstacle) AS notes
FROM searched s CROSS JOIN group_search(s.blocks, :alpha, s.alone) g CROSS JOIN series_test(s.blocks, s.overall, 1, 0.05, 0.05, 1) t;
