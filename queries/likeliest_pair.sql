-- The comparison that a reader most likely wants: the newest run that has scores, against the first on the same items.
-- internal
WITH scored AS MATERIALIZED (SELECT * FROM _runs WHERE role != 'reference'),
newest AS (SELECT * FROM scored r WHERE is_current ORDER BY EXISTS (SELECT 1 FROM series WHERE run_id = r.step_id) DESC, step_id DESC LIMIT 1)
SELECT coalesce(b.run, n.run) AS baseline, iif(b.run IS NOT NULL, n.run) AS candidate
FROM newest n LEFT JOIN scored b
  ON b.step_id != n.step_id AND b.role = n.role AND (b.inputs_digest = n.inputs_digest OR b.corpus_id = n.corpus_id OR n.role = 'profile')
ORDER BY b.inputs_digest = n.inputs_digest DESC, b.is_current DESC, iif(b.is_current, b.step_id, -b.step_id) LIMIT 1;
