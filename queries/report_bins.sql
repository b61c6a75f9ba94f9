-- Histograms of two runs whose items cannot be paired, on 20 shared bins.
-- share is a bin's part of its own run's items, so that runs of different sizes compare.
-- internal
-- include: runs_compared
-- include: items_compared
-- param: equal_slices bool=false   count the slices of by equally
-- param: by           texts?       a row for each type, split or value of a field

-- include: blocks(:by, :equal_slices)

-- include: grouped

SELECT g.test, x.side, x.bin_low, x.bin_high, x.items, 1.0 * x.items / x.side_items AS share, x.side_items, x.low, x.high
FROM grouped g CROSS JOIN blocks b ON b.block = g.blocks ->> 0 CROSS JOIN _bins(b.block) x
WHERE b.plan = 'unpaired' AND g.slice IS NULL AND g.overall IS NULL ORDER BY g.test, x.side, x.bin_low;
