-- _scorecard_rules is the one row of rules that `evaldb repro` stored. Names that start with _ are
-- built in. Read one with: evaldb sql '.schema _scorecard_rules'
CREATE TEMP TABLE candidates AS
SELECT c.key + 1 AS pair, c.value AS candidate, r.*,
       c.key + 1 IN (SELECT pair FROM _judged_runs WHERE baseline_id AND candidate_id) AS recorded
FROM _scorecard_rules r, json_each(r.candidates) c;

-- A block is the items of the baseline and a candidate on one primary metric, or of one task.
CREATE TEMP TABLE blocks AS
SELECT c.pair, block, b.metric, b.reference, slice, field, in_overall, in_main
FROM candidates c, pairs(iif(c.recorded, c.baseline), c.candidate, c.metrics, c.reference, c.split,
                         NULL, NULL, c.reduce) b;

-- include: grouped

-- Only whole runs and suites are judged, so verdicts will have no row for a task.
-- Intervals share alpha between the candidates.
CREATE TEMP VIEW wholes AS
SELECT *, 0.05 / json_array_length(candidates) AS interval_alpha
FROM grouped JOIN candidates USING (pair) WHERE slice IS NULL;

-- include: verdicts(wholes, 0.05, g.interval_alpha, g.pooled, g.worst, g.corrected_by)

-- How much each candidate's verdicts rest on.
CREATE TEMP TABLE evidence AS
SELECT c.*, v.inputs, v.inputs_notes, p.candidate_id, p.cohort_id, min(coalesce(v.n, 0)) AS units,
       (SELECT max(iif(plan = 'paired', doubtful, coalesce(only_baseline, 0)))
        FROM verdicts WHERE pair = c.pair) AS lacking,
       (SELECT max(verdict = 'incomplete' OR safe_gain IS NULL AND (doubtful OR only_baseline))
        FROM verdicts WHERE pair = c.pair) AS lack_matters,
       (SELECT max(obstacle) FROM verdicts WHERE pair = c.pair AND plan != 'refused')
         AS obstacle,
       (SELECT count(*) FROM _early_items WHERE pair = c.pair) AS early,
       (SELECT proposals FROM _proposal_counts WHERE pair = c.pair) AS proposals
FROM verdicts v JOIN candidates c USING (pair) JOIN _judged_runs p USING (part) GROUP BY c.pair;

-- Each primary metric, with the rule that it leads to. safe_gain is the interval's bad end,
-- with each item that was not tested against the candidate.
CREATE TEMP TABLE primaries AS
WITH named AS (
  SELECT v.*, p.candidate_id, p.is_profile, m.key AS position,
         m.value ->> 'min_gain' AS min_gain, m.value ->> 'max_drift' AS max_drift
  FROM verdicts v JOIN _judged_runs p USING (part),
       _scorecard_rules r, json_each(r.primary_metrics) m
  WHERE m.value ->> 'metric' IN (v.metric, iif(v.is_main, 'main')))
SELECT *, CASE
  WHEN max_drift IS NOT NULL THEN CASE -- it need only stay where it is
    WHEN verdict = 'same' AND (ci_low IS NULL OR inputs = 'identical' AND is_profile)
         AND NOT doubtful THEN 3
    WHEN coalesce(-safe_gain, max(-ci_low, ci_high)) <= max_drift AND n >= 6 THEN 3
    WHEN verdict IN ('worse', 'changed') AND abs(delta) > max_drift THEN 1
    ELSE 2 END
  WHEN verdict IN ('worse', 'leans-worse') THEN 1
  WHEN least_gain IS NULL THEN 2
  WHEN verdict = 'better' AND safe_gain > min_gain THEN 3
  WHEN most_gain < min_gain AND verdict != 'incomplete' THEN 4
  ELSE 5 END AS rule
FROM named;

-- A row for each check. Unless its result is 'pass', it leads to its rule: 0 refuses, 1 and 4
-- reject, and 2 and 5 ask for more evidence. To add a check, add an INSERT such as:
--   INSERT INTO checks (pair, rule, name, result, details)
--   SELECT pair, 2, 'size', 'fail', 'we release on 500 items' FROM evidence WHERE units < 500;
CREATE TEMP TABLE checks (
  pair NOT NULL, rule, position, name NOT NULL, metric, threshold, observed, result NOT NULL,
  details, step, CONSTRAINT "a check that does not pass needs the rule 0, 1, 2, 4 or 5"
    CHECK (result = 'pass' OR name = 'unguarded' OR coalesce(rule IN (0, 1, 2, 4, 5), 0)));

