-- Each run's proposals and findings, with their outcomes and texts. Where a text is gone, edit says so.
CREATE TEMP VIEW record_texts AS
SELECT c.run, i.key AS item, r.kind, r.kind || ':v1:' || lower(hex(r.record)) AS id, r.line, r.start_byte, r.end_byte,
       r.outcome, r.basis, r.reason, r.contradicted, r.seconds AS review_seconds,
       coalesce(t.text ->> 'edit', '"' || (t.text ->> 'original') || '"', '(' || t.state || ')') AS edit,
       t.text ->> 'original' AS original, t.text ->> 'proposed' AS proposed, t.text ->> 'context' AS context,
       t.text ->> 'producer' AS producer, t.text ->> 'rule' AS rule, t.text ->> 'message' AS message,
       c.is_current, c.run_id, r.item_id, r.number, c.step_id AS step
FROM current_matches c
CROSS JOIN matched_records r ON r.step_id = c.step_id
JOIN items i ON i.id = r.item_id
JOIN text_values t ON t.id = r.detail_id;
