package importers

import (
	"evaldb/importers/evaltree"
	"evaldb/importers/intake"
)

func plainFormats() []intake.Format { return []intake.Format{evaltree.Format()} }
