package table

import (
	"slices"
	"strings"
	"unicode"

	"evaldb/importers/intake"
	"evaldb/internal/content"
)

// The usual names of columns, without spaces, hyphens and underscores.
var (
	idNames = strings.Fields(`id taskid questionid instanceid sampleid itemid exampleid docid doc.id documentid queryid qid problemid promptid
		testid caseid testcaseid episodeid uttid utteranceid imageid dialogueid conversationid uniqueid uid uuid guid`)
	outputNames = strings.Fields(`outputs response completion prediction pred ypred predicted predictedanswer generatedtext generation
		generatedanswer modeloutput modelresponse modelanswer actualoutput hypothesis`)
	runNames    = strings.Fields(`model modelname modelid system systemname variant runname experiment`)
	repeatNames = strings.Fields(`seed trial epoch attempt rep repetition iteration rollout sampleindex sampleidx completionid`)
	// gradeNames are scores whose values are usually words.
	gradeNames = strings.Fields(`grade verdict judgment judgement rating result outcome status winner`)
	// questionFacts are numbers that describe a question, and so do not make a table one of results.
	questionFacts = strings.Fields(`difficulty level year chapter section`)
	// partNames are parts of a benchmark, in each of which ids may start anew.
	partNames = strings.Fields(`task taskname subtask subject dataset benchmark subset split suite category topic domain language lang`)
	// groupNames hold what several items have in common, so that they are not independent.
	groupNames = strings.Fields(`conversationid convid convoid dialogueid dialogid chatid documentid passageid articleid patientid clusterid`)
	// looseGroupNames often do, but may also tell how the work was done.
	looseGroupNames = strings.Fields(`sessionid threadid userid speakerid groupid`)
	// wrappers hold scores or metadata, whose own names are used without theirs.
	wrappers = []string{"scores", "metrics", "metric", "metadata"}
)

func squeezed(name string) string {
	return strings.Map(func(r rune) rune {
		if r == ' ' || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

func isAmong(name string, usual []string) bool { return slices.Contains(usual, squeezed(name)) }

func isGroupName(name string) bool {
	return isAmong(name, groupNames) || isAmong(name, looseGroupNames)
}

func isQuestion(name string) bool {
	return content.MainField([]string{name}) != "" || name == "inputs" || name == "prompt"
}

// keyTest returns the test for a name that marks a header: that of the id, or of an input to key items by.
func keyTest(o intake.Options) func(name string) bool {
	if given := slices.Concat(o.Columns.ID, []string{o.Columns.Input})[0]; given != "" {
		return func(name string) bool { return strings.HasPrefix(columnName(given)+".", name+".") }
	}
	return func(name string) bool { return isAmong(name, idNames) || isQuestion(name) }
}
