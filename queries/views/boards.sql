-- Sorts the entrants into boards, within which figures compare: one definition of the metric, and no
-- input that differs. A board forms around its most common set of items, and a run is ranked on it
-- only with a value for at least 95% of them.
CREATE TEMP TABLE boards AS
WITH nearest AS MATERIALIZED (
  SELECT k.*, k.rowid AS place, coalesce((
    SELECT h.rowid FROM entrant_kinds h
    WHERE h.rowid < k.rowid
      AND (h.reference, h.definition, h.task, h.preprocessing_digest, h.hashed, h.is_profile)
       IS (k.reference, k.definition, k.task, k.preprocessing_digest, k.hashed, k.is_profile)
      AND EXISTS (SELECT 1 FROM shared_items WHERE baseline_id = h.run_id AND candidate_id = k.run_id)
      AND NOT (k.hashed AND EXISTS (SELECT 1 FROM shared_items WHERE baseline_id = h.run_id AND candidate_id = k.run_id AND differs))
    ORDER BY h.rowid LIMIT 1), k.rowid) AS head
  FROM entrant_kinds k),
placed AS MATERIALIZED (
  SELECT k.kind, h.place, h.members AS board_items,
         iif(h.place = k.place, k.members,
             (SELECT count(*) FROM shared_items WHERE baseline_id = h.run_id AND candidate_id = k.run_id)) AS shared
  FROM nearest k JOIN nearest first ON first.place = k.head
  JOIN nearest h ON h.place = iif(first.head = first.place, first.place, k.place)),
covering AS (
  SELECT e.*, dense_rank() OVER (ORDER BY p.place) AS board, p.board_items,
         -- The inputs of items outside the common set were checked against no other run's.
         e.is_profile OR p.shared >= 0.95 * max(e.members, p.board_items) AND (NOT e.hashed OR p.shared = e.members) AS same_items
  FROM entrants e JOIN placed p USING (kind)),
judged AS (
  SELECT *, coalesce(max(direction = 'higher') OVER alike - max(direction = 'lower') OVER alike, 0) AS good_sign,
         max(n) FILTER (WHERE same_items) OVER alike AS board_n,
         count(*) OVER alike AS board_runs, max(board) OVER () AS board_count
  FROM covering WINDOW alike AS (PARTITION BY board)),
explained AS (
  SELECT *, CASE
    WHEN series_id IS NULL THEN 'it does not have this metric'
    WHEN value IS NULL THEN 'it has no value'
    WHEN bounded THEN 'some outcomes are unknown, so its value is only a lower bound'
    WHEN good_sign = 0 THEN 'the metric has no direction, or the runs disagree on it'
    WHEN NOT same_items THEN 'it covers other items than the rest'
    WHEN NOT is_profile AND n < 0.95 * board_n THEN 'it has a value for too few of the items'
  END AS unranked
  FROM judged)
SELECT *, concat_ws('; ',
  format('%d run%s', board_runs, iif(board_runs = 1, '', 's')) || CASE
    WHEN series_id IS NULL THEN ' without this metric'
    WHEN is_profile THEN ', each a profile of its own dataset'
    WHEN board_items = 0 THEN ' without a list of items, so unverified'
    ELSE format(' on %d items, %s', board_items, iif(hashed, 'with equal input hashes', 'unverified for lack of input hashes')) END,
  CASE sum(origin = 'recorded') OVER (PARTITION BY board)
    WHEN board_runs THEN 'figures as another tool recorded them'
    ELSE iif(max(origin = 'recorded') OVER (PARTITION BY board), 'some figures as another tool recorded them') END,
  iif(board_count > 1, format('board %d of %d, which differ in items, inputs or the metric''s definition and do not compare',
                              board, board_count))) AS scope
FROM explained;
