-- What all of a metric's values have in common, which says how people read it.
-- A value from 0 to 1 is a share if more is better, or if it is right or wrong, or a rate that evaldb computed.
-- internal
SELECT metric, max(coalesce(highest, value)) AS highest,
       NOT _is_count(metric) AND min(coalesce(lowest, value, 0) >= 0 AND (coalesce(highest, value, 0) <= 1 OR metric IN ('wer', 'cer')))
         AND max(direction = 'higher' OR ci_method IS 'wilson' OR direction = 'neither' AND lowest IS 0 AND highest IS 1
                 OR direction = 'lower' AND definition GLOB '*built-in v*') AS is_share,
       min(coalesce(ci_method = 'wilson', 0)) AS is_right_or_wrong
FROM current_series GROUP BY metric;
