# GECToR-2024 as a `lines` producer. This config has been run only with a stand-in for the program and its weights.
#
# Beside it, put:
#   gector/              the model's code, with predict.py
#   vocabulary/          its output vocabulary
#   gector-2024.th       the checkpoint of 1,442,177,179 bytes; its source states no licence
#   requirements.lock    the exact packages of your Python environment
# Check the flags against your copy of predict.py, and add its inference settings to the command.
# Write one as "{params.NAME}", with its value under params, to vary it with repro --set.
id: gector-2024
task: editing
data: {materialization_id: gold}      # such as an imported gold.m2, whose sentences are already tokenised
backend:
  type: lines
  command: [python3, gector/predict.py, --model_path, gector-2024.th, --vocab_path, vocabulary,
            --input_file, "{input}", --output_file, "{output}"]
  deps: [gector/, vocabulary/]
  runtime_lock: {path: requirements.lock}     # add its sha256: evaldb refuses to run without it, and prints it
  model:
    source: grammarly/pillars-of-gec
    revision: 1014de0bc90faddba0032acb5dec762c6c85d2e1
    files:
      - {path: gector-2024.th, sha256: "sha256:77e1c9e0d7ad5507c16509fd765283dbce5221552aa7a90c37d143f1aeaddb10"}
timeout: 30m
