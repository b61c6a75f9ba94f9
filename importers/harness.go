package importers

import "evaldb/importers/intake"

func harnessFormats() []intake.Format { return nil }
