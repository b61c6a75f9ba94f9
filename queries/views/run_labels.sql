-- Each label, tag or note that stands on an output, by run and item.
CREATE TEMP VIEW run_labels AS
SELECT v.label AS run, i.key AS item, l.repeat, l.metric, l.value, l.labeller, l.labelled_at, t.text AS note
FROM current_labels l JOIN versions v ON v.kind = 'run' AND v.step_id = l.run_id JOIN items i ON i.id = l.item_id
LEFT JOIN text_values t ON t.id = l.note_id;
