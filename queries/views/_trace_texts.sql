-- The traced item's output, conversation, references and input, with their hashes and source files.
CREATE TEMP VIEW _trace_texts AS
WITH found (place, rank, section, name, text_id, detail, step) AS (
  SELECT 40, o.repeat, 'output', iif(o.error_id, 'error', 'text') || iif(o.repeat, ', repeat ' || o.repeat, ''),
         coalesce(o.error_id, o.output_id), NULL, o.step_id
  FROM _traced t CROSS JOIN outputs o ON o.step_id = t.step_id AND o.item_id = t.item_id
  UNION ALL
  -- Once for the item, or for each repeat if they differ.
  SELECT 41, coalesce(o.repeat, 0), 'output', 'metadata' || iif(o.repeat, ', repeat ' || o.repeat, ''), coalesce(o.metadata_id, m.metadata_id), NULL, m.step_id
  FROM _traced t CROSS JOIN members m ON m.step_id = t.step_id AND m.item_id = t.item_id
  LEFT JOIN outputs o ON o.step_id = m.step_id AND o.item_id = m.item_id
                     AND EXISTS (SELECT 1 FROM outputs WHERE step_id = m.step_id AND item_id = m.item_id AND metadata_id IS NOT NULL)
  UNION ALL
  SELECT 42, r.repeat, iif(r.metric IS NULL, 'answer', 'scoring'), r.kind || iif(r.repeat, ', repeat ' || r.repeat, ''),
         r.text_id, r.metric, r.step
  FROM _traced t CROSS JOIN _remark_texts r ON r.run_id = t.step_id AND r.item_id = t.item_id
  UNION ALL
  SELECT 43, l.repeat, 'label', 'note', l.note_id, format('%s, by %s on %.10s', l.metric, l.labeller, l.labelled_at), l.step
  FROM _traced t CROSS JOIN current_labels l ON l.run_id = t.step_id AND l.item_id = t.item_id
  UNION ALL
  SELECT DISTINCT 50, 0, 'reference', 'text', o.output_id, s.reference, o.step_id
  FROM _traced_series s CROSS JOIN outputs o ON o.step_id = s.reference_id AND o.item_id = s.item_id
  UNION ALL
  SELECT 61, 0, 'input', 'text', m.input_id, NULL, coalesce(t.dataset_id, t.step_id)
  FROM _traced t CROSS JOIN members m ON m.step_id = t.step_id AND m.item_id = t.item_id
  JOIN texts x ON x.id = m.input_id AND x.state != 'declared')
SELECT f.place, f.rank, f.section, f.name, coalesce(x.text, '(' || x.state || ')') AS value, f.detail, f.step
FROM found f JOIN text_values x ON x.id = f.text_id
UNION ALL
-- It comes last, so that a long one pushes nothing else off a page.
SELECT 1000, row_number() OVER (ORDER BY p.repeat, p.position), 'conversation' || iif(p.repeat, ', repeat ' || p.repeat, ''),
       p.turn || ' ' || p.role || iif(p.kind = 'text', '', ' ' || p.kind), coalesce(x.text, '(' || x.state || ')'),
       concat_ws(', ', (SELECT text FROM text_values WHERE id = p.tool_id), iif(p.failed, 'failed', NULL)), p.step_id
FROM _traced t CROSS JOIN parts p ON p.step_id = t.step_id AND p.item_id = t.item_id JOIN text_values x ON x.id = p.text_id
UNION ALL
SELECT 60, 0, 'input', 'sha256', coalesce(x.sha256, '(not recorded)'),
       CASE WHEN x.state = 'declared' THEN 'as the run declares it' END, m.step_id
FROM _traced t CROSS JOIN members m ON m.step_id = t.step_id AND m.item_id = t.item_id
LEFT JOIN text_values x ON x.id = m.input_id
UNION ALL
-- An item's own file and line are those of the first import of its content, which may have had another name.
SELECT 62, j.key, 'input', j.value ->> 0, j.value ->> 1, iif(j.key = 0 AND v.name != s.name, 'of the equal dataset ' || s.name), m.step_id
FROM _traced t CROSS JOIN members m ON m.step_id = t.corpus_id AND m.item_id = t.item_id CROSS JOIN steps s ON s.id = m.step_id
LEFT JOIN versions v ON v.kind = 'dataset' AND v.label = t.corpus
LEFT JOIN text_values x ON x.id = m.input_id,
json_each(json_array(
  json_array('source file', coalesce(m.source, coalesce(s.source, iif(s.withheld, '(withheld)')) || coalesce(':' || m.line, ''))),
  json_array('source revision', m.revision),
  json_array('source sha256', x.sha256))) j
WHERE j.value ->> 1 IS NOT NULL;
