package config

import (
	_ "embed"
	"io"
	"strconv"
	"text/template"
)

// Schema describes evaldb.yaml to an editor. A test generates it from the structs that declare the keys.
//
//go:embed evaldb.schema.json
var Schema string

// SchemaFile is its name beside a project.
const SchemaFile = "evaldb.schema.json"

//go:embed starter.yaml.tmpl
var starterTemplate string

// Starter is what a folder was found to hold, for its first evaldb.yaml.
type Starter struct {
	Imports, Unread []Found
	Analyses        []string
	// Runs share Metric, if that is set.
	Runs            []string
	Metric, Dataset string
	HasReference    bool
}

// Found is a file or folder, with a line on what it gives or why it cannot be read.
type Found struct{ Path, About string }

// Write spells out the project, with comments.
func (s Starter) Write(to io.Writer) error {
	return template.Must(template.New("").Delims("<%", "%>").Funcs(template.FuncMap{"quote": strconv.Quote}).Parse(starterTemplate)).Execute(to, s)
}
