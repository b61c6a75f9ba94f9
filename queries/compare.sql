-- Is each candidate better than the baseline? A row for each pair of runs and metric.
-- Runs whose inputs differ get the verdict "refused" and no figures, unless best_effort is set.
-- param: baseline     runs       to compare against
-- param: candidate    runs       under test
-- param: metric       metrics?   only these
-- param: reference    text?      only this reference, where a metric has several
-- param: split        split?     only the items of this split
-- param: alpha        rate=0.05  the significance level
-- param: best_effort  bool=false compare even if the inputs differ
-- param: gate         json?      margins by metric, such as {"accuracy": 0.01}
SELECT baseline, candidate, metric, reference, inputs, n, only_baseline, only_candidate,
       baseline_value, candidate_value, delta, ci_low, ci_high, p, p_adjusted, method,
       wins, losses, detectable, verdict, note,
       inputs_note, safe_low, safe_high, gate, gate_reason
FROM gates
ORDER BY pair, method = 'untested', reference IS NULL, reference, metric;
