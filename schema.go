// Package evaldb embeds the schema of an evaldb file.
package evaldb

import _ "embed"

// Schema creates an empty file of the current format version.
//
//go:embed schema.sql
var Schema string
