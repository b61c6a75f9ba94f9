package importers

import "evaldb/importers/intake"

func profileFormats() []intake.Format { return nil }
