-- What each test could not cover: items with a value on one side only or on neither, repeats, and whole tasks.
-- uses: scoped_items, test_parts, metric_pairs, run_pairs, input_checks, pair_series, tests
CREATE TEMP TABLE left_out AS
WITH short_of_repeats AS MATERIALIZED (
  SELECT t.rowid AS piece, x.series_id, count(*) AS items
  FROM test_parts t CROSS JOIN metric_pairs m ON m.rowid = t.comparison AND m.reduce IS NOT NULL AND t.plan = 'paired'
  CROSS JOIN measurements x ON x.series_id IN (m.baseline_series, m.candidate_series)
  WHERE (SELECT reduced(m.reduce, x.value, count(*)) FROM repeats WHERE series_id = x.series_id AND item_id = x.item_id) IS NULL
    AND (NOT t.scoped OR EXISTS (SELECT 1 FROM scoped_items WHERE part = t.part AND slice = t.within AND item_id = x.item_id))
  GROUP BY piece, x.series_id),
fullest AS MATERIALIZED (
  SELECT series_id, max(repeats) AS repeats FROM (
    SELECT series_id, count(*) AS repeats FROM repeats WHERE series_id IN (SELECT candidate_series FROM metric_pairs) GROUP BY series_id, item_id)
  GROUP BY series_id),
counted AS (
  SELECT t.test, t.plan, p.task, k.inputs, m.pairable, m.baseline_series, m.candidate_series,
         iif(p.slice_by IS NULL OR t.within IS NULL, b.items, (
           SELECT count(*) FROM scoped_items s CROSS JOIN item_values x ON x.id = (m.baseline_series << 32) + s.item_id
           WHERE s.part = t.part AND s.slice = t.within)) - coalesce(short_b.items, 0) AS baseline_items,
         iif(p.slice_by IS NULL OR t.within IS NULL, c.items, (
           SELECT count(*) FROM scoped_items s CROSS JOIN item_values x ON x.id = (m.candidate_series << 32) + s.item_id
           WHERE s.part = t.part AND s.slice = t.within)) - coalesce(short_c.items, 0) AS candidate_items,
         iif(t.scoped, t.listed, k.baseline_members + k.candidate_members - k.shared) AS listed,
         -- An item should have as many repeats as the candidate tried, or as its fullest item has, and needs no more than the baseline's.
         iif(f.repeats AND t.plan = 'paired', (
           SELECT sum(max(0, min(max(f.repeats, (SELECT count(*) FROM outputs WHERE step_id = p.candidate_id AND item_id = x.item_id)),
                                 (SELECT coalesce(nullif(count(*), 0), 1e9) FROM repeats WHERE series_id = m.baseline_series AND item_id = x.item_id))
                             - (SELECT count(*) FROM repeats WHERE series_id = m.candidate_series AND item_id = x.item_id)))
           FROM measurements x CROSS JOIN item_values paired ON paired.id = (m.baseline_series << 32) + x.item_id
           WHERE x.series_id = m.candidate_series
             AND (NOT t.scoped OR EXISTS (SELECT 1 FROM scoped_items WHERE part = t.part AND slice = t.within AND item_id = x.item_id))), 0) AS lost_repeats
  FROM test_parts t CROSS JOIN metric_pairs m ON m.rowid = t.comparison CROSS JOIN run_pairs p ON p.rowid = t.part
  CROSS JOIN input_checks k ON k.part = t.part
  LEFT JOIN pair_series b ON b.rowid = m.baseline_row LEFT JOIN pair_series c ON c.rowid = m.candidate_row
  LEFT JOIN fullest f ON f.series_id = m.candidate_series
  LEFT JOIN short_of_repeats short_b ON short_b.piece = t.rowid AND short_b.series_id = m.baseline_series
  LEFT JOIN short_of_repeats short_c ON short_c.piece = t.rowid AND short_c.series_id = m.candidate_series)
SELECT x.test, t.result ->> 'items' AS paired_items, coalesce(sum(x.lost_repeats), 0) AS lost_repeats, max(coalesce(x.baseline_items, x.candidate_items)) IS NOT NULL AS per_item,
       CASE max(instr('identical unverified independent different', x.inputs)) WHEN 1 THEN 'identical' WHEN 11 THEN 'unverified' WHEN 22 THEN 'independent' ELSE 'different' END AS inputs,
       iif(t.plan = 'paired', sum(x.baseline_items) FILTER (WHERE x.plan = 'paired') - (t.result ->> 'items'),
           x.inputs != 'independent' AND t.plan != 'refused' AND (NOT x.pairable OR x.candidate_series IS NULL), sum(x.baseline_items)) AS only_baseline,
       iif(t.plan = 'paired', sum(x.candidate_items) FILTER (WHERE x.plan = 'paired') - (t.result ->> 'items'),
           x.inputs != 'independent' AND t.plan != 'refused' AND (NOT x.pairable OR x.baseline_series IS NULL), sum(x.candidate_items)) AS only_candidate,
       sum(x.listed - x.baseline_items - x.candidate_items) FILTER (WHERE x.plan = 'paired') + (t.result ->> 'items') AS in_neither,
       iif(t.is_overall, notes(
         (SELECT group_concat(note('tasks_only_in', side, tasks), '') FROM (
            SELECT iif(baseline_id, 'baseline', 'candidate') AS side, json_group_array(task) AS tasks FROM run_pairs
            WHERE pair = t.pair AND (baseline_id IS NULL OR candidate_id IS NULL) GROUP BY side)),
         iif(max(x.plan != 'paired' AND x.task IS NOT NULL), note('tasks_untested', json_group_array(DISTINCT x.task) FILTER (WHERE x.plan != 'paired'))),
         iif(t.comparisons < t.tasks, note('tasks_lack_metric', (
            SELECT json_group_array(task) FROM run_pairs
            WHERE pair = t.pair AND baseline_id AND candidate_id AND rowid NOT IN (SELECT part FROM test_parts WHERE test = t.test)))))) AS lost_tasks
FROM counted x CROSS JOIN tests t ON t.rowid = x.test
GROUP BY x.test;
