-- Which form of config each run was made from. The older form names a dataset and a
-- preprocessing_profile, where the current one names a materialization.
SELECT r.run, s.params ->> 'config_form' AS form, s.params ->> 'preprocessing_profile' AS profile, r.dataset AS materialization
FROM _runs r JOIN steps s ON s.id = r.step_id
WHERE s.kind = 'run'
ORDER BY form DESC, r.run;
