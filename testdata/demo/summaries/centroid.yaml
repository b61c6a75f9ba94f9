id: centroid
data: {materialization_id: dialogue}
backend: {type: centroid}
params: {max_words: 30}
