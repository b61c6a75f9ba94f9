package main

import "runtime/debug"

// limitGarbage keeps the heap from growing to twice what is live, as it does by default, once a run has many items in memory.
func limitGarbage(items int) {
	const tolerated = 35_000 // items' worth
	if items > tolerated {
		debug.SetGCPercent(max(10, 100*tolerated/items))
	}
}
