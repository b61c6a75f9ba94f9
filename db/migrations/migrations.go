// Package migrations describes each version of the file format: its schema,
// and the SQL that reaches it from the version before. It also compares
// schemas by structure, and holds the interval that digests cover. Package db
// applies the migrations.
package migrations

import (
	_ "embed"

	"evaldb"
)

// Format is one version of the file format.
type Format struct {
	// Schema creates an empty file of this version.
	Schema string
	// Migration changes the tables and indexes of the version before into those of Schema.
	// It runs in a transaction, with foreign keys off and without evaldb's views, so it
	// may rebuild a table by creating a new one, copying, dropping and renaming.
	Migration string
}

var (
	//go:embed format1.sql
	format1 string
	//go:embed to2.sql
	to2 string
	//go:embed format2.sql
	format2 string
	//go:embed to3.sql
	to3 string
)

// Formats lists every version, starting with version 1. The last is the current one.
func Formats() []Format {
	return []Format{
		{Schema: format1},
		{Schema: format2, Migration: to2},
		{Schema: evaldb.Schema, Migration: to3},
	}
}
