-- Sorts the entrants into boards, within which figures compare: one definition of the metric, and no
-- input that differs. A board forms around its most common set of items, and a run is ranked on it
-- only with a value for at least 95% of them.
CREATE TEMP TABLE _boards AS
WITH kinds AS MATERIALIZED ( -- The most common come first, and one run stands for each. A suite shares items with no other kind.
  SELECT row_number() OVER (ORDER BY slice, definition IS NULL, count(*) DESC, members DESC, min(run)) AS place, kind, iif(run_id, run) AS run, members, hashed,
         json_array(slice, reference, definition, task, hex(preprocessing_digest), hashed, is_profile) AS footing
  FROM _entrants GROUP BY kind),
nearest AS MATERIALIZED (
  SELECT k.*, coalesce(min(h.place), k.place) AS head FROM kinds k
  LEFT JOIN kinds h ON h.footing = k.footing AND h.place < k.place AND _share_items(h.run, k.run, k.hashed)
  GROUP BY k.place),
placed AS MATERIALIZED (
  SELECT k.kind, h.place, h.members AS board_items, iif(h.place = k.place, k.members, (SELECT shared FROM _run_pairs(h.run, k.run))) AS shared
  FROM nearest k JOIN nearest first ON first.place = k.head
  JOIN nearest h ON h.place = iif(first.head = first.place, first.place, k.place)),
covering AS (
  SELECT e.*, f.errored, round(coalesce(f.floor, e.value), 12) AS standing, f.floor, dense_rank() OVER (ORDER BY p.place) AS board, p.board_items,
         -- The inputs of items outside the common set were checked against no other run's.
         e.is_profile OR p.shared >= 0.95 * max(e.members, p.board_items) AND (NOT e.hashed OR p.shared = e.members) AS same_items
  FROM _entrants e JOIN placed p USING (kind) LEFT JOIN _floor(iif(e.per_item, e.sample), param('worst'), :metric) f),
judged AS (
  SELECT *, coalesce(max(direction = 'higher') OVER alike - max(direction = 'lower') OVER alike, 0) AS good_sign,
         max(items) FILTER (WHERE same_items) OVER alike AS board_n, min(errored) FILTER (WHERE same_items) OVER alike AS fewest_errored,
         count(*) OVER alike AS board_runs, row_number() OVER alike = 1 AS is_first, sum(origin = 'recorded') OVER alike AS recorded_runs,
         max(board) OVER (PARTITION BY slice) - min(board) OVER (PARTITION BY slice) + 1 AS board_count
  FROM covering WINDOW alike AS (PARTITION BY board))
SELECT run, run_id, kind, slice, is_profile, failed_items, cohort_id, grouped, series_id, reference, reference_name, per_item, sample,
       items, n, value, errored, standing, ci_low, ci_high, board, board_n, board_runs, same_items, good_sign,
       coalesce(iif(sample IS NOT NULL, _labels_doubt(sample)),
       note(CASE WHEN series_id IS NULL THEN 'lacks_metric'
                 WHEN value IS NULL THEN 'lacks_value'
                 WHEN bounded THEN 'lower_bound'
                 WHEN good_sign = 0 THEN 'no_agreed_way'
                 WHEN NOT same_items THEN 'covers_other_items'
                 WHEN NOT is_profile AND items < 0.95 * board_n THEN 'too_few_items'
                 WHEN errored > fewest_errored AND floor IS NULL THEN 'errors_unranked' END)) AS unranked,
       max(iif(is_first, words(notes(
         CASE WHEN series_id IS NULL THEN note('runs_without_metric', board_runs)
              WHEN is_profile THEN note('runs_are_profiles', board_runs)
              WHEN tasks > 0 THEN note('suites_on_tasks', board_runs, tasks, hashed)
              WHEN board_items = 0 THEN note('runs_without_items', board_runs)
              ELSE note('runs_on_items', board_runs, iif(recomputed, board_n, board_items), hashed) END,
         iif(recorded_runs > 0, note('recorded_figures', recorded_runs = board_runs)),
         iif(board_count > 1, note('one_of_boards', board, board_count)))))) OVER (PARTITION BY board) AS scope
FROM judged;
