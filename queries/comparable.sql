-- Which runs saw the same inputs.
-- Without run, it groups the runs that have exactly the same items and input hashes, under the first
-- of them. With run, it checks every other run against that one, so a partial overlap shows too.
-- param: run  run?  the run to check the others against
-- heading: against
-- data: notes
WITH asked AS MATERIALIZED (
  SELECT coalesce(:run, min(run) OVER (PARTITION BY inputs_digest, fields_digest, preprocessing_digest, role,
                                                   iif(items = 0 OR coalesce(known_items, 0) < items, task))) AS against, run, items
  FROM _runs WHERE is_current AND role != 'reference' AND run IS NOT :run),
checked AS (
  SELECT p.baseline, p.candidate, p.inputs, a.items, p.shared, count(*) OVER (PARTITION BY p.baseline) AS runs,
         p.baseline = p.candidate AND count(*) OVER (PARTITION BY p.baseline) = 1 AS alone,
         notes(iif(p.inputs != 'identical', note('causes', p.causes)), iif(p.inputs != 'different', p.conditions)) AS notes
  FROM asked a, _run_pairs(a.against, a.run) p)
SELECT iif(NOT alone, baseline) AS against, candidate AS run, iif(NOT alone, inputs) AS inputs, items,
       iif(NOT alone AND inputs != 'independent', shared) AS shared,
       words(iif(alone, note('unique_inputs'), notes)) AS note, iif(alone, note('unique_inputs'), notes) AS notes
FROM checked
ORDER BY runs DESC, baseline, instr('identical unverified independent different', inputs), candidate;
