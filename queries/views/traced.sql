-- The run being traced, and its item if one is named.
CREATE TEMP TABLE traced AS
SELECT r.*, (SELECT id FROM items WHERE key = param('item')) AS item_id, param('item') IS NULL AS whole_run
FROM named_runs r WHERE r.run = param('run');
