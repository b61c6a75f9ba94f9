-- A page of the items of a comparison, those that lost the most first.
-- internal
-- include: runs_compared
-- include: items_compared
-- include: items_selected
-- param: sort         text?        key or input, in place of the change
-- param: sort_metric  text?        another metric whose change orders them
-- param: sort_run     text?        a run whose own values order them
-- param: reversed     bool=false   those that gained the most first, or from Z to A
-- param: key          text?        only the item with this key
-- param: among        json?        only the items with these ids
-- param: limit        count=20     how many
-- param: offset       int=0        how many to skip
SELECT i.key, x.*
FROM _items(_select(:baseline, :candidate, :metric, :reference, :split, :where, :by, :reduce, :best_effort, :unchanged, :equal_slices, :slice, :only, :grep, :also_in),
            :reversed, :limit, :offset,
            iif(coalesce(:sort_metric, :sort_run) IS NOT NULL,
                _select(coalesce(:sort_run, :baseline), coalesce(:sort_run, :candidate), coalesce(:sort_metric, :metric), :reference, NULL, NULL, NULL, :reduce, :best_effort)),
            :sort, iif(:key IS NULL, :among, (SELECT json_group_array(id) FROM items WHERE key = :key))) x
CROSS JOIN items i ON i.id = x.item_id;
