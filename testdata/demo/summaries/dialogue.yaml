id: dialogue
version: "1.0.0"
task: summarization
source: {dataset_id: meetings}
canonical: {remove_junk_lines: true, remove_stage_directions: true, normalize_whitespace: true, strip_headers: true}
adapter:
  id: ml_dialogue_v1
  config: {anonymize_speakers: true, remove_speaker_roles: true}
