package importers

import (
	"evaldb/importers/evallog"
	"evaldb/importers/inspect"
	"evaldb/importers/intake"
	"evaldb/importers/lmeval"
	"evaldb/importers/promptfoo"
)

func harnessFormats() []intake.Format {
	return evallog.Formats(inspect.Harness(), lmeval.Harness(), promptfoo.Harness())
}
