-- What producers, scorers and judges said about each output, by run and item.
CREATE TEMP VIEW run_remarks AS
SELECT v.label AS run, i.key AS item, r.repeat, r.metric, r.kind, r.text, r.state
FROM _remark_texts r JOIN versions v ON v.kind = 'run' AND v.step_id = r.run_id JOIN items i ON i.id = r.item_id;
