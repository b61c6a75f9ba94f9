-- Each step with what it made, such as a reference or a materialization. commit_of is 'import'
-- where the commit was only checked out when a file was imported, and so need not be the one that made it.
CREATE TEMP VIEW _described_steps AS
SELECT s.id, s.kind, s.name, s.digest, s.params, s.source, s.evaldb_version, s.git_commit, s.git_dirty, s.created_at, s.withheld,
       coalesce(r.role, iif(d.step_id, iif(d.source_id, 'materialization', 'dataset')), s.kind) AS made,
       coalesce(r.items, d.items) AS items, r.failed_items,
       iif(s.kind = 'import' AND s.params ->> 'declared_commit' IS NULL, 'import', 'result') AS commit_of
FROM steps s LEFT JOIN runs r ON r.step_id = s.id LEFT JOIN datasets d ON d.step_id = s.id;
