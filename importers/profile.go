package importers

import (
	"fmt"

	"evaldb/importers/calibra"
	"evaldb/importers/intake"
	"evaldb/importers/lerobot"
)

func profileFormats() []intake.Format {
	return []intake.Format{calibra.Report, calibra.Profile, {
		// Recognised only to show the way, lest it be read as a folder of documents.
		Name:      "lerobot",
		Recognise: func(s intake.Source) bool { return s.Info.IsDir() && lerobot.Recognise(s.Path) },
		Import: func(_ *intake.Job, s intake.Source) error {
			return fmt.Errorf("%s: robot episodes are analyzed, not imported\n  Record their profile with: evaldb analyze %[1]s", s.Path)
		},
	}}
}
