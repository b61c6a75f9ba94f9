-- Every version of every dataset and materialization, with the dataset that a materialization was made from.
-- Where an earlier format did not record which of several equal datasets that was, all are named.
CREATE TEMP VIEW _named_datasets AS
SELECT v.label AS dataset, v.step_id,
       (SELECT group_concat(label, ' or ' ORDER BY label) FROM versions
        WHERE kind = 'dataset' AND step_id = d.source_id AND name = coalesce(v.made_on, name)) AS made_from
FROM versions v CROSS JOIN datasets d ON d.step_id = v.step_id
WHERE v.kind = 'dataset';
