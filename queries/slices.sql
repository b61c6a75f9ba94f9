-- Compares two runs within each type, split or metadata value, adjusted for the number of slices.
-- A verdict in one slice and none in another does not show that the two slices differ.
-- missing counts a slice's items that lack a value in either run.
-- param: baseline     runs        to compare against
-- param: candidate    runs        under test
-- param: by           text=type   type, split, or a metadata key such as subject or source.language
-- param: metric       metrics?    only these
-- param: reference    text?       only this reference, where a metric has several
-- param: split        split?      only the items of this split
-- param: alpha        rate=0.05   the significance level, over all slices and metrics
-- param: best_effort  bool=false  compare even if the inputs differ
-- heading: baseline, candidate, inputs, metric, reference, by
-- detail: missing, baseline_value, candidate_value, p, method

-- What the dataset or a run says of each item. Metadata is text, and is read only if asked for.
CREATE TEMP VIEW slice_labels AS
SELECT m.step_id, m.item_id, iif(lower(param('by')) = 'type', m.type, (
  SELECT iif(t.text IS NULL, '(' || t.state || ')',
             (SELECT iif(type IN ('true', 'false'), type, CAST(value AS TEXT))
              FROM (SELECT type, value, replace(substr(fullkey, 3), '"', '') AS name FROM json_tree(t.text))
              WHERE lower(param('by')) IN (lower(name), lower('metadata.' || name))
              ORDER BY param('by') NOT IN (name, 'metadata.' || name)))
  FROM text_values t WHERE t.id = m.metadata_id)) AS label
FROM members m;

CREATE TEMP TABLE sliced AS
SELECT p.pair, s.item_id, coalesce(s.cluster, s.item_id) AS unit,
       coalesce(iif(lower(:by) = 'split', a.split, coalesce(
         (SELECT label FROM slice_labels WHERE step_id = r.dataset_id AND item_id = s.item_id),
         (SELECT label FROM slice_labels WHERE step_id = d.source_id AND item_id = s.item_id),
         -- A label on which the runs disagree describes their answers, not the item.
         (SELECT iif(min(label) = max(label), min(label), iif(count(label), '(differs between the runs)'))
          FROM slice_labels WHERE step_id IN (p.baseline_id, p.candidate_id) AND item_id = s.item_id))), '(none)') AS slice
FROM run_pairs p
JOIN runs r ON r.step_id = p.baseline_id
LEFT JOIN datasets d ON d.step_id = r.dataset_id
CROSS JOIN shared_items s ON s.baseline_id = p.baseline_id AND s.candidate_id = p.candidate_id
LEFT JOIN assignments a ON a.step_id = p.cohort_id AND a.item_id = s.item_id
WHERE p.pair IN (SELECT pair FROM metric_pairs WHERE plan = 'paired') AND (p.split IS NULL OR a.split = p.split);

-- Takes the place of the view of that name, with a row for each slice.
CREATE TEMP TABLE tests AS
WITH planned AS MATERIALIZED (
  SELECT rowid AS comparison, *,
         json_object('alpha', interval_alpha, 'clustered', json(iif(clustered, 'true', 'false')), 'draws', max(9999, ceil(
           2 * sum(plan = 'paired') OVER () * (SELECT count(DISTINCT slice) FROM sliced) / alpha))) AS options,
         row_number() OVER (PARTITION BY pair ORDER BY plan != 'paired', metric) AS place
  FROM metric_pairs),
units AS (
  SELECT p.comparison, p.options, s.slice, count(*) AS listed, count(c.value) AS items,
         pooled_mean(b.value, b.weight) FILTER (WHERE c.value IS NOT NULL) AS b, sum(b.weight) FILTER (WHERE c.value IS NOT NULL) AS b_weight,
         pooled_mean(c.value, c.weight) AS c, sum(c.weight) AS c_weight
  FROM sliced s CROSS JOIN planned p ON p.pair = s.pair AND p.plan = 'paired'
  LEFT JOIN item_values b ON b.id = (p.baseline_series << 32) + s.item_id
  LEFT JOIN item_values c ON c.id = (p.candidate_series << 32) + s.item_id AND b.value IS NOT NULL
  GROUP BY p.comparison, s.slice, s.unit),
tested AS MATERIALIZED (
  SELECT comparison, slice, sum(items) AS paired_items, sum(listed - items) AS missing,
         paired_test(b, c, b_weight, c_weight, options) AS test
  FROM units GROUP BY comparison, slice)
SELECT *, test ->> 'method' AS method, test ->> 'n' AS n, test ->> 'delta' AS delta, test ->> 'p' AS p,
       test ->> 'ci_low' AS ci_low, test ->> 'ci_high' AS ci_high, test ->> 'differing' AS differing,
       test ->> 'safe_low' AS safe_low, test ->> 'safe_high' AS safe_high
FROM planned LEFT JOIN tested USING (comparison)
WHERE plan = 'paired' OR metrics IS NOT NULL OR place = 1;

SELECT baseline, candidate, inputs, metric, reference, :by AS "by", slice, n, missing,
       test ->> 'baseline' AS baseline_value, test ->> 'candidate' AS candidate_value,
       delta, ci_low, ci_high, p, p_adjusted, method, iif(test IS NULL AND plan != 'refused', 'untested', verdict) AS verdict,
       nullif(concat_ws('; ',
         iif(inputs = 'different', iif(plan = 'refused', '', 'not like for like: ') || inputs_note),
         CASE WHEN plan = 'redefined' THEN 'the runs define this metric differently'
              WHEN plan = 'refused' THEN NULL
              WHEN test IS NULL THEN 'no items to pair on this metric'
              WHEN verdict = 'inconclusive' AND NOT in_family THEN format('too few items differ: at least %d must', units_needed(alpha))
              WHEN p <= alpha AND p_adjusted > alpha THEN format('passes alone, but not after adjusting for %d tests', family_size) END,
         iif(min(slice = '(none)') OVER (PARTITION BY pair), format('no item has a value for %s', :by)),
         iif(missing > 0, format('left out: %d without a value in both runs', missing)),
         iif(plan = 'paired' AND shared < max(baseline_members, candidate_members),
             format('in no slice: %d that only one run lists', baseline_members + candidate_members - 2 * shared)),
         iif(clustered AND test IS NOT NULL, 'n counts clusters')), '') AS note
FROM verdicts ORDER BY pair, metric, reference, gain NULLS LAST, slice;
