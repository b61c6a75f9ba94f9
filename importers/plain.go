package importers

import (
	"evaldb/importers/corpus"
	"evaldb/importers/evaltree"
	"evaldb/importers/intake"
	"evaldb/importers/table"
	"evaldb/importers/textdir"
)

func plainFormats() []intake.Format {
	return []intake.Format{corpus.Format(), evaltree.Format(), table.Format(), textdir.Format()}
}
