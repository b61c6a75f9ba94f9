-- An evaldb file. Query the views at the end; the tables are their storage.
--
-- Every record is made by one step, and every row of it carries that step's id.
-- Records never change. Nothing here calls a function that stock SQLite lacks.

------------------------------------------------------------------- provenance

CREATE TABLE steps (
  id             INTEGER PRIMARY KEY,
  kind           TEXT NOT NULL,         -- import, materialize, run, score, ...
  name           TEXT NOT NULL,         -- what it was called when first recorded
  key            BLOB NOT NULL,         -- hash of all that can change the result
  text_digest    BLOB NOT NULL,         -- of its items and the hashes of their texts
  digest         BLOB NOT NULL UNIQUE,  -- identity: key, inputs, text_digest and numbers
  params         TEXT NOT NULL,         -- JSON
  -- The rest is recorded beside the key, never in it.
  source         TEXT,                  -- the file or folder that was read
  evaldb_version TEXT NOT NULL,
  git_commit     TEXT,
  git_dirty      INTEGER,
  created_at     TEXT NOT NULL,
  withheld       INTEGER NOT NULL,      -- a shared copy: it lacks free-text params and paths
  scrubbed       INTEGER NOT NULL,      -- forgotten text was taken out of params
  checksum       INTEGER NOT NULL,      -- of all that the digest leaves out, here and in its rows
  public_params  TEXT,                  -- JSON: the paths in params whose strings a shared copy keeps
  rows_digest    BLOB                   -- of its rows as recorded, if a key or label has a stand-in
) STRICT;

