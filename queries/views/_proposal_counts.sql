-- How many edits each candidate of a scorecard proposed on the judged items.
CREATE TEMP VIEW _proposal_counts AS
SELECT p.pair, sum(g.weight) AS proposals FROM _judged_runs p JOIN _guard_results g USING (part)
WHERE g.item_id IS NOT NULL AND g.position = (SELECT min(position) FROM _watched_metrics w WHERE w.part = g.part AND w.metric = 'useful_yield')
GROUP BY p.pair;
