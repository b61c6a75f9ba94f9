id: lead-raw
data: {materialization_id: meetings}
backend: {type: lead}
params: {max_words: 30}
