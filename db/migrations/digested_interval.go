package migrations

import (
	"maps"
	"slices"

	"evaldb/internal/stats"
)

// This file is frozen. Since format 1, a series' digest covers the interval below, so any change to its
// result would give equal values another identity. The interval that is shown is worked out in package db.

// DigestedInterval returns a 95% interval over units for the weighted mean of values, which are in order of
// item, and are overwritten. clusterOf is "" for a value that is a unit of its own. With no interval, method is "".
func DigestedInterval(mean float64, values, weights []float64, clusterOf func(i int) string) (low, high float64, method string) {
	x, w := poolClusters(values, weights, clusterOf)
	rightOrWrong := len(x) == len(values)
	for i := range x {
		rightOrWrong = rightOrWrong && w[i] == 1 && (x[i] == 0 || x[i] == 1)
	}
	var interval stats.Interval
	if n := float64(len(x)); rightOrWrong {
		interval, method = stats.Wilson(mean*n, n, 0.05), "wilson"
	} else if slices.Min(x) < slices.Max(x) { // equal values say nothing about the spread
		interval, method = stats.WeightedMeanCI(x, w, 0.05), "t"
	}
	if interval.Low < interval.High {
		return interval.Low, interval.High, method
	}
	return 0, 0, ""
}

// poolClusters lists the values that are in no cluster, and then each cluster's mean. It overwrites its arguments.
func poolClusters(values, weights []float64, clusterOf func(i int) string) (x, w []float64) {
	type cluster struct {
		first, sum, weight float64
		varies             bool
	}
	clusters := map[string]*cluster{}
	x, w = values[:0], weights[:0]
	for i, value := range values {
		name := clusterOf(i)
		if name == "" {
			x, w = append(x, value), append(w, weights[i])
			continue
		}
		if clusters[name] == nil {
			clusters[name] = &cluster{first: value}
		}
		c := clusters[name]
		c.sum, c.weight, c.varies = c.sum+float64(value*weights[i]), c.weight+weights[i], c.varies || value != c.first
	}
	for _, name := range slices.Sorted(maps.Keys(clusters)) {
		c, mean := clusters[name], 0.0
		if c.weight > 0 && c.varies {
			mean = c.sum / c.weight
		} else if c.weight > 0 {
			mean = c.first
		}
		x, w = append(x, mean), append(w, c.weight)
	}
	return x, w
}
