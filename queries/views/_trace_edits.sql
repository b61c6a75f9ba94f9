-- For a run that proposes edits: how its outcomes add up, or one item's proposals, members, harms and findings.
CREATE TEMP VIEW _trace_edits AS
WITH matched AS MATERIALIZED (
  SELECT t.*, c.step_id AS match_id FROM _traced t JOIN current_matches c ON c.run = t.run
  WHERE param('metric') IS NULL OR EXISTS (SELECT 1 FROM _traced_series WHERE step_id = c.step_id))
SELECT 31 AS place, row_number() OVER (ORDER BY r.kind DESC, r.outcome, r.basis) AS rank, r.kind || ' outcomes' AS section, r.outcome AS name,
       count(*) AS value, concat_ws(', ', 'basis ' || r.basis, nullif(sum(r.contradicted), 0) || ' contradicted',
                                    nullif(sum(r.line IS NULL), 0) || ' with unchecked spans') AS detail, m.match_id AS step
FROM matched m CROSS JOIN matched_records r ON r.step_id = m.match_id WHERE m.whole_run GROUP BY r.kind, r.outcome, r.basis
UNION ALL
SELECT 32, row_number() OVER (ORDER BY s.name), 'reviews', s.name, coalesce(s.source, '(withheld)'), 'imported ' || substr(s.created_at, 1, 19) || 'Z', s.id
FROM matched m CROSS JOIN step_inputs i ON i.step_id = m.match_id AND i.role = 'review' JOIN steps s ON s.id = i.input_id
UNION ALL
SELECT 35, row_number() OVER (ORDER BY r.number, j.key), r.kind || ' ' || r.number, j.value ->> 0, j.value ->> 1, j.value ->> 2, r.step
FROM matched m CROSS JOIN record_texts r ON r.run = m.run AND r.item_id = m.item_id,
json_each((SELECT json_group_array(json(fact)) FROM (
  SELECT json_array('id', r.id, NULL) AS fact
  UNION ALL SELECT json_array(iif(r.kind = 'proposal', 'edit', 'text'), r.edit, coalesce('line ' || r.line, 'spans unchecked'))
  UNION ALL SELECT json_array('outcome', r.outcome, concat_ws(', ', 'basis ' || r.basis, r.reason, iif(r.review_seconds IS NOT NULL, format('%g s', r.review_seconds))))
  UNION ALL SELECT json_array('producer', r.producer, concat_ws(': ', r.rule, r.message)) WHERE r.producer IS NOT NULL
  UNION ALL SELECT json_array('member ' || position, 'suggestion:v1:' || lower(hex(suggestion)), format('bytes %d-%d', start_byte, end_byte))
            FROM matched_members WHERE step_id = r.step AND item_id = r.item_id AND number = r.number
  UNION ALL SELECT json_array(metric, rule, concat_ws(', ', saw, iif(overruled, 'overruled by a rating')))
            FROM harm_texts WHERE step_id = r.step AND item_id = r.item_id AND number = r.number))) j
UNION ALL
SELECT 36, h.position, 'rating', h.metric, 'fail', 'of the whole document', h.step_id
FROM matched m CROSS JOIN matched_harms h ON h.step_id = m.match_id AND h.item_id = m.item_id AND h.number IS NULL
UNION ALL
SELECT 63, j.key, iif(a.role = 'gold', 'gold edits', 'published'), j.value ->> 0, j.value ->> 1, NULL, a.step_id
FROM matched m CROSS JOIN attachments a ON a.step_id = m.corpus_id AND a.item_id = m.item_id
JOIN text_values x ON x.id = a.text_id,
json_each(json_array(json_array('source file', a.source), json_array('revision', a.revision),
                     json_array('text', coalesce(x.text, '(' || x.state || ')')))) j
WHERE j.value ->> 1 IS NOT NULL;
