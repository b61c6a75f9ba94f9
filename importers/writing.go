package importers

import (
	"evaldb/importers/captured"
	"evaldb/importers/evidence"
	"evaldb/importers/intake"
	"evaldb/importers/reviews"
	"evaldb/importers/revisions"
	"evaldb/importers/sentences"
)

func writingFormats() []intake.Format {
	return []intake.Format{
		evidence.Format(), reviews.DecisionsFormat(), reviews.SheetFormat(), captured.Format(), sentences.M2Format(), revisions.Format(),
	}
}

// lastFormats take what no other does.
func lastFormats() []intake.Format { return []intake.Format{sentences.LinesFormat()} }

// impliedFormat settles what content alone cannot: sentences with commas look like a table without an id.
func impliedFormat(job *intake.Job, source intake.Source) string {
	if lines := sentences.LinesFormat(); (job.On != "" || job.As == intake.AsDataset) && !job.Columns.Given() && lines.Recognise(source) {
		return lines.Name
	}
	return ""
}
