-- Each step's parameters, a row for each value, under names such as adapter.id.
CREATE TEMP VIEW step_settings AS
SELECT s.id AS step, replace(substr(j.fullkey, 3), '"', '') AS setting,
       iif(j.type IN ('true', 'false'), j.type, j.atom) AS value
FROM steps s, json_tree(s.params) j
WHERE j.type NOT IN ('object', 'array', 'null');
