-- Reviews that have changed since a candidate's edits were last matched: one that the
-- match used and that has a newer version, or a later one about the candidate's documents.
CREATE TEMP VIEW _unmatched_reviews AS
SELECT p.pair, v.name, s.step_id
FROM _judged_runs p
CROSS JOIN series s ON s.run_id = p.candidate_id AND s.is_current
CROSS JOIN metrics m ON m.id = s.metric_id AND m.name = 'useful_yield'
JOIN versions v ON v.kind = 'review' AND v.is_current
WHERE unixepoch(v.recorded_at, 'subsec') * 1e6 > s.selected_at
  AND v.step_id NOT IN (SELECT input_id FROM step_inputs WHERE step_id = s.step_id)
  AND (v.name IN (SELECT n.name FROM step_inputs i JOIN names n ON n.kind = 'review' AND n.step_id = i.input_id WHERE i.step_id = s.step_id)
       OR EXISTS (SELECT 1 FROM (SELECT source_id FROM review_decisions WHERE step_id = v.step_id
                                 UNION SELECT source_id FROM review_ratings WHERE step_id = v.step_id)
                  WHERE source_id IN (SELECT input_id FROM members WHERE step_id = p.candidate_id)));
