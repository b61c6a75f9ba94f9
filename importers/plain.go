package importers

import "evaldb/importers/intake"

func plainFormats() []intake.Format { return nil }
