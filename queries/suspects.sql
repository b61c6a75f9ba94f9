-- The items whose reference may be wrong, because good runs agree with each other against it.
-- It is a queue to review, strongest evidence first: runs also share mistakes. A good run scores at
-- least two thirds of what the best does. Versions of one run, and runs with equal outputs, count once.
-- param: metric     measure=main  that says whether an output is right, from 0 to 1
-- param: run        suites?       take these as the good runs or suites; the default is to choose among all current runs
-- param: reference  text?         only this reference, where the metric has several
-- param: limit      count=20      items to show for each set of runs that compare
-- heading: metric, reference, task, good_runs, left_out, overall
-- detail: board, evidence, agreeing_runs

-- A panel is the runs that had the same inputs and reference. A suite has one for each task.
CREATE TEMP TABLE candidates AS
SELECT dense_rank() OVER (ORDER BY b.board, e.suite_task) AS panel, e.suite_task, e.run, r.name, r.is_current, e.run_id, e.series_id,
       s.metric, e.reference, b.same_items, iif(b.good_sign > 0, s.value, 1 - s.value) AS merit,
       note(CASE WHEN r.role != 'run' THEN 'not_a_run'
                 WHEN e.series_id IS NULL THEN 'lacks_metric'
                 WHEN s.items IS NULL OR e.derived IS NOT NULL THEN 'lacks_items'
                 WHEN b.good_sign = 0 THEN 'no_agreed_way'
                 WHEN s.lowest < 0 OR s.highest > 1 THEN 'not_right_or_wrong'
                 WHEN NOT EXISTS (SELECT 1 FROM outputs WHERE step_id = e.run_id AND output_id) THEN 'lacks_outputs'
                 WHEN NOT EXISTS (SELECT 1 FROM outputs o CROSS JOIN texts t ON t.id = o.output_id
                                  WHERE o.step_id = e.run_id AND t.size IS NOT NULL) THEN 'outputs_withheld' END) AS unusable
FROM _boards b JOIN _entrant_series e ON e.entrant = b.run AND e.reference_name IS b.reference_name
JOIN _runs r ON r.run = e.run LEFT JOIN current_series s ON s.series_id = e.series_id;

WITH ranked AS MATERIALIZED (
  SELECT *, row_number() OVER (PARTITION BY panel ORDER BY merit DESC, is_current DESC, run) AS place,
         max(merit) FILTER (WHERE unusable IS NULL) OVER (PARTITION BY panel) AS best
  FROM candidates),
good AS MATERIALIZED (SELECT * FROM ranked WHERE unusable IS NULL AND (:run IS NOT NULL OR merit >= best * 2 / 3)),
-- Of two runs that cannot both count, the better does.
clashes AS MATERIALIZED (
  SELECT c.panel, c.run, o.run AS other, o.place,
         CASE WHEN o.name = c.name THEN 'version_of'
              WHEN NOT (c.same_items AND o.same_items) AND (SELECT differing FROM _run_pairs(o.run, c.run)) > 0 THEN 'other_inputs_than'
              WHEN coalesce((SELECT 0 FROM _outputs x CROSS JOIN _outputs y USING (item_id, repeat)
                             WHERE x.step_id = c.run_id AND y.step_id = o.run_id AND (x.output_id != y.output_id OR x.conversation != y.conversation)),
                            -- A repeat that only one of them has may say something new.
                            (SELECT 0 FROM (SELECT c.run_id AS own, o.run_id AS other UNION ALL SELECT o.run_id, c.run_id) p CROSS JOIN _outputs x
                             WHERE x.step_id = p.own AND x.output_id
                               AND NOT EXISTS (SELECT 1 FROM outputs WHERE step_id = p.other AND item_id = x.item_id AND repeat = x.repeat)
                               AND (SELECT max(y.output_id = x.output_id AND y.conversation = x.conversation) FROM _outputs y
                                    WHERE y.step_id = p.other AND y.item_id = x.item_id AND y.output_id) = 0),
                            (SELECT 1 FROM outputs x CROSS JOIN outputs y USING (item_id, repeat)
                             WHERE x.step_id = c.run_id AND y.step_id = o.run_id)) THEN 'outputs_of' END AS clash
  FROM good c JOIN good o ON o.panel = c.panel AND o.place < c.place),
judged AS MATERIALIZED (
  SELECT c.*, g.run IS NOT NULL AND x.clash IS NULL AS votes, c.unusable IS NULL AND g.run IS NULL AS is_behind,
         coalesce(c.unusable, iif(x.clash IS NOT NULL, note(x.clash, x.other))) AS excuse, m.value AS model
  FROM ranked c LEFT JOIN good g USING (panel, run)
  LEFT JOIN (SELECT *, min(place) FROM clashes WHERE clash IS NOT NULL GROUP BY panel, run) x USING (panel, run)
  LEFT JOIN run_settings m ON m.run = c.run AND m.setting = 'model'),
panels AS MATERIALIZED (
  SELECT panel, suite_task, max(metric) AS metric, reference, sum(votes) AS runs,
         group_concat(run, ', ' ORDER BY place) FILTER (WHERE votes) AS good_runs,
         json_group_array(json_object('run', run, 'series', series_id) ORDER BY place) FILTER (WHERE votes) AS series,
         notes(iif(best < 0.8, note('weak_runs', 100 * best)),
               iif(count(DISTINCT model) FILTER (WHERE votes) < count(model) FILTER (WHERE votes), note('runs_of_one_model'))) AS cautions,
         words(notes(group_concat(iif(excuse IS NOT NULL, note('left_off', run, excuse)), '' ORDER BY run),
                     iif(max(is_behind), note('far_behind', json_group_array(run ORDER BY run) FILTER (WHERE is_behind))))) AS left_out
  FROM judged GROUP BY panel),
found AS MATERIALIZED (
  SELECT p.panel, s.*, i.key AS item, row_number() OVER (PARTITION BY p.panel ORDER BY round(s.evidence, 9) DESC, i.key) AS place
  FROM panels p CROSS JOIN _suspects(p.series) s LEFT JOIN items i ON i.id = s.item_id)
SELECT coalesce(p.metric, :metric) AS metric, p.reference, p.suite_task AS task, p.panel AS board, p.good_runs, p.left_out,
       words(iif(p.runs < 2, note('too_few_witnesses', p.runs),
                 notes((SELECT findings FROM found WHERE panel = p.panel AND item IS NULL), iif(s.item IS NOT NULL, p.cautions)))) AS overall,
       s.item, s.reference_answer, s.agreed_answer, s.agreeing, s.for_reference, iif(s.item IS NOT NULL, p.runs) AS runs,
       s.question, s.evidence, s.agreeing_runs
FROM panels p LEFT JOIN found s ON s.panel = p.panel AND s.item IS NOT NULL AND s.place <= :limit
ORDER BY p.panel, s.place;
