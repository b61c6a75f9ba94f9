-- A row for each pair of runs and metric, with the plan for comparing it.
CREATE TEMP TABLE metric_pairs AS
WITH wanted AS (
  SELECT pair, metric, reference_name FROM pair_series WHERE items IS NOT 0
  UNION
  SELECT p.pair, asked.value, (SELECT reference_name FROM pair_series h WHERE h.pair = p.pair AND h.metric = asked.value)
  FROM input_reports p, json_each(p.metrics) asked
  WHERE NOT EXISTS (SELECT 1 FROM pair_series h WHERE h.pair = p.pair AND h.metric = asked.value AND h.items IS NOT 0)),
matched AS (
  SELECT p.*, w.metric, w.reference_name,
         iif(b.reference != c.reference, w.reference_name, coalesce(b.reference, c.reference)) AS reference,
         b.series_id AS baseline_series, c.series_id AS candidate_series,
         b.step_id AS baseline_step, c.step_id AS candidate_step,
         b.items AS baseline_items, c.items AS candidate_items, b.n AS baseline_n, c.n AS candidate_n,
         b.value AS baseline_figure, c.value AS candidate_figure,
         b.value_high AS baseline_high, c.value_high AS candidate_high,
         b.definition AS baseline_definition, c.definition AS candidate_definition,
         b.ci_high < c.ci_low OR c.ci_high < b.ci_low AS disjoint,
         -- +1 if higher is better, -1 if lower is. One side may declare it; if both do, they must agree.
         sign(coalesce(b.direction = 'higher', 0) - coalesce(b.direction = 'lower', 0)
            + coalesce(c.direction = 'higher', 0) - coalesce(c.direction = 'lower', 0)) AS good_sign,
         CASE
           WHEN p.inputs = 'different' AND NOT p.best_effort THEN 'refused'
           WHEN b.series_id IS NULL OR c.series_id IS NULL THEN 'one-sided'
           WHEN b.definition != c.definition THEN 'redefined'
           WHEN b.value_high > b.value OR c.value_high > c.value THEN 'bounded'
           WHEN max(abs(b.value), abs(c.value)) < b.noise_floor THEN 'noise'
           WHEN p.pairable AND p.regrouped THEN 'regrouped'
           WHEN b.items IS NOT NULL AND c.items IS NOT NULL THEN iif(p.pairable, 'paired', 'unpaired')
           -- Headlines over different items do not compare.
           WHEN p.pairable AND p.shared < max(p.baseline_members, p.candidate_members)
                OR p.inputs != 'independent' AND b.n != c.n THEN 'other-items'
           WHEN b.has_interval AND c.has_interval THEN 'overlap'
           ELSE 'figures'
         END AS plan,
         -- A run may have a computed and a recorded series: prefer like with like, then per-item values.
         row_number() OVER (PARTITION BY p.pair, w.metric, w.reference_name
                            ORDER BY b.definition = c.definition DESC, (b.items IS NULL) + (c.items IS NULL),
                                     b.origin, c.origin) AS choice
  FROM input_reports p
  LEFT JOIN wanted w ON w.pair = p.pair
  LEFT JOIN pair_series b ON b.pair = p.pair AND b.run_id = p.baseline_id AND b.metric = w.metric AND b.reference_name IS w.reference_name
  LEFT JOIN pair_series c ON c.pair = p.pair AND c.run_id = p.candidate_id AND c.metric = w.metric AND c.reference_name IS w.reference_name)
SELECT * FROM matched WHERE choice = 1;
