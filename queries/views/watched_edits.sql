-- Those edits in words. Only the rows that a query shows are decompressed.
CREATE TEMP VIEW watched_edits AS
SELECT w.*, format('%s (%s)',
         iif(coalesce(param('with_text'), 1), (SELECT edit FROM harm_texts WHERE step_id = w.step_id AND item_id = w.item_id AND position = w.first), 'an edit'),
         replace(w.rules, ',', ', ')) AS shown
FROM watched_harms w;
