-- Each run's settings under the same names, whichever tool or config they came from. path is where one was found.
-- value is NULL where it is withheld, so that no two are taken for equal.
-- uses: step_settings
CREATE TEMP VIEW run_settings AS
WITH usual (setting, spellings) AS (VALUES
  ('model', 'model model_name model_id pretrained model_name_or_path models[0] model.source'), ('provider', 'provider provider.id backend model_source'),
  ('temperature', 'temperature'), ('top_p', 'top_p'), ('top_k', 'top_k'), ('seed', 'seed random_seed'),
  ('max_tokens', 'max_tokens max_new_tokens max_gen_toks max_completion_tokens max_output_tokens num_predict'),
  ('task', 'task'), ('shots', 'shots num_fewshot'), ('limit', 'limit'), ('repeats', 'repeats epochs'),
  ('prompt', 'prompt'), ('system', 'system system_prompt system_instruction system_message'), ('revision', 'revision'), ('format', 'format')),
found AS (
  SELECT v.label AS run, u.setting, iif(p.known, p.value) AS value, p.setting AS path, v.step_id AS step,
         row_number() OVER (PARTITION BY v.label, u.setting ORDER BY p.setting NOT GLOB 'settings.*', length(p.setting), p.setting) AS choice
  FROM versions v CROSS JOIN step_settings p ON p.step = v.step_id CROSS JOIN usual u
  CROSS JOIN json_each('["' || replace(u.spellings, ' ', '","') || '"]') s
  WHERE v.kind = 'run' AND substr('.' || p.setting, -length(s.value) - 1) = '.' || s.value
    -- These hold hashes, and the settings of graders.
    AND NOT p.setting REGEXP '^fingerprint|scorers|assert|default_test|model_roles|metric_list')
SELECT run, setting, value, path, step FROM found WHERE choice = 1;
