-- The run being traced, and its item if one is named. Any other step is traced as a run with no name.
CREATE TEMP TABLE _traced AS
SELECT r.run, r.step_id, r.source, r.items, r.dataset_id, r.dataset, r.corpus_id,
       coalesce((SELECT made_from FROM _named_datasets WHERE dataset = r.dataset), iif(r.corpus_id = r.dataset_id, r.dataset)) AS corpus,
       (SELECT id FROM items WHERE key IN (param('item'), _public_key(param('item')))) AS item_id, param('item') IS NULL AS whole_run
FROM _runs r WHERE r.run = param('run')
UNION ALL
SELECT NULL, id, source, NULL, NULL, NULL, NULL, NULL, NULL, 1 FROM steps WHERE id = param('step');
