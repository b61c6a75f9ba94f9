// Package evaldb embeds the files that ship inside the program.
package evaldb

import "embed"

// Schema creates an empty file of the current format version.
//
//go:embed schema.sql
var Schema string

// QueryManual describes the SQL functions, for the viewer too.
//
//go:embed docs/queries.md
var QueryManual string

// Demos holds the example projects of `evaldb demo`.
//
//go:embed testdata/demo
var Demos embed.FS
