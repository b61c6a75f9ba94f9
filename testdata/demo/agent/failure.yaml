# Sorts conversations into kinds of failure.
metric: failure
categories: [skipped_tool, wrong_sum]
backend:
  # A stand-in that evaldb serves while the demo runs. For a real judge, change base_url and model.
  type: openai
  base_url: STAND_IN_ADDRESS
  model: sorter
  prompt: |
    This agent's answer was marked wrong. Say why, and end with Category: skipped_tool or wrong_sum.
    {{conversation}}
