-- A row for each kind of entrant, the most common first, with one run that stands for it.
CREATE TEMP TABLE entrant_kinds AS
SELECT kind, min(run), run_id, members, hashed, is_profile, reference, definition, task, preprocessing_digest
FROM entrants GROUP BY kind ORDER BY definition IS NULL, count(*) DESC, members DESC, min(run);
