-- Where one episode lies among all those of its profile, on each metric.
-- internal
-- param: run   int  the profile's step
-- param: item  int  the episode's id
SELECT s.metric, own.value, min(x.value) AS lowest, quantile(x.value, 0.25) AS q1, median(x.value) AS median, quantile(x.value, 0.75) AS q3, max(x.value) AS highest
FROM current_series s
CROSS JOIN measurements own ON own.series_id = s.series_id AND own.item_id = :item
CROSS JOIN measurements x ON x.series_id = s.series_id
WHERE s.run_id = :run AND s.has_own_values GROUP BY s.series_id ORDER BY s.metric;
