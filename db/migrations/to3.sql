-- From format 2 to format 3. It must arrive at the tables and indexes of schema.sql.
-- Views need no migration.

ALTER TABLE saved_queries ADD COLUMN checksum INTEGER;

ALTER TABLE answers ADD COLUMN unfinished BLOB;
ALTER TABLE answers ADD COLUMN conversation_id INTEGER REFERENCES texts;
ALTER TABLE answers ADD COLUMN system_id INTEGER REFERENCES texts;

ALTER TABLE datasets ADD COLUMN others_digest BLOB;
ALTER TABLE runs ADD COLUMN others_digest BLOB;
ALTER TABLE runs ADD COLUMN outputs_digest BLOB;

ALTER TABLE names ADD COLUMN made_on TEXT;
ALTER TABLE names ADD COLUMN mapping TEXT;

ALTER TABLE labels ADD COLUMN replaces TEXT;

ALTER TABLE metrics ADD COLUMN worst REAL;
ALTER TABLE metrics ADD COLUMN scale_low REAL;
ALTER TABLE metrics ADD COLUMN scale_high REAL;
ALTER TABLE metrics ADD COLUMN statistic TEXT;

CREATE TABLE series_terms (
  series_id INTEGER PRIMARY KEY REFERENCES series,
  width     INTEGER NOT NULL,
  terms     BLOB NOT NULL
) STRICT;

CREATE TABLE parts (
  step_id  INTEGER NOT NULL REFERENCES runs,
  item_id  INTEGER NOT NULL REFERENCES items,
  repeat   INTEGER NOT NULL,
  position INTEGER NOT NULL,
  turn     INTEGER NOT NULL,
  role     TEXT NOT NULL,
  kind     TEXT NOT NULL,
  tool_id  INTEGER REFERENCES texts,
  text_id  INTEGER NOT NULL REFERENCES texts,
  call     INTEGER,
  failed   REAL,
  PRIMARY KEY (step_id, item_id, repeat, position)
) STRICT, WITHOUT ROWID;
CREATE INDEX parts_by_call ON parts (step_id, item_id, repeat, call) WHERE call IS NOT NULL;

-- A Go step fills this in.
CREATE TABLE series_columns (
  series_id INTEGER PRIMARY KEY REFERENCES series,
  spans     BLOB NOT NULL,
  scores    BLOB NOT NULL,
  weights   BLOB,
  highs     BLOB
) STRICT;