CREATE TABLE step_inputs (
  step_id  INTEGER NOT NULL REFERENCES steps,
  role     TEXT NOT NULL,               -- dataset, run, reference, ...
  input_id INTEGER NOT NULL REFERENCES steps,
  PRIMARY KEY (step_id, role, input_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE names (
  -- An append-only log with an entry for each recording. A name's latest entry is its current version.
  kind        TEXT NOT NULL,            -- dataset (or materialization), run, cohort, ...
  name        TEXT NOT NULL,
  recorded_at TEXT NOT NULL,
  version     INTEGER NOT NULL,         -- counts distinct records within this file
  step_id     INTEGER NOT NULL REFERENCES steps,
  source      TEXT,                     -- where this entry was read from
  checksum    INTEGER NOT NULL,
  git_commit  TEXT,                     -- of this recording; the step has that of its first
  git_dirty   INTEGER,
  made_on     TEXT,                     -- the name of its dataset, or ID/DATASET of its materialization; NULL if none or unknown
  mapping     TEXT,                     -- JSON: how an import read its source. Private, as the source is
  PRIMARY KEY (kind, name, recorded_at)
) STRICT, WITHOUT ROWID;
CREATE INDEX names_by_version ON names (kind, name, version, recorded_at);

------------------------------------------------------------------------- text

CREATE TABLE packs (
  id   INTEGER PRIMARY KEY,
  size INTEGER NOT NULL,                -- bytes once decompressed
  data BLOB NOT NULL                    -- one zstd frame of texts laid end to end
) STRICT;

CREATE TABLE texts (
  id      INTEGER PRIMARY KEY,
  sha256  BLOB,                         -- NULL for an output that is withheld or forgotten
  state   TEXT NOT NULL,
  pack_id INTEGER REFERENCES packs,
  start   INTEGER,
  size    INTEGER,
  -- declared: another tool gave the hash and not the text.
  CONSTRAINT known_state CHECK (state = 'packed' OR state = 'loose' OR state = 'declared'
                                OR state = 'withheld' OR state = 'forgotten')
) STRICT;
-- A prefix keeps the index small; the writer keeps hashes unique.
CREATE INDEX texts_by_hash ON texts (substr(sha256, 1, 4));

CREATE TABLE loose_texts (
  -- A running producer's answers, committed as they arrive and packed when it ends.
  text_id INTEGER PRIMARY KEY REFERENCES texts,
  body    BLOB NOT NULL
) STRICT;

------------------------------------------------------------ datasets and runs

CREATE TABLE items (
  id  INTEGER PRIMARY KEY,
  key TEXT NOT NULL UNIQUE,             -- withheld:HASH in place of a sentence or address that is withheld or forgotten
  CONSTRAINT id_fits_32_bits CHECK (id >> 32 = 0)
) STRICT;

CREATE TABLE datasets (
  step_id   INTEGER PRIMARY KEY REFERENCES steps,
  source_id INTEGER REFERENCES datasets, -- set for a materialization
  task      TEXT,
  items     INTEGER NOT NULL,
  others_digest BLOB                     -- as in runs
) STRICT;

CREATE TABLE runs (
  step_id              INTEGER PRIMARY KEY REFERENCES steps,
  role                 TEXT NOT NULL,
  dataset_id           INTEGER REFERENCES datasets,
  task                 TEXT,
  structured           INTEGER NOT NULL, -- outputs are JSON, which text metrics skip
  preprocessing        TEXT,             -- what an imported run declares, by name
  preprocessing_digest BLOB,             -- and in full
  items                INTEGER NOT NULL,
  hashed_items         INTEGER NOT NULL, -- with an input hash
  failed_items         INTEGER NOT NULL, -- with an error in any repeat
  clustered            INTEGER NOT NULL,
  inputs_digest        BLOB NOT NULL,    -- of item keys and input hashes alone
  -- These follow from the items, and are outside the digest.
  fields_digest        BLOB,             -- of the items' fields, if any has some
  known_items          INTEGER,          -- whose whole content is hashed; NULL for none
  copied_items         INTEGER,          -- in a group of copies; NULL for none
  others_digest        BLOB,             -- of the fields that have no usual name and are not the run's own; NULL if unknown
  outputs_digest       BLOB,             -- of all outputs, in a copy that lacks their hashes
  CONSTRAINT known_role CHECK (role IN ('run', 'reference', 'profile'))
) STRICT;

CREATE TABLE members (
  -- The items of a dataset or run.
  step_id     INTEGER NOT NULL REFERENCES steps,
  item_id     INTEGER NOT NULL REFERENCES items,
  input_id    INTEGER REFERENCES texts, -- a dataset's text, or what a run saw
  position    INTEGER,                  -- order within a dataset, from 1
  type        TEXT,
  cluster     TEXT,
  metadata_id INTEGER REFERENCES texts, -- a JSON object
  source      TEXT,                     -- its own file, if it has one
  line        INTEGER,
  revision    TEXT,                     -- the commit it was read from
  -- These follow from the texts, and are outside the digest.
  fields      TEXT,                     -- short hashes of its question, choices, target and the like
  guessable_fields TEXT,                -- the same for an item with no question, which a copy leaves out
  copy_group  INTEGER,                  -- shared by exact copies of one item, if there are enough to matter
  kept_fields TEXT,                     -- JSON: the metadata that a copy without text was asked to keep
  PRIMARY KEY (step_id, item_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE outputs (
  step_id     INTEGER NOT NULL REFERENCES runs,
  item_id     INTEGER NOT NULL REFERENCES items,
  repeat      INTEGER NOT NULL,         -- 0 where items are not repeated
  output_id   INTEGER REFERENCES texts,
  error_id    INTEGER REFERENCES texts,
  metadata_id INTEGER REFERENCES texts, -- where it differs from the item's
  PRIMARY KEY (step_id, item_id, repeat)
) STRICT, WITHOUT ROWID;

CREATE TABLE parts (
  -- The conversation behind an output, piece by piece.
  step_id  INTEGER NOT NULL REFERENCES runs,
  item_id  INTEGER NOT NULL REFERENCES items,
  repeat   INTEGER NOT NULL,
  position INTEGER NOT NULL,            -- from 1
  turn     INTEGER NOT NULL,            -- its message, from 1
  role     TEXT NOT NULL,               -- system, user, assistant or tool
  kind     TEXT NOT NULL,               -- text, reasoning, call, result, media, note, unread or end
  tool_id  INTEGER REFERENCES texts,
  text_id  INTEGER NOT NULL REFERENCES texts,
  call     INTEGER,                     -- for a result, the position of its call
  failed   REAL,                        -- for a result, 1 or 0; NULL where the log does not say
  PRIMARY KEY (step_id, item_id, repeat, position)
) STRICT, WITHOUT ROWID;
CREATE INDEX parts_by_call ON parts (step_id, item_id, repeat, call) WHERE call IS NOT NULL;

CREATE TABLE attachments (
  -- Further texts of an item, such as its published revision.
  step_id  INTEGER NOT NULL REFERENCES steps,
  item_id  INTEGER NOT NULL REFERENCES items,
  role     TEXT NOT NULL,
  text_id  INTEGER NOT NULL REFERENCES texts,
  source   TEXT,
  revision TEXT,
  PRIMARY KEY (step_id, item_id, role)
) STRICT, WITHOUT ROWID;

CREATE TABLE remarks (
  -- What a producer, scorer or judge said about an output, beside its result.
  step_id INTEGER NOT NULL REFERENCES steps, -- its input "run" has the output
  item_id INTEGER NOT NULL REFERENCES items,
  repeat  INTEGER NOT NULL,
  metric  TEXT,                         -- NULL if it is about all that its step gave
  kind    TEXT NOT NULL,                -- metadata, explanation, error or extracted
  text_id INTEGER NOT NULL REFERENCES texts
) STRICT;
CREATE INDEX remarks_by_item ON remarks (step_id, item_id);

CREATE TABLE flags (
  -- A profile's figures against advisory thresholds. They never decide a comparison.
  step_id    INTEGER NOT NULL REFERENCES runs,
  analyzer   TEXT NOT NULL,
  metric     TEXT NOT NULL,
  position   INTEGER NOT NULL,
  level      TEXT NOT NULL,
  value      REAL,
  threshold  REAL,
  message_id INTEGER REFERENCES texts,
  PRIMARY KEY (step_id, position),
  CONSTRAINT known_level CHECK (level IN ('CRITICAL', 'WARNING', 'INFO', 'OK'))
) STRICT, WITHOUT ROWID;

---------------------------------------------------------------------- numbers

CREATE TABLE metrics (
  id           INTEGER PRIMARY KEY,
  name         TEXT NOT NULL,
  reference    TEXT,                    -- by name, since a recorded figure may lack the run
  reference_id INTEGER REFERENCES runs,
  direction    TEXT NOT NULL,           -- which way is better
  definition   TEXT NOT NULL,           -- runs compare on a metric only if this is equal
  noise_floor  REAL,                    -- figures below this are rounding, not change
  worst        REAL,                    -- the worst possible value, if it was stated
  -- A judge's scale follows from its definition, and is outside the digest.
  scale_low    REAL,
  scale_high   REAL,
  statistic    TEXT,                    -- what makes the figure of series_terms; NULL for the mean of the values
  CONSTRAINT known_direction CHECK (direction IN ('higher', 'lower', 'neither'))
) STRICT;

CREATE TABLE series (
  -- One metric on one run, with its run-level figure.
  id          INTEGER PRIMARY KEY,
  step_id     INTEGER NOT NULL REFERENCES steps,
  run_id      INTEGER NOT NULL REFERENCES runs,
  metric_id   INTEGER NOT NULL REFERENCES metrics,
  origin      TEXT NOT NULL,            -- recorded: another tool reported the figure
  items       INTEGER,                  -- measurements held; NULL for a figure alone
  value       REAL,                     -- sum(value * weight) / sum(weight), unless its metric names a statistic
  value_high  REAL,                     -- the upper bound, where outcomes are unknown
  n           INTEGER,
  ci_low      REAL,
  ci_high     REAL,
  ci_method   TEXT,
  digest      BLOB NOT NULL,
  -- Of a run's series with one metric name, reference and origin, the one last
  -- recorded or reproduced is current. These two are outside the digest.
  selected_at INTEGER NOT NULL,         -- Unix microseconds
  is_current  INTEGER NOT NULL,
  weightless  INTEGER NOT NULL DEFAULT 0, -- measurements of weight 0: rates with no denominator
  keyless_digest BLOB,                  -- with stand-ins for the keys, if any has one or its definition once named a model
  -- These follow from the values and the run, and are outside the digest.
  lowest      REAL,
  highest     REAL,
  own_low     REAL,                     -- the interval that is shown, in place of the one in the digest
  own_high    REAL,
  own_method  TEXT,
  scoring     TEXT,                     -- JSON: hashes of the grader, filter and scorer's options
  checksum    INTEGER,                  -- of those, of weightless and of its metric's scale
  CONSTRAINT known_origin CHECK (origin IN ('computed', 'recorded'))
) STRICT;
CREATE INDEX series_by_run ON series (run_id);
CREATE INDEX series_by_step ON series (step_id);

CREATE TABLE item_values (
  -- A series' value for an item of its run. One that failed or is missing has no row, and
  -- repeats are averaged. With one integer as its key, SQLite pairs two series three times as fast.
  id         INTEGER PRIMARY KEY,       -- (series_id << 32) + item_id
  value      REAL NOT NULL,
  weight     REAL NOT NULL,
  value_high REAL,
  CONSTRAINT finite_value CHECK (abs(value) < 9e999)
) STRICT;

CREATE TABLE series_columns (
  -- A series' rows of item_values again, packed for speed, unless they are few. It is derived, and verify checks it.
  series_id INTEGER PRIMARY KEY REFERENCES series,
  spans     BLOB NOT NULL,              -- two varints for each stretch of item ids: the gap before it, and its length
  scores    BLOB NOT NULL,              -- 8-byte floats, little-endian
  weights   BLOB,                       -- NULL if all are 1
  highs     BLOB                        -- NULL if no value has an upper bound
) STRICT;

CREATE TABLE series_terms (
  -- What each answer gives a figure that is no mean, such as its true and predicted class, or its counts of n-grams.
  series_id INTEGER PRIMARY KEY REFERENCES series,
  width     INTEGER NOT NULL,           -- the numbers that each answer has
  terms     BLOB NOT NULL               -- for each: varints of the gap in item id and of the repeat, then 8-byte floats
) STRICT;

CREATE TABLE repeats (
  -- The values behind each measurement of a series that repeats its items.
  series_id INTEGER NOT NULL REFERENCES series,
  item_id   INTEGER NOT NULL REFERENCES items,
  repeat    INTEGER NOT NULL,
  value     REAL NOT NULL,
  weight    REAL NOT NULL,
  PRIMARY KEY (series_id, item_id, repeat)
) STRICT, WITHOUT ROWID;

------------------------------------------------------------ reviews and edits
-- An ID of the writing contract is stored as its hash; the views add the prefix.
-- Where its edit is withheld or forgotten, it is a random stand-in that starts with 7 zero bytes.

CREATE TABLE review_decisions (
  -- What people chose. A decision applies wherever its source text was edited.
  step_id   INTEGER NOT NULL REFERENCES steps,
  item_id   INTEGER NOT NULL REFERENCES items,
  position  INTEGER NOT NULL,           -- keeps the rows in order when their IDs are replaced
  proposal  BLOB NOT NULL,
  source_id INTEGER NOT NULL REFERENCES texts,
  outcome   TEXT NOT NULL,
  seconds   REAL,                       -- NULL where the review was not timed
  edits_id  INTEGER NOT NULL REFERENCES texts, -- JSON: what was proposed, and any replacement
  PRIMARY KEY (step_id, item_id, position),
  UNIQUE (step_id, item_id, proposal),
  CONSTRAINT known_decision CHECK (outcome IN ('accepted', 'changed', 'rejected'))
) STRICT, WITHOUT ROWID;

CREATE TABLE review_ratings (
  -- Whether people found harm. A rating overrules the detectors.
  step_id   INTEGER NOT NULL REFERENCES steps,
  item_id   INTEGER NOT NULL REFERENCES items,
  position  INTEGER NOT NULL,           -- as in review_decisions
  subject   BLOB NOT NULL,              -- a proposal, or a hash of all proposals for a document
  metric    TEXT NOT NULL,
  source_id INTEGER NOT NULL REFERENCES texts,
  harmed    INTEGER NOT NULL,
  PRIMARY KEY (step_id, item_id, position),
  UNIQUE (step_id, item_id, subject, metric)
) STRICT, WITHOUT ROWID;

CREATE TABLE matched_records (
  -- What a match step concluded about each proposal and finding of a run.
  step_id      INTEGER NOT NULL REFERENCES steps,
  item_id      INTEGER NOT NULL REFERENCES items,
  number       INTEGER NOT NULL,        -- within the item, from 1
  kind         TEXT NOT NULL,
  record       BLOB NOT NULL,
  start_byte   INTEGER NOT NULL,
  end_byte     INTEGER NOT NULL,
  line         INTEGER,                 -- NULL without the source: the spans are then unchecked
  outcome      TEXT NOT NULL,
  basis        TEXT NOT NULL,
  reason       TEXT,
  contradicted INTEGER NOT NULL,        -- the published text goes against the decision
  decided_as   BLOB,                    -- the proposal that a person decided on
  seconds      REAL,
  detail_id    INTEGER NOT NULL REFERENCES texts, -- JSON: its producer, message, texts and context
  PRIMARY KEY (step_id, item_id, number),
  CONSTRAINT known_record CHECK (kind IN ('proposal', 'finding'))
) STRICT, WITHOUT ROWID;

CREATE TABLE matched_members (
  -- The suggestions of each proposal.
  step_id    INTEGER NOT NULL REFERENCES steps,
  item_id    INTEGER NOT NULL REFERENCES items,
  number     INTEGER NOT NULL,          -- as in matched_records
  position   INTEGER NOT NULL,          -- member order, from 1
  suggestion BLOB NOT NULL,
  start_byte INTEGER NOT NULL,
  end_byte   INTEGER NOT NULL,
  PRIMARY KEY (step_id, item_id, number, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE matched_harms (
  -- Each rule that fired on a proposal, and each rating that found harm.
  step_id     INTEGER NOT NULL REFERENCES steps,
  item_id     INTEGER NOT NULL REFERENCES items,
  position    INTEGER NOT NULL,
  number      INTEGER,                  -- as in matched_records; NULL for a rating of the whole document
  metric      TEXT NOT NULL,
  rule        TEXT NOT NULL,
  overruled   INTEGER NOT NULL,         -- by a rating, so it is not counted
  evidence_id INTEGER REFERENCES texts, -- JSON: the edit, and what the rule saw
  PRIMARY KEY (step_id, item_id, position)
) STRICT, WITHOUT ROWID;

----------------------------------------------------------------------- labels

CREATE TABLE labels (
  -- What a person said about an output. It stands until another names it in replaces. A run's series are tallied from these.
  step_id     INTEGER NOT NULL REFERENCES steps, -- its input "run" has the output
  item_id     INTEGER NOT NULL REFERENCES items,
  repeat      INTEGER NOT NULL,
  metric      TEXT NOT NULL,
  value       REAL,                     -- NULL for a note alone, or to take a label back
  labeller    TEXT NOT NULL,
  labelled_at TEXT NOT NULL,
  note_id     INTEGER REFERENCES texts,
  replaces    TEXT,                     -- the labelled_at of each label that it corrects, with spaces between
  PRIMARY KEY (step_id, item_id, repeat, metric, labeller)
) STRICT, WITHOUT ROWID;

CREATE TABLE sampled (
  -- Items that evaldb drew at random to be labelled. Only their labels may correct a judge.
  step_id  INTEGER NOT NULL REFERENCES steps, -- its inputs are the runs
  item_id  INTEGER NOT NULL REFERENCES items,
  position INTEGER NOT NULL,            -- in the order drawn, from 1; 0 for one that a filter kept, and that was not drawn
  PRIMARY KEY (step_id, item_id)
) STRICT, WITHOUT ROWID;

--------------------------------------------------------- cohorts and projects

CREATE TABLE assignments (
  step_id INTEGER NOT NULL REFERENCES steps,
  item_id INTEGER NOT NULL REFERENCES items,
  split   TEXT NOT NULL,
  PRIMARY KEY (step_id, item_id),
  CONSTRAINT known_split CHECK (split IN ('train', 'development', 'holdout'))
) STRICT, WITHOUT ROWID;

CREATE TABLE early_results (
  -- Runs that had a result for an item before it was given its split.
  step_id INTEGER NOT NULL REFERENCES steps,
  item_id INTEGER NOT NULL REFERENCES items,
  run     TEXT NOT NULL,                -- by name
  PRIMARY KEY (step_id, item_id, run)
) STRICT, WITHOUT ROWID;

CREATE TABLE invocations (
  -- Tells apart calls of `repro` that used the same steps, which are its inputs.
  step_id    INTEGER PRIMARY KEY REFERENCES steps,
  started_at TEXT NOT NULL
) STRICT;

------------------------------------------------------- outside any one record

CREATE TABLE answers (
  -- The cache of producers, scorers and judges: the latest answer to each question. A run is a snapshot of it.
  key        BLOB PRIMARY KEY,          -- the program's fingerprint and all that it was given
  item_id    INTEGER NOT NULL REFERENCES items,
  input_id   INTEGER NOT NULL REFERENCES texts,
  output_id  INTEGER REFERENCES texts,
  records_id INTEGER REFERENCES texts,  -- findings and proposals, as JSON
  error_id   INTEGER REFERENCES texts,  -- a failed item is tried again next time
  scores     TEXT,                      -- a JSON object of numbers
  created_at TEXT NOT NULL,
  checksum   INTEGER NOT NULL,
  remarks_id INTEGER REFERENCES texts,  -- JSON: its metadata and explanation, and a judge's reply
  unfinished BLOB,                      -- the hash of the command that asked with --fresh, until that ends; then a fixed mark on a failure
  conversation_id INTEGER REFERENCES texts, -- JSON: the parts behind a producer's output
  system_id  INTEGER REFERENCES texts   -- that conversation's system prompt, which many answers share
) STRICT, WITHOUT ROWID;

CREATE TABLE import_memos (
  -- What a project's imports gave, so that `repro` and `status` only hash files that
  -- have not changed. It is never shared or merged, and any row may be deleted.
  fingerprint BLOB PRIMARY KEY,         -- the files, the options and the build that read them
  entries     TEXT NOT NULL             -- JSON: names and their digests
) STRICT, WITHOUT ROWID;

CREATE TABLE tombstones (
  -- What `forget` took away, so that a merge does not bring it back.
  kind         TEXT NOT NULL,           -- run also stands for a removed review
  digest       BLOB NOT NULL,           -- a record's digest, an answer's key or the hash of a query
  item         TEXT NOT NULL,           -- whose text, or which of a run's names; '' for all, and for other kinds
  name         TEXT NOT NULL,           -- what it was called; '' for an answer
  version      INTEGER NOT NULL,
  forgotten_at TEXT NOT NULL,
  checksum     INTEGER NOT NULL,
  PRIMARY KEY (kind, digest, item),
  CONSTRAINT known_kind CHECK (kind IN ('run', 'text', 'answer', 'query'))
) STRICT, WITHOUT ROWID;

CREATE TABLE saved_queries (
  name     TEXT PRIMARY KEY,
  sql      TEXT NOT NULL,
  saved_at TEXT NOT NULL,
  checksum INTEGER                      -- of the row; NULL counts as damage
) STRICT, WITHOUT ROWID;

CREATE TABLE stored_views (
  -- The views that evaldb wrote. It replaces those of another release, and refuses edited ones.
  name     TEXT PRIMARY KEY,
  checksum INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

------------------------------------------------------------------------ views
-- Views are derived: adding or changing one needs no migration.
-- CROSS JOIN fixes the join order, so that a filter on a name is applied before
-- any measurement is read.

CREATE VIEW versions AS
-- A row for each version of each name. label is the bare name for the current
-- version and NAME@N for the others. A materialization's id has a current version for each
-- dataset, and is labelled ID/DATASET if there are several. The commit and time are the latest recording's.
SELECT kind, name, version, is_current, iif(is_current, full_name, full_name || '@' || version) AS label,
       step_id, source, recorded_at, git_commit, git_dirty, made_on, full_name
FROM (
  SELECT n.*, NOT EXISTS (SELECT 1 FROM names later
                          WHERE later.kind = n.kind AND later.name = n.name AND later.recorded_at > n.recorded_at
                            AND (n.kind != 'dataset' OR coalesce(later.made_on = n.made_on, 1))) AS is_current,
         iif(n.kind = 'dataset' AND EXISTS (SELECT 1 FROM names other
                                            WHERE other.kind = n.kind AND other.name = n.name AND other.made_on != n.made_on),
             n.name || '/' || n.made_on, n.name) AS full_name
  FROM names n
  WHERE NOT EXISTS (SELECT 1 FROM names later
                    WHERE later.kind = n.kind AND later.name = n.name
                      AND later.recorded_at > n.recorded_at AND later.version = n.version
                      AND (n.kind != 'dataset' OR coalesce(later.made_on = n.made_on, 1))));

CREATE VIEW current_series AS
-- Each run's current series, with their metrics. reference is NAME@N once the
-- reference that was scored against is no longer the current one. worst and best are
-- the values that an item could have at most, as stated or by a scale, and NULL where they are not known.
-- An item has no F1, MCC or AUC of its own, so there its value only says whether it was right.
SELECT s.id AS series_id, s.run_id, m.name AS metric,
       coalesce((SELECT v.label FROM versions v
                 WHERE v.kind = 'run' AND v.name = m.reference AND v.step_id = m.reference_id),
                m.reference) AS reference,
       m.reference AS reference_name, m.reference_id, m.direction, m.definition, m.noise_floor, m.statistic,
       coalesce(m.statistic NOT IN ('macro_f1', 'weighted_f1', 'mcc', 'auc'), 1) AS has_own_values,
       s.origin, s.items, s.value, s.value_high, iif(s.n = s.items, s.n - s.weightless, s.n) AS n,
       coalesce(s.own_low, s.ci_low) AS ci_low, coalesce(s.own_high, s.ci_high) AS ci_high,
       coalesce(s.own_method, s.ci_method) AS ci_method, s.step_id, s.lowest, s.highest, s.scoring,
       coalesce(m.worst, CASE m.direction WHEN 'higher' THEN m.scale_low WHEN 'lower' THEN m.scale_high END) AS worst,
       -- A built-in metric with a direction is a share or, like wer, a rate of faults.
       CASE m.direction WHEN 'higher' THEN iif(m.definition GLOB '*built-in v*', 1.0, m.scale_high)
                        WHEN 'lower' THEN iif(m.definition GLOB '*built-in v*', 0.0, m.scale_low) END AS best
FROM series s CROSS JOIN metrics m ON m.id = s.metric_id
WHERE s.is_current;

CREATE VIEW measurements AS
-- item_values by series and item. The key is spelt both ways, so that SQLite can read
-- a whole series or look up one item. A LEFT JOIN is quick only on the table itself.
SELECT s.id AS series_id, i.id AS item_id, i.key AS item, x.value, x.weight, x.value_high
FROM series s
JOIN item_values x ON x.id BETWEEN s.id << 32 AND (s.id << 32) + 0xffffffff
JOIN items i ON i.id = x.id & 0xffffffff AND x.id = (s.id << 32) + i.id;

CREATE VIEW scores AS
-- Each item's value on each metric of each run. A rate with no denominator is stored with weight 0, and is no value.
SELECT v.label AS run, x.item, s.metric, s.reference, x.value, x.value_high, x.weight,
       s.step_id AS step
FROM versions v
CROSS JOIN current_series s ON s.run_id = v.step_id AND s.has_own_values
CROSS JOIN measurements x ON x.series_id = s.series_id
WHERE v.kind = 'run' AND x.weight > 0;

CREATE VIEW repeat_scores AS
-- Each repeat's own value, where an item was run several times.
SELECT v.label AS run, i.key AS item, x.repeat, s.metric, s.reference, x.value, x.weight,
       s.step_id AS step
FROM versions v
CROSS JOIN current_series s ON s.run_id = v.step_id AND s.has_own_values
CROSS JOIN repeats x ON x.series_id = s.series_id
JOIN items i ON i.id = x.item_id
WHERE v.kind = 'run' AND x.weight > 0;

CREATE VIEW summaries AS
-- Each run's figure on each metric, with its interval.
SELECT v.label AS run, s.metric, s.reference, s.value, s.value_high, s.n, s.ci_low, s.ci_high,
       s.ci_method, s.origin, s.direction, s.step_id AS step, coalesce(s.statistic, 'mean') AS statistic
FROM versions v CROSS JOIN current_series s ON s.run_id = v.step_id
WHERE v.kind = 'run';

CREATE VIEW inputs AS
-- The items of each dataset and materialization, with the hashes of their inputs.
SELECT v.label AS materialization, i.key AS item, nullif(lower(hex(t.sha256)), '') AS sha256,
       m.type, m.cluster, m.source, m.revision, v.step_id AS step
FROM versions v
CROSS JOIN members m ON m.step_id = v.step_id
JOIN items i ON i.id = m.item_id
LEFT JOIN texts t ON t.id = m.input_id
WHERE v.kind = 'dataset';

CREATE VIEW run_items AS
-- Every item of every run, whether or not it has a score.
SELECT v.label AS run, i.key AS item, nullif(lower(hex(t.sha256)), '') AS input_sha256,
       m.type, m.cluster,
       EXISTS (SELECT 1 FROM outputs o WHERE o.step_id = m.step_id AND o.item_id = m.item_id
                                         AND o.error_id IS NOT NULL) AS failed,
       v.step_id AS step
FROM versions v
CROSS JOIN members m ON m.step_id = v.step_id
JOIN items i ON i.id = m.item_id
LEFT JOIN texts t ON t.id = m.input_id
WHERE v.kind = 'run';

CREATE VIEW splits AS
-- The split that each item of a dataset is in.
SELECT v.label AS dataset, i.key AS item, a.split, v.step_id AS step
FROM versions v
CROSS JOIN assignments a ON a.step_id = v.step_id
JOIN items i ON i.id = a.item_id
WHERE v.kind = 'cohort';

CREATE VIEW current_matches AS
-- The match step behind each run's current edit metrics.
SELECT v.label AS run, v.is_current, s.run_id, s.step_id
FROM versions v
CROSS JOIN current_series s ON s.run_id = v.step_id AND s.metric = 'useful_yield'
CROSS JOIN steps p ON p.id = s.step_id AND p.kind = 'match'
WHERE v.kind = 'run';

CREATE VIEW suggestions AS
-- Each replacement within each edit that a run proposed.
SELECT c.run, i.key AS item, 'proposal:v1:' || lower(hex(r.record)) AS proposal_id, m.position,
       'suggestion:v1:' || lower(hex(m.suggestion)) AS suggestion_id, m.start_byte, m.end_byte,
       iif(r.line IS NULL, 'unchecked', 'checked') AS spans, c.step_id AS step
FROM current_matches c
CROSS JOIN matched_records r ON r.step_id = c.step_id
CROSS JOIN matched_members m ON m.step_id = r.step_id AND m.item_id = r.item_id AND m.number = r.number
JOIN items i ON i.id = r.item_id;

CREATE VIEW outcomes AS
-- What became of each edit that a run proposed.
SELECT c.run, i.key AS item, 'proposal:v1:' || lower(hex(r.record)) AS proposal_id, r.outcome, r.basis, r.reason,
       r.contradicted, 'proposal:v1:' || nullif(lower(hex(r.decided_as)), '') AS decided_as, r.seconds AS review_seconds,
       iif(r.line IS NULL, 'unchecked', 'checked') AS spans, c.step_id AS step
FROM current_matches c
CROSS JOIN matched_records r ON r.step_id = c.step_id AND r.kind = 'proposal'
JOIN items i ON i.id = r.item_id;

CREATE VIEW findings AS
-- Each span that a run flagged without proposing an edit, and what became of it.
SELECT c.run, i.key AS item, 'finding:v1:' || lower(hex(r.record)) AS finding_id, r.start_byte, r.end_byte,
       r.outcome, r.basis, r.reason, iif(r.line IS NULL, 'unchecked', 'checked') AS spans, c.step_id AS step
FROM current_matches c
CROSS JOIN matched_records r ON r.step_id = c.step_id AND r.kind = 'finding'
JOIN items i ON i.id = r.item_id;

CREATE VIEW decisions AS
-- The decisions that count. A review's earlier versions only repeat them, or hold what was corrected.
SELECT v.label AS review, i.key AS item, 'proposal:v1:' || lower(hex(d.proposal)) AS proposal_id, d.outcome,
       d.seconds AS review_seconds, v.step_id AS step
FROM versions v
CROSS JOIN review_decisions d ON d.step_id = v.step_id
JOIN items i ON i.id = d.item_id
WHERE v.kind = 'review' AND v.is_current;

CREATE VIEW _outputs AS
-- Two outputs are equal only if their conversations are too. conversation stands for one within this file, and is '' for none.
SELECT o.*, (SELECT coalesce(group_concat(printf('%s %s %s %s %s', role, kind, tool_id, text_id, failed)), '')
             FROM (SELECT * FROM parts WHERE step_id = o.step_id AND item_id = o.item_id AND repeat = o.repeat ORDER BY position)) AS conversation
FROM outputs o;

CREATE VIEW label_history AS
-- Every label that was given to each run's output. It carries over to an equal output of the same item in another run.
-- A label stands until one under the same name replaces it, so those that were given apart stand side by side.
-- What one step says of several equal outputs counts once. So does a label that forget or share gave to a second run.
SELECT coalesce(o.step_id, i.input_id) AS run_id, l.item_id, coalesce(o.repeat, l.repeat) AS repeat, l.metric, l.value, l.labeller, l.labelled_at,
       l.note_id, l.step_id AS step, i.input_id AS given_run_id, l.repeat AS given_repeat,
       coalesce(l.value, l.note_id) IS NOT NULL
         AND NOT instr(coalesce(group_concat(l.replaces) OVER same_name, ''), l.labelled_at)
         AND lead(l.labelled_at || coalesce(l.value, l.note_id)) OVER same_name IS NOT l.labelled_at || coalesce(l.value, l.note_id) AS stands
FROM labels l
CROSS JOIN step_inputs i ON i.step_id = l.step_id AND i.role = 'run'
CROSS JOIN members item ON item.step_id = i.input_id AND item.item_id = l.item_id
LEFT JOIN _outputs own ON own.step_id = i.input_id AND own.item_id = l.item_id AND own.repeat = l.repeat
CROSS JOIN runs r ON r.step_id = i.input_id OR own.output_id IS NOT NULL AND r.role = 'run'
CROSS JOIN members m ON m.step_id = r.step_id AND m.item_id = l.item_id AND m.input_id IS item.input_id AND m.fields IS item.fields
LEFT JOIN _outputs o ON o.step_id = r.step_id AND o.item_id = l.item_id AND o.output_id = own.output_id AND o.conversation = own.conversation
WHERE (o.step_id IS NOT NULL OR own.output_id IS NULL)
  AND NOT EXISTS (SELECT 1 FROM _outputs equal CROSS JOIN labels later
                  WHERE equal.step_id = own.step_id AND equal.item_id = l.item_id AND equal.repeat != l.repeat AND equal.output_id = own.output_id
                    AND equal.conversation = own.conversation
                    AND (later.step_id, later.item_id, later.repeat, later.metric, later.labeller) = (l.step_id, l.item_id, equal.repeat, l.metric, l.labeller)
                    AND (later.labelled_at, -coalesce(later.value, 0), later.repeat) > (l.labelled_at, -coalesce(l.value, 0), l.repeat))
WINDOW same_name AS (PARTITION BY coalesce(o.step_id, i.input_id), l.item_id, coalesce(o.repeat, l.repeat), l.metric, l.labeller
                     ORDER BY l.labelled_at, l.value, l.note_id, l.step_id DESC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING);

CREATE VIEW current_labels AS
SELECT run_id, item_id, repeat, metric, value, labeller, labelled_at, note_id, step FROM label_history WHERE stands;

CREATE VIEW provenance AS
-- Each step as it was first recorded. commit_of is 'result' where the commit made the step's
-- result, and 'import' where it was only checked out when a file was imported.
SELECT id AS step, kind, name, lower(hex(key)) AS key, params, git_commit, git_dirty, created_at,
       evaldb_version, source, lower(hex(digest)) AS digest,
       CASE WHEN git_commit IS NULL THEN NULL
            WHEN kind = 'import' AND params ->> 'declared_commit' IS NULL THEN 'import'
            ELSE 'result' END AS commit_of
FROM steps;

CREATE VIEW recordings AS
-- Each time that a name was recorded, with the commit of that time and the name of the dataset that it was made on.
SELECT n.kind, n.name, n.version, n.recorded_at, n.git_commit, n.git_dirty,
       CASE WHEN n.git_commit IS NULL THEN NULL
            WHEN s.kind = 'import' AND s.params ->> 'declared_commit' IS NULL THEN 'import'
            ELSE 'result' END AS commit_of,
       n.step_id AS step, n.made_on
FROM names n CROSS JOIN steps s ON s.id = n.step_id;

CREATE VIEW _runs AS
-- Every version of every run, with the dataset behind its inputs (corpus_id) and that dataset's cohort.
SELECT v.label AS run, v.name, v.is_current, v.source, v.git_commit, r.step_id, r.role, r.dataset_id, r.task, r.items, r.known_items, r.failed_items,
       r.inputs_digest, r.fields_digest, r.preprocessing, r.preprocessing_digest, r.clustered, r.clustered OR r.copied_items > 0 AS grouped,
       coalesce(d.source_id, d.step_id) AS corpus_id,
       -- Equal datasets have several names. Where an earlier format did not record which one a run was made on, all are given.
       (SELECT coalesce(group_concat(n.label, ' or ')
                          FILTER (WHERE v.made_on = n.name OR coalesce(v.made_on = n.name || '/' || n.made_on, instr(v.made_on, n.name || '/') = 1)),
                        group_concat(n.label, ' or '))
        FROM (SELECT * FROM versions WHERE kind = 'dataset' AND step_id = r.dataset_id ORDER BY label) n) AS dataset,
       -- A run without a dataset is split by item key, if the file has just one cohort. Of equal datasets' cohorts, its own comes first.
       (SELECT iif(r.dataset_id OR count(*) = 1,
                   coalesce(max(c.step_id) FILTER (WHERE substr('/' || v.made_on, -length(c.name) - 1) = '/' || c.name), max(c.step_id)), NULL)
        FROM versions c
        WHERE c.kind = 'cohort' AND c.is_current AND (r.dataset_id IS NULL OR c.name IN (
          SELECT name FROM names WHERE kind = 'dataset' AND step_id = coalesce(d.source_id, d.step_id)))) AS cohort_id
FROM versions v
CROSS JOIN runs r ON r.step_id = v.step_id
LEFT JOIN datasets d ON d.step_id = r.dataset_id
WHERE v.kind = 'run';

CREATE VIEW _step_settings AS
-- Each step's parameters, a row for each value, under names such as adapter.id. A value that was withheld, forgotten or
-- secret is not known, so it is neither equal to another nor different. shown says of a hash that it is one.
SELECT s.id AS step, replace(substr(j.fullkey, 3), '"', '') AS setting,
       iif(j.type IN ('true', 'false'), j.type, j.atom) AS value,
       j.type != 'text' OR NOT (j.atom IN ('(withheld)', '(forgotten)') OR instr(j.atom, '[secret]') OR j.key = 'others' AND j.atom = 'withheld') AS known,
       iif(j.type IN ('true', 'false'), j.type,
           iif(length(j.atom) = 64 AND (j.path IN ('$.fingerprint', '$.outside_programs', '$."outside_programs"') OR j.fullkey = '$.producer'), 'sha256:' || j.atom, j.atom)) AS shown
FROM steps s, json_tree(s.params) j
WHERE j.type NOT IN ('object', 'array', 'null');

CREATE VIEW run_settings AS
-- Every setting of each run. The usual ones have the same name whichever tool or config they came from,
-- and the others go by their path. value is NULL where it is withheld, so that no two are taken for equal.
WITH usual (name, spellings) AS (VALUES
  ('model', 'model model_name model_id pretrained model_name_or_path models[0] model.source'), ('provider', 'provider provider.id backend model_source'),
  ('temperature', 'temperature'), ('top_p', 'top_p'), ('top_k', 'top_k'), ('seed', 'seed random_seed'),
  ('max_tokens', 'max_tokens max_new_tokens max_gen_toks max_completion_tokens max_output_tokens num_predict'),
  ('task', 'task'), ('shots', 'shots num_fewshot'), ('limit', 'limit'), ('repeats', 'repeats epochs'),
  ('prompt', 'prompt'), ('system', 'system system_prompt system_instruction system_message'), ('revision', 'revision'), ('format', 'format')),
spellings AS MATERIALIZED (SELECT u.name, '.' || s.value AS ending FROM usual u, json_each('["' || replace(u.spellings, ' ', '","') || '"]') s),
found AS (
  SELECT v.label AS run, iif(p.known, p.value, NULL) AS value, p.setting AS path, v.step_id AS step,
         -- These hold hashes, and the settings of graders.
         iif(p.setting NOT GLOB 'fingerprint*' AND NOT (instr(p.setting, 'scorers') OR instr(p.setting, 'assert') OR instr(p.setting, 'default_test')
                                                        OR instr(p.setting, 'model_roles') OR instr(p.setting, 'metric_list')),
             (SELECT name FROM spellings WHERE substr('.' || p.setting, -length(ending)) = ending), NULL) AS usual_name
  FROM versions v CROSS JOIN _step_settings p ON p.step = v.step_id WHERE v.kind = 'run')
SELECT run,
       -- Of several that could have a usual name, the nearest has it. A path that is itself a usual name gives way.
       iif(usual_name IS NOT NULL AND row_number() OVER (PARTITION BY run, usual_name ORDER BY path NOT GLOB 'settings.*', length(path), path) = 1,
           usual_name, iif(path = usual_name, 'run.' || path, path)) AS setting,
       value, path, step
FROM found;

CREATE VIEW run_details AS
-- What each run is, for grouping and joining. A run on a materialization has the dataset that it was made from.
SELECT r.run, r.role,
       iif(d.source_id, (SELECT group_concat(label, ' or ') FROM versions
                         WHERE kind = 'dataset' AND step_id = d.source_id AND name = coalesce(m.made_on, name)), r.dataset) AS dataset,
       iif(d.source_id, r.dataset, NULL) AS materialization,
       coalesce(r.preprocessing, (SELECT coalesce(params ->> '$.adapter.id', 'none') FROM steps WHERE id = d.step_id AND d.source_id)) AS preprocessing,
       s.value AS model, r.git_commit, NULL AS author, r.step_id AS step
FROM _runs r
LEFT JOIN datasets d ON d.step_id = r.dataset_id
LEFT JOIN versions m ON m.kind = 'dataset' AND m.label = r.dataset
LEFT JOIN run_settings s ON s.run = r.run AND s.setting = 'model';

CREATE VIEW lineage AS
-- Every step that a step depends on, at its shortest distance.
WITH RECURSIVE paths (step, ancestor, depth) AS (
  SELECT step_id, input_id, 1 FROM step_inputs
  UNION
  SELECT p.step, i.input_id, p.depth + 1
  FROM paths p JOIN step_inputs i ON i.step_id = p.ancestor
  WHERE i.input_id < i.step_id          -- always so; it ends the search in a damaged file
)
SELECT step, ancestor, min(depth) AS depth FROM paths GROUP BY step, ancestor;