INSERT INTO checks
SELECT pair, iif(inputs = 'different', 0, 2), 0, 'inputs', NULL, 'identical', inputs,
       CASE inputs WHEN 'different' THEN 'refused' WHEN 'unverified' THEN 'insufficient'
                   ELSE 'pass' END,
       note('causes', inputs_notes), candidate_id
FROM evidence;

INSERT INTO checks
SELECT pair, 2, 1, 'items', NULL, '>= ' || min_items, units,
       iif(units >= min_items, 'pass', 'insufficient'),
       CASE WHEN units < min_items THEN note('too_few', units, split, min_items)
            WHEN split IS NOT NULL THEN note('in_split', split) END, candidate_id
FROM evidence;

INSERT INTO checks
SELECT pair, 2, 2, 'proposals', NULL, '>= ' || min_proposals, proposals,
       iif(proposals >= min_proposals, 'pass', 'insufficient'),
       iif(proposals >= min_proposals, NULL, note('too_few', proposals, NULL, min_proposals)),
       candidate_id
FROM evidence WHERE min_proposals > 0;

INSERT INTO checks
SELECT pair, 2, 3, 'missing values', NULL, 'allowed for', lacking,
       iif(lack_matters OR obstacle IS NOT NULL, 'insufficient', 'pass'),
       notes(iif(lacking, note('lacks_values', lacking)), obstacle), candidate_id
FROM evidence;

-- An item whose result was seen before it got its split is not held out.
INSERT INTO checks
SELECT pair, 2, 4, 'results before the split', NULL, '0', early, iif(early, 'insufficient', 'pass'),
       iif(early, note('early_items', early)), cohort_id
FROM evidence WHERE cohort_id IS NOT NULL;

INSERT INTO checks
SELECT pair, 2, 5, 'outcomes', NULL, 'up to date', 'stale', 'insufficient',
       note('stale_match', json_group_array(name)), step_id
FROM _unmatched_reviews GROUP BY pair;

INSERT INTO checks
SELECT pair, rule, 10 + position, 'primary', metric, words(note('better_by', min_gain)), gain,
       CASE rule WHEN 2 THEN 'unmeasured' WHEN 3 THEN 'pass' WHEN 5 THEN 'undecided'
                 ELSE 'fail' END,
       CASE WHEN least_gain IS NOT NULL THEN notes(
              note('gain', verdict, gain, coalesce(safe_gain, least_gain), most_gain, min_gain,
                   verdict GLOB '*better' AND safe_gain <= min_gain),
              note('adjusted_p', p_adjusted))
            WHEN good_sign = 0 AND p IS NOT NULL THEN note('undirected')
            ELSE coalesce(notes, note('not_tested')) END,
       coalesce((SELECT step_id FROM series WHERE id = candidate_series), candidate_id)
FROM primaries WHERE max_drift IS NULL;

INSERT INTO checks
SELECT pair, rule, 10 + position, 'drift', metric, '<= ' || max_drift, delta,
       CASE WHEN rule = 3 THEN 'pass' WHEN rule = 1 THEN 'fail'
            WHEN ci_low IS NULL THEN 'unmeasured' ELSE 'undecided' END,
       iif(ci_low IS NULL, coalesce(notes, note('not_tested')),
           note('drift', verdict, delta, ci_low, ci_high, max_drift)), candidate_id
FROM primaries WHERE max_drift IS NOT NULL;

-- _guard_checks has each guard, and each measure of harm that is shown without one.
INSERT INTO checks
SELECT p.pair, iif(is_guard, iif(result = 'fail', 1, 2)), 1000 + position,
       iif(is_guard, 'guard', 'unguarded'), metric, words(threshold), observed, result,
       iif(coalesce(details, p.task) IS NOT NULL, note('details', p.task, details)), step_id
FROM _guard_checks JOIN _judged_runs p USING (part) ORDER BY part;
