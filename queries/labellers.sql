-- Who has labelled how much. A label that carries over to equal outputs counts once.
SELECT labeller, count(*) FILTER (WHERE value IS NOT NULL AND metric NOT GLOB 'tag:*') AS labels,
       count(*) FILTER (WHERE metric GLOB 'tag:*') AS tags, count(note_id) AS notes, max(labelled_at) AS latest
FROM (SELECT DISTINCT step, item_id, given_repeat, metric, value, labeller, labelled_at, note_id FROM label_history WHERE stands)
GROUP BY labeller ORDER BY labels DESC, labeller;
