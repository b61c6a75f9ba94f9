-- Which runs saw the same inputs.
-- Without run, it groups the runs that have exactly the same items and input hashes, under the first
-- of them. With run, it checks every other run against that one, so a partial overlap shows too.
-- param: run  run?  the run to check the others against
-- heading: against
CREATE TEMP TABLE request AS
SELECT row_number() OVER () AS pair,
       coalesce(:run, min(run) OVER (PARTITION BY inputs_digest, preprocessing_digest, role,
                                                iif(items = 0 OR hashed_items < items, task))) AS baseline, run AS candidate,
       NULL AS metrics, NULL AS only_reference, NULL AS split, 0.05 AS alpha, 0.05 AS interval_alpha, 0 AS best_effort
FROM named_runs WHERE is_current AND role != 'reference' AND run IS NOT :run;

SELECT iif(NOT alone, baseline) AS against, candidate AS run, iif(NOT alone, inputs) AS inputs, candidate_members AS items,
       iif(NOT alone AND inputs != 'independent', shared) AS shared,
       CASE WHEN alone THEN 'no other run has exactly its items and inputs'
            WHEN inputs = 'different' THEN inputs_note
            ELSE nullif(concat_ws('; ', iif(inputs != 'identical', inputs_note), conditions_note), '') END AS note
FROM (SELECT *, count(*) OVER (PARTITION BY baseline) AS runs, baseline = candidate AND count(*) OVER (PARTITION BY baseline) = 1 AS alone
      FROM input_reports)
ORDER BY runs DESC, baseline, instr('identical unverified independent different', inputs), candidate;
