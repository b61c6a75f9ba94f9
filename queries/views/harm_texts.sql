-- Each rule that fired in a match step and each rating that found harm, with the edit and its outcome.
CREATE TEMP VIEW harm_texts AS
SELECT h.step_id, h.item_id, h.position, h.number, h.metric, h.rule, h.overruled, r.line, r.outcome,
       'proposal:v1:' || nullif(lower(hex(r.record)), '') AS proposal_id,
       coalesce((SELECT coalesce(text ->> 'edit', '(' || state || ')') FROM text_values WHERE id = coalesce(h.evidence_id, r.detail_id)),
                '(the whole document)') AS edit,
       (SELECT text ->> 'saw' FROM text_values WHERE id = h.evidence_id) AS saw
FROM matched_harms h
LEFT JOIN matched_records r ON r.step_id = h.step_id AND r.item_id = h.item_id AND r.number = h.number;
