-- Runs ranked on one metric, with intervals, and which cannot be told apart from the best.
-- Those have the verdict inconclusive. The best is picked after the fact, so with k runs p_adjusted
-- is Holm's times k/2, which allows for all k(k-1)/2 pairs. ranks is the range that tests of all
-- pairs allow. Each interval is that run's own, at 95%.
-- param: metric     metric       to rank by; main takes each task's own
-- param: run        suites?      only these runs, or suites such as old.*; else all with the metric
-- param: reference  text?        only this reference, where the metric has several
-- param: split      split?       only the items of this split
-- param: where      conditions?  only the items with a type or field, as KEY=VALUE
-- param: by         text?        a further board for each type, split or value of a field
-- param: pooled     bool=false   in a suite, count items equally, not tasks
-- param: reduce     reduce?      pass@K or pass^K in place of the mean of an item's repeats
-- param: worst      numbers?     the metric's worst possible value, such as {"rating": 1}
-- param: alpha      rate=0.05    the chance of wrongly calling any run on a board worse
-- heading: metric, reference, slice, scope, adjustment
-- detail: board, n, p, method, inputs, rank_low, rank_high
-- data: notes, tier, good_sign

-- _boards has each run's figure, on a board with the runs that saw the same items and inputs.
-- A run's standing is its figure with the items that it errored on at the worst value.
-- The column unranked says why a run cannot be ranked. Read it with: evaldb sql '.schema _boards'
CREATE TEMP TABLE contenders AS
SELECT *, row_number() OVER (ORDER BY board, run) AS place,
       iif(unranked IS NULL, rank() OVER (
         PARTITION BY board, unranked IS NULL ORDER BY standing * good_sign DESC)) AS rank,
       iif(max(unranked IS NULL) OVER (PARTITION BY board), first_value(run) OVER (
         PARTITION BY board
         ORDER BY unranked IS NOT NULL, standing * good_sign DESC, n DESC, run)) AS best,
       max(2, max(board_runs) OVER ()) / 2.0 AS selection
FROM _boards ORDER BY place;

-- A block is the items of a run and of a board's best: all of them, or one task or slice.
CREATE TEMP TABLE blocks AS
SELECT b.*, e.reference_name AS asked_reference
FROM (SELECT DISTINCT best, run, reference_name FROM contenders WHERE run != best) e,
     pairs(e.best, e.run, :metric, e.reference_name, :split, :where, :by, :reduce) b;

-- include: grouped

-- Each run needs one of those tests for each board that it is on.
CREATE TEMP TABLE contests AS
WITH asked AS MATERIALIZED (
  SELECT pair, baseline, candidate, asked_reference, count(slice) AS slices
  FROM blocks GROUP BY pair)
SELECT g.test, e.place AS pair, g.slice, g.field, g.overall, g.blocks, e.selection
FROM contenders e
JOIN asked a ON (a.baseline, a.candidate) = (e.best, e.run)
            AND a.asked_reference IS e.reference_name
JOIN grouped g ON g.pair = a.pair AND g.slice IS iif(a.slices, e.slice)
WHERE coalesce(g.reference_name = e.reference_name, g.reference_name IS NULL);

-- include: verdicts(contests, :alpha / selection, :alpha, :pooled, :worst, NULL)

-- Ranks are over the runs that can be paired with the best.
CREATE TEMP TABLE allowed_ranks AS
SELECT r.* FROM (
  SELECT json_group_array(e.sample ORDER BY e.place) AS samples, e.good_sign
  FROM contenders e LEFT JOIN verdicts v ON v.pair = e.place
  WHERE e.rank IS NOT NULL AND e.per_item AND NOT e.is_profile
    AND (e.run = e.best OR v.plan = 'paired')
  GROUP BY e.board HAVING count(*) > 1) board,
  _ranks(board.samples, board.good_sign, :alpha, :worst, :metric) r;

WITH placed AS (
  SELECT e.*, v.inputs, t.delta, t.p, t.p_adjusted, t.method, r.rank_low, r.rank_high,
    v.plan IN ('refused', 'redefined', 'rescored', 'rescaled', 'other-items') AS set_aside,
    CASE WHEN e.run IS NOT e.best THEN coalesce(t.verdict, 'untested')
         WHEN count(e.rank) OVER (PARTITION BY e.board) > 1 THEN 'best' ELSE 'alone' END AS verdict,
    _naming(notes(
      iif(e.unranked IS NOT NULL, note('not_ranked', e.unranked)),
      iif(NOT e.same_items AND e.series_id AND count(*) OVER (PARTITION BY e.kind) > 1,
          note('name_the_runs')),
      CASE WHEN v.plan = 'refused' THEN note('not_ranked', v.inputs_notes)
           WHEN v.plan IN ('rescored', 'rescaled') THEN note('not_ranked', v.notes)
           WHEN v.plan = 'other-items' THEN note('not_ranked', note('figure_other_items'))
           WHEN v.plan IN ('overlap', 'figures') THEN note('no_item_values') END,
      iif(v.inputs != 'different', v.obstacle),
      iif(e.items != e.board_n AND NOT e.is_profile, note('value_covers', e.items, e.board_n)),
      iif(v.plan = 'paired' AND v.only_baseline + v.only_candidate > 0, note('delta_covers')),
      iif(t.verdict = 'inconclusive' AND v.p IS NOT NULL AND NOT v.in_family,
          note('no_test_can_pass', units_needed(v.alpha))),
      iif(v.plan = 'paired' AND v.grouped, note('tested_by_cluster')),
      iif(e.errored AND e.rank AND e.standing != round(e.value, 12),
          note('ranked_by_floor', e.errored, e.standing)),
      iif(t.verdict = 'incomplete', v.notes)), coalesce(e.best, ''), e.run) AS notes
  FROM contenders e
  LEFT JOIN verdicts v ON v.pair = e.place
  -- A test of some tasks says nothing of the whole suite.
  LEFT JOIN verdicts t ON t.rowid = v.rowid AND v.lost_tasks IS NULL
  LEFT JOIN allowed_ranks r USING (sample)),
-- A tier ends after the first k runs only where none of them could rank below k.
ended AS (
  SELECT *, max(rank_high) OVER above = count(rank_high) OVER above AS follows_end
  FROM placed WINDOW above AS (PARTITION BY board, rank_high IS NULL ORDER BY rank
                               GROUPS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING))
SELECT :metric AS metric, reference, board, scope,
       iif(best IS NOT NULL AND board_runs > 2, words(note('best_picked_late'))) AS adjustment,
       iif(set_aside, NULL, rank) AS rank,
       iif(rank_low < rank_high, rank_low || '-' || rank_high, CAST(rank_low AS TEXT)) AS ranks,
       run, n, value, ci_low, ci_high, delta, p, min(1.0, p_adjusted * selection) AS p_adjusted,
       verdict, method, inputs, words(notes) AS note, slice, rank_low, rank_high,
       -- A run with too few repeats for reduce has no values, and that is no error.
       iif(max(errored) OVER (PARTITION BY board) > 0 AND (n > 0 OR :reduce IS NULL),
           errored) AS errored, notes,
       iif(rank_high IS NOT NULL, 1 + count(*) FILTER (WHERE follows_end)
                                      OVER (PARTITION BY board ORDER BY rank)) AS tier, good_sign
FROM ended
ORDER BY board, 6 NULLS LAST, run != best, standing * good_sign DESC, run;
