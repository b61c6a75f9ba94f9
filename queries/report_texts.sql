-- For the report: the input, references and both runs' outputs on some items.
-- text is empty where the file lacks it, and state says why. A long text is cut, and characters is its whole length.
-- param: baseline   runs        to compare against
-- param: candidate  runs        under test
-- param: metric     metrics?    only the references of these
-- param: reference  text?       only this reference
-- param: items      json        their keys, such as ["q1", "q2"]
-- param: repeats    count=3     repeats to give of each item
-- param: length     count=8000  characters to give of each text
WITH chosen AS MATERIALIZED (
  SELECT p.*, i.id AS item_id, i.key AS item, j.key AS place
  FROM run_pairs p, json_each(:items) j CROSS JOIN items i ON i.key = j.value),
sides AS (
  SELECT c.*, j.key AS part, j.value AS run_id
  FROM chosen c, json_each(json_object('baseline', c.baseline_id, 'candidate', c.candidate_id)) j),
answered AS (
  SELECT s.*, o.repeat, o.output_id, o.error_id, row_number() OVER (own ORDER BY o.repeat) AS nth, count(*) OVER own AS repeats
  FROM sides s CROSS JOIN outputs o ON o.step_id = s.run_id AND o.item_id = s.item_id
  WINDOW own AS (PARTITION BY s.pair, s.item_id, s.part)),
found (pair, place, candidate, item, part, name, repeat, repeats, failed, text_id) AS (
  SELECT pair, place, candidate, item, part, iif(part = 'baseline', baseline, candidate), repeat, repeats,
         error_id IS NOT NULL, coalesce(error_id, output_id)
  FROM answered WHERE nth <= :repeats
  UNION ALL
  SELECT s.pair, s.place, s.candidate, s.item, 'input', iif(count(*) = 1, max(iif(s.part = 'baseline', s.baseline, s.candidate))),
         NULL, NULL, 0, m.input_id
  FROM sides s CROSS JOIN members m ON m.step_id = s.run_id AND m.item_id = s.item_id
  GROUP BY s.pair, s.item_id, m.input_id
  UNION ALL
  SELECT DISTINCT c.pair, c.place, c.candidate, c.item, 'reference', s.reference, NULL, NULL, 0, o.output_id
  FROM chosen c JOIN pair_series p ON p.pair = c.pair JOIN current_series s ON s.series_id = p.series_id
  CROSS JOIN outputs o ON o.step_id = s.reference_id AND o.item_id = c.item_id)
SELECT f.candidate, f.item, f.part, f.name, f.repeat, f.repeats, f.failed, t.state,
       substr(t.text, 1, :length) AS text, iif(length(t.text) > :length, length(t.text)) AS characters
FROM found f JOIN text_values t ON t.id = f.text_id
ORDER BY f.pair, f.place, f.part, f.repeat, f.name;
