-- Each step with what it made, such as a reference or a materialization, and its commit in words.
CREATE TEMP VIEW described_steps AS
SELECT s.*, coalesce(r.role, iif(d.step_id, iif(d.source_id, 'materialization', 'dataset')), s.kind) AS made,
       coalesce(r.items, d.items) AS items, r.failed_items,
       substr(s.git_commit, 1, 12) || iif(s.git_dirty, ' with uncommitted changes', '') AS short_commit
FROM steps s LEFT JOIN runs r ON r.step_id = s.id LEFT JOIN datasets d ON d.step_id = s.id;
