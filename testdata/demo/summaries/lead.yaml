id: lead
data: {materialization_id: dialogue}
backend: {type: lead}
params: {max_words: 30}
