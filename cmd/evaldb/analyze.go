package main

import "evaldb/db"

type analyzeFlags struct{}

type analyzeCmd struct{}

// profilePaths opens the file to compare in, and returns each argument as a run's label there.
func profilePaths(a *app, flags analyzeFlags, arguments []string) (*db.DB, []string, error) {
	d, err := a.read()
	return d, arguments, err
}
