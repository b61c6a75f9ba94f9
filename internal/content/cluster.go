package content

// GuessedCluster starts the label of a cluster that import took from a column's usual name.
// Unlike one that a user named, it may be a run's own, so two runs need not agree on it.
const GuessedCluster = "guessed:"
