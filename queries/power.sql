-- How many items it takes to find a given difference, judged from two runs so far.
-- With needed items, a true gain of delta is called better 80% of the time in one test at 0.05, if further items vary
-- as these do. It counts clusters where items are clustered, and both sides where runs are not paired.
-- param: baseline     suites       to compare against: runs, or patterns such as old.*
-- param: candidate    suites       under test
-- param: metric       metrics      to plan for
-- param: delta        real         the smallest difference that matters, in the metric's own units
-- param: reference    text?        only this reference, where a metric has several
-- include: items_compared
-- param: worst        numbers?     each metric's worst possible value, such as {"rating": 1}
-- heading: baseline, candidate, inputs
-- detail: reference
-- data: notes

-- include: blocks(NULL, 0)

-- include: grouped

-- include: verdicts(grouped, 0.05, 0.05, 0, :worst, NULL)

-- include: worth_showing

WITH planned AS (
  SELECT *, method = 'mcnemar-exact' AND abs(:delta) > 1 AS impossible,
         CASE WHEN :delta = 0 OR method = 'mcnemar-exact' AND abs(:delta) > 1 THEN NULL
              -- Right-or-wrong scores can differ by delta only if at least that share of the items differ.
              WHEN method = 'mcnemar-exact' THEN max(sd, sqrt(abs(:delta) * (1 - abs(:delta))))
              ELSE nullif(sd, 0) END AS spread
  FROM shown WHERE slice IS NULL),
noted AS (
  SELECT *, iif(spread IS NOT NULL, _units_to_find(result, :delta)) AS needed,
         notes(note(CASE WHEN :delta = 0 THEN 'zero_delta' WHEN impossible THEN 'delta_above_one' WHEN sd = 0 THEN 'spread_unknown'
                         WHEN spread IS NOT NULL AND (n < 30 OR plan = 'paired' AND differing < 10) THEN 'spread_is_rough' END),
               iif(count(*) OVER (PARTITION BY pair, metric) > 1, note('against_reference', reference)),
               iif(inputs = 'different', caveat), notes) AS all_notes
  FROM planned)
SELECT baseline, candidate, inputs, metric, reference, iif(grouped, 'clusters', 'items') AS unit, n, spread AS sd, detectable,
       abs(:delta) AS delta, needed, max(needed - n, 0) AS more, words(all_notes) AS note, all_notes AS notes
FROM noted ORDER BY pair, metric, reference;
