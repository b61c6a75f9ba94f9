-- The labels, tags and notes that stand on one output, the oldest first.
-- internal
-- param: run     int    its step
-- param: item    text   the item's key
-- param: repeat  int=0  which of its outputs
SELECT l.metric, l.value, l.labeller, l.labelled_at, (SELECT coalesce(text, '(' || state || ')') FROM text_values WHERE id = l.note_id) AS note
FROM current_labels l WHERE l.run_id = :run AND l.item_id = (SELECT id FROM items WHERE key = :item) AND l.repeat = :repeat
ORDER BY l.note_id IS NOT NULL, l.labelled_at;
