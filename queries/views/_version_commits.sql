-- Each version with its first recording, which is the one that made it. A later commit that gave the same result changed nothing.
-- commits words that one, and the latest at which the name came back to it.
CREATE TEMP VIEW _version_commits AS
SELECT v.kind, v.name, v.version, v.label, v.full_name, v.is_current, v.step_id, v.source, f.recorded_at, f.git_commit, f.git_dirty,
       nullif(concat_ws(', ', substr(f.git_commit, 1, 12) || iif(f.git_dirty, ' with uncommitted changes', ''),
                        (SELECT 'again at ' || substr(a.git_commit, 1, 12) || iif(a.git_dirty, ' with uncommitted changes', '') FROM _arrivals a
                         WHERE v.kind = 'run' AND a.kind = v.kind AND a.name = v.name AND a.version = v.version AND a.recorded_at > f.recorded_at
                           AND a.git_commit IS NOT f.git_commit ORDER BY a.recorded_at DESC)), '') AS commits
FROM versions v
CROSS JOIN names f ON f.kind = v.kind AND f.name = v.name AND f.recorded_at = (
  SELECT min(recorded_at) FROM names WHERE kind = v.kind AND name = v.name AND version = v.version AND (kind != 'dataset' OR made_on IS v.made_on));
