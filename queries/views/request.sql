-- What to compare: a row for each baseline and candidate. The views that follow
-- read only this one, so a query can define its own to compare other things.
CREATE TEMP TABLE request AS
SELECT row_number() OVER (ORDER BY c.key, b.key) AS pair,
       b.value AS baseline, c.value AS candidate,
       param('metric') AS metrics,                      -- a JSON array, or NULL for all
       param('reference') AS only_reference,
       param('split') AS split,
       coalesce(param('alpha'), 0.05) AS alpha,
       coalesce(param('alpha'), 0.05) AS interval_alpha,
       coalesce(param('best_effort'), 0) AS best_effort
FROM json_each(param('baseline')) b, json_each(param('candidate')) c;
