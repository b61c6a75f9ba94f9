-- Each step's parameters, a row for each value, under names such as adapter.id. A value that was withheld, forgotten or
-- secret is not known, so it is neither equal to another nor different. shown says of a hash that it is one.
CREATE TEMP VIEW step_settings AS
SELECT s.id AS step, replace(substr(j.fullkey, 3), '"', '') AS setting,
       iif(j.type IN ('true', 'false'), j.type, j.atom) AS value,
       j.type != 'text' OR NOT (j.atom IN ('(withheld)', '(forgotten)') OR instr(j.atom, '[secret]') OR j.key = 'others' AND j.atom = 'withheld') AS known,
       iif(j.type IN ('true', 'false'), j.type,
           iif(length(j.atom) = 64 AND (j.path IN ('$.fingerprint', '$.outside_programs', '$."outside_programs"') OR j.fullkey = '$.producer'), 'sha256:' || j.atom, j.atom)) AS shown
FROM steps s, json_tree(s.params) j
WHERE j.type NOT IN ('object', 'array', 'null');
