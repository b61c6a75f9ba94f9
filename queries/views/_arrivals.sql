-- The recordings at which a name came to a version: the first, and each return from another. These are the ones that history can mark.
CREATE TEMP VIEW _arrivals AS
SELECT * FROM (
  SELECT n.kind, n.name, n.version, n.made_on, n.recorded_at, n.git_commit, n.git_dirty,
         (SELECT version FROM names earlier
          WHERE earlier.kind = n.kind AND earlier.name = n.name AND earlier.recorded_at < n.recorded_at
            AND (n.kind != 'dataset' OR earlier.made_on IS n.made_on)
          ORDER BY earlier.recorded_at DESC) AS after_version
  FROM names n)
WHERE after_version IS NOT version;
