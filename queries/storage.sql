-- What takes up the space in the file, largest first.
-- A table's bytes include its indexes. This visits every page, so it takes longer on a large file.
WITH used AS MATERIALIZED (
  SELECT coalesce(t.tbl_name, p.name) AS name, sum(p.pgsize) AS bytes
  FROM dbstat('main', 1) p LEFT JOIN sqlite_schema t ON t.name = p.name
  GROUP BY 1
  UNION ALL
  SELECT '(free pages)', freelist_count * page_size FROM pragma_freelist_count, pragma_page_size WHERE freelist_count > 0)
SELECT name, bytes, round(100.0 * bytes / sum(bytes) OVER (), 1) AS percent,
       CASE name
         WHEN 'packs' THEN (SELECT format('%,d bytes of text, compressed to %,d', sum(size), sum(length(data))) FROM packs)
         WHEN 'texts' THEN (SELECT format('the hashes of %,d distinct texts', count(*)) FROM texts)
         WHEN 'loose_texts' THEN 'answers that are not yet compressed'
         WHEN 'item_values' THEN (SELECT format('%,d per-item values', sum(items)) FROM series)
         WHEN 'repeats' THEN 'the values of repeated items'
         WHEN 'series' THEN 'run-level figures'
         WHEN 'items' THEN 'item keys'
         WHEN 'members' THEN 'the items of each dataset and run'
         WHEN 'outputs' THEN 'which output or error belongs to which item'
         WHEN 'parts' THEN 'the order of each conversation, whose words are in packs'
         WHEN 'answers' THEN 'the cache of producers and scorers'
         WHEN 'steps' THEN 'settings and provenance'
       END AS holds
FROM used ORDER BY bytes DESC, name;
