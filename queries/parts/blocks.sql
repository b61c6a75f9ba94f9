-- A block is the items of two runs on one metric: all of them, or one task or slice.
-- pairs() finds the runs and checks their inputs. A block's plan says how it can be tested.
CREATE TEMP TABLE blocks AS SELECT * FROM pairs(:baseline, :candidate, :metric, :reference,
  :split, :where, $1, :reduce, :best_effort, :unchanged, $2);
