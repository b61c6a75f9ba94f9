-- Those edits' texts. Only the rows that a query shows are decompressed.
CREATE TEMP VIEW _watched_edits AS
SELECT w.part, w.position, w.item_id, w.item, w.result, w.rules, w.place, w.overall_place,
       iif(coalesce(param('with_text'), 1), (SELECT edit FROM harm_texts WHERE step_id = w.step_id AND item_id = w.item_id AND position = w.first)) AS edit
FROM _watched_harms w;
