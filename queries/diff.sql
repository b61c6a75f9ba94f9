-- What differs between two runs' settings and inputs.
-- It covers their items, input hashes, datasets, commits and metric definitions too.
-- A setting that is withheld, forgotten or secret is listed as unknown, since it may differ.
-- param: baseline   runs      one run
-- param: candidate  runs      the other
-- param: limit      count=10  differing items to name
-- heading: baseline, candidate, inputs, inputs_note

CREATE TEMP TABLE compared AS
SELECT p.pair, p.baseline, p.candidate, p.baseline_id, p.candidate_id, p.inputs, p.differing AS differing_inputs, p.shared, p.findings,
       b.items AS baseline_members, c.items AS candidate_members, words(note('causes', p.causes)) AS inputs_note
FROM _run_pairs(:baseline, :candidate) p CROSS JOIN runs b ON b.step_id = p.baseline_id CROSS JOIN runs c ON c.step_id = p.candidate_id;

-- include: setting_pairs

WITH sides AS MATERIALIZED (
  SELECT p.pair, side.value AS is_candidate, a.run, a.dataset, r.step_id, r.task, r.preprocessing, r.failed_items
  FROM compared p CROSS JOIN json_each('[0, 1]') side CROSS JOIN _runs a ON a.run = iif(side.value, p.candidate, p.baseline)
  CROSS JOIN runs r ON r.step_id = a.step_id),
facts (pair, is_candidate, place, section, name, value) AS (
  SELECT s.pair, s.is_candidate, 3, 'run', j.key, j.value
  FROM sides s JOIN _described_steps t ON t.id = s.step_id JOIN _version_commits v ON v.kind = 'run' AND v.label = s.run,
       json_each(json_object('dataset', s.dataset, 'task', s.task, 'preprocessing', s.preprocessing, 'failed items', s.failed_items,
                             iif(t.commit_of = 'import', 'imported at commit', 'commit'), v.commits,
                             'evaldb', t.evaldb_version)) j
  UNION ALL
  SELECT s.pair, s.is_candidate, 6, m.origin || ' metric', m.metric || coalesce(' vs ' || m.reference_name, ''), m.definition
  FROM sides s CROSS JOIN current_series m ON m.run_id = s.step_id),
hashes AS (
  SELECT p.pair, m.item_id, iif(m.step_id = p.baseline_id, m.input_id) AS b, iif(m.step_id = p.candidate_id, m.input_id) AS c,
         m.step_id = p.candidate_id AS is_candidate
  FROM compared p CROSS JOIN members m ON m.step_id IN (p.baseline_id, p.candidate_id)
  WHERE p.differing_inputs > 0 OR p.shared < max(p.baseline_members, p.candidate_members)),
changed AS (
  SELECT pair, item_id, count(*) = 2 AS in_both, max(is_candidate) AS in_candidate, max(b) AS b, max(c) AS c
  FROM hashes GROUP BY pair, item_id HAVING NOT in_both OR max(b) != max(c)),
short_hashes AS (SELECT id, coalesce(nullif(lower(hex(substr(sha256, 1, 6))), ''), state) AS hash FROM texts),
differences (pair, place, rank, section, name, baseline_value, candidate_value) AS (
  SELECT pair, 1, 0, 'run', 'items', baseline_members, candidate_members FROM compared
  UNION ALL
  SELECT x.pair, 2, row_number() OVER (PARTITION BY x.pair ORDER BY x.in_both DESC, i.key), iif(x.in_both, 'input hash', 'item'), i.key,
         iif(x.in_both, (SELECT hash FROM short_hashes WHERE id = x.b), iif(NOT x.in_candidate, 'present')),
         iif(x.in_both, (SELECT hash FROM short_hashes WHERE id = x.c), iif(x.in_candidate, 'present'))
  FROM changed x JOIN items i ON i.id = x.item_id
  UNION ALL
  SELECT p.pair, 2, 0, 'field', j.value, 'differs', format('on %d items', sum(f.value ->> 'items'))
  FROM compared p, json_each(p.findings) f, json_each(f.value, '$.fields') j WHERE f.value ->> 'outcome' != 'left-out' GROUP BY p.pair, j.value
  UNION ALL
  SELECT pair, 2, 0, 'run', 'items that the other lacks', baseline_members - shared, candidate_members - shared
  FROM compared WHERE shared < max(baseline_members, candidate_members)
  UNION ALL
  SELECT pair, place, 0, section, name, max(iif(is_candidate, NULL, value)) AS b, max(iif(is_candidate, value)) AS c
  FROM facts GROUP BY pair, place, section, name HAVING b IS NOT c
  UNION ALL
  SELECT pair, iif(NOT known, 7, iif(owner = 'run', 4, 5)), 0, iif(known, '', 'unknown ') || owner || ' setting',
         iif(owner = 'run' AND setting GLOB 'settings.*', substr(setting, 10), setting), baseline_value, candidate_value
  FROM setting_pairs
  WHERE owner != 'run' OR setting NOT IN ('declared_commit', 'input', 'settings.log.id', 'settings.log.state')) -- any two logs differ in the last two
SELECT p.baseline, p.candidate, p.inputs, p.inputs_note, d.section, d.name, d.baseline_value, d.candidate_value
FROM compared p JOIN differences d USING (pair)
WHERE d.rank <= :limit AND NOT (d.place = 2 AND p.inputs = 'independent')
ORDER BY p.pair, d.place, d.rank, d.section, d.name;
