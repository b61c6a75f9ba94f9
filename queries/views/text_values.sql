-- Every text, decompressed. text is NULL where the file lacks it, and state says why.
CREATE TEMP VIEW text_values AS
SELECT t.id, nullif(lower(hex(t.sha256)), '') AS sha256, t.state,
       CASE t.state
         WHEN 'loose' THEN (SELECT CAST(body AS TEXT) FROM loose_texts WHERE text_id = t.id)
         -- The first call answers from a cache, so each pack is read once.
         WHEN 'packed' THEN coalesce(_unpack(t.pack_id, t.start, t.size, NULL, NULL),
                                     (SELECT _unpack(id, t.start, t.size, size, data) FROM packs WHERE id = t.pack_id))
       END AS text
FROM texts t;
