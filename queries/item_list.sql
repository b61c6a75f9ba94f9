-- A page of the items of a comparison, those that lost the most first.
-- internal
-- include: runs_compared
-- include: items_compared
-- param: equal_slices bool=false   count the slices of by equally
-- param: by           texts?       a type, split or field to show for each item
-- param: slice        text?        only the items with this value of it
-- param: only         text?        worse, better, unchanged, errored or not_run; or fell, rose, changed or failed
-- param: grep         text?        only the items with this in a text
-- param: best_first   bool=false   those that gained the most first
-- param: limit        count=20     how many
-- param: offset       int=0        how many to skip
SELECT * FROM _items(_select(:baseline, :candidate, :metric, :reference, :split, :where, :by, :reduce, :best_effort, :unchanged, :equal_slices, :slice, :only, :grep),
                     :best_first, :limit, :offset);
