package intake

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"evaldb/db"
	"evaldb/internal/fault"
	"evaldb/internal/textfile"
)

// Kind is what a file is imported as. Empty leaves it to the format.
type Kind string

const (
	AsRun       Kind = "run"
	AsDataset   Kind = "dataset"
	AsReference Kind = "reference"
	// AsSummary records figures without items.
	AsSummary Kind = "summary"
)

// Wide says what the columns of a wide table stand for.
type Wide string

const (
	WideRuns    Wide = "runs"
	WideRepeats Wide = "repeats"
	WideItems   Wide = "items"
)

// Mapping says how a table is read. Flags give one, as do a file and each known tool, and inference proposes what they leave open.
// Its YAML keys are those of an import in evaldb.yaml, and each has the flag of that name.
type Mapping struct {
	Description `yaml:",inline"`
	As          Kind `yaml:"as,omitempty"`
	// Encoding is that of text without a byte order mark. Empty is UTF-8.
	Encoding string `yaml:"encoding,omitempty"`
	// Rows is the path of the rows within a JSON file.
	Rows    string  `yaml:"rows,omitempty"`
	Columns Columns `yaml:"columns,omitempty"`
	Wide    Wide    `yaml:"wide,omitempty"`
	// Metrics names columns that are scores whatever their names, or what a wide table measures.
	Metrics        Names `yaml:"metric,omitempty,flow"`
	HigherIsBetter Names `yaml:"higher_is_better,omitempty,flow"`
	LowerIsBetter  Names `yaml:"lower_is_better,omitempty,flow"`
	// Worst holds the worst possible value of some metrics.
	Worst map[string]float64 `yaml:"worst,omitempty"`
	// OwnFields describe a run and not its items, so runs may differ in them.
	OwnFields Names `yaml:"own_fields,omitempty,flow"`
	// Missing lists values that stand for no value.
	Missing Names `yaml:"missing,omitempty,flow"`
	// Repeats numbers an item's rows in the order that they come.
	Repeats bool `yaml:"repeats,omitempty"`
	// NumberRows keys items by their position.
	NumberRows bool `yaml:"number_rows,omitempty"`
	// AllRows keeps rows that look like totals.
	AllRows bool `yaml:"all_rows,omitempty"`
	// NoClusters takes no column as the cluster for its usual name alone.
	NoClusters bool `yaml:"no_clusters,omitempty"`
}

// Description is the part of a mapping that has no flags.
type Description struct {
	// Tool names the program whose files the mapping describes. A column that it names may then be absent or have
	// alternatives, written a|b, and its scores may be patterns, in which * is any text. No other number is a score.
	Tool string `yaml:"tool,omitempty"`
	// Signature holds sets of columns or paths, with spaces between them. A file that has all of one set is the tool's.
	Signature Names `yaml:"signature,omitempty"`
	// About is a jq program on the file without its rows. It gives the run's name, task, settings and headline.
	About string `yaml:"about,omitempty"`
	// Each is a jq program on a row. Every object that it gives is a row, with those columns added.
	Each string `yaml:"each,omitempty"`
	// NoDirection and Drop are patterns: for scores that may run either way, and for columns that are not worth keeping.
	NoDirection Names `yaml:"no_direction,omitempty,flow"`
	Drop        Names `yaml:"drop,omitempty,flow"`
	// Merges says that each of an item's rows has some of its scores.
	Merges bool `yaml:"merges,omitempty"`
	// ConversationFiles says that the conversation column holds the path of a file, which is read when its row is recorded.
	ConversationFiles bool `yaml:"conversation_files,omitempty"`
	// Caveat says where the figure differs from the tool's own.
	Caveat string `yaml:"caveat,omitempty"`
}

// Columns names a table's columns where they lack the usual names.
type Columns struct {
	// ID and Run have several names where several columns make the key, or the run's name.
	ID     Names  `yaml:"id,omitempty,flow"`
	Input  string `yaml:"input,omitempty"`
	Output string `yaml:"output,omitempty"`
	// Conversation holds lists of messages. Without an Output, the assistant's last text is that.
	Conversation string `yaml:"conversation,omitempty"`
	Reference    string `yaml:"reference,omitempty"`
	Error        string `yaml:"error,omitempty"`
	Cluster      string `yaml:"cluster,omitempty"`
	Repeat       string `yaml:"repeat,omitempty"`
	Run          Names  `yaml:"run,omitempty,flow"`
	Type         string `yaml:"type,omitempty"`
	Metric       string `yaml:"metric,omitempty"`
	Value        string `yaml:"value,omitempty"`
	// Probability has a column for each class or for one of two, or one of lists or objects. NAME=CLASS says whose a column is.
	Probability Names `yaml:"probability,omitempty,flow"`
	// Metadata lists columns to keep as fields, whatever their names.
	Metadata Names `yaml:"metadata,omitempty,flow"`
}

// Given reports whether any column is named.
func (c Columns) Given() bool { return len(Mapping{Columns: c}.Flags()) > 0 }

// Names is a list that YAML may spell as its only entry.
type Names []string

// UnmarshalYAML reads either spelling.
func (n *Names) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*n = Names{node.Value}
		return nil
	}
	return node.Decode((*[]string)(n))
}

// readMapping reads a file that --save-mapping or a user wrote.
func readMapping(path string) (m Mapping, err error) {
	text, err := textfile.Read(path)
	if err != nil {
		return m, err
	}
	err = yaml.Load([]byte(text), &m, yaml.WithKnownFields())
	if wrong, is := errors.AsType[*yaml.LoadErrors](err); is && len(wrong.Errors) > 0 { // its own words name Go's types
		lines := strings.Split(text, "\n")
		at := min(max(wrong.Errors[0].Mark.Line, 1), len(lines))
		err = fmt.Errorf("line %d has an unknown key, or a value of the wrong kind: %.60q", at, strings.TrimSpace(lines[at-1]))
	} else if !slices.Contains([]Kind{"", AsRun, AsDataset, AsReference, AsSummary}, m.As) {
		err = errors.New("as must be run, dataset, reference or summary")
	} else if !slices.Contains([]Wide{"", WideRuns, WideRepeats, WideItems}, m.Wide) {
		err = errors.New("wide must be runs, repeats or items")
	}
	if err != nil {
		return m, fault.At(path, "is no mapping: %w", err).WithHint("Correct it, or start from one that --save-mapping writes")
	}
	return m, nil
}

// YAML returns the mapping as a file holds it.
func (m Mapping) YAML() string {
	text, _ := yaml.Dump(m, yaml.WithIndent(2)) // every field can be written
	return string(text)
}

// JSON returns the mapping as it is kept with a recording. A YAML reader takes that too.
func (m Mapping) JSON() jsontext.Value {
	var keys map[string]any
	yaml.Load([]byte(m.YAML()), &keys)
	return db.JSON(keys)
}

// With returns the mapping with what another says laid over it. Lists add up, but for the columns of the key.
func (m Mapping) With(other Mapping) Mapping {
	if other.Columns.ID != nil || other.NumberRows {
		m.Columns.ID, m.NumberRows = nil, false
	}
	isTurned := func(names Names) func(string) bool {
		return func(name string) bool { return slices.Contains(names, name) }
	}
	m.HigherIsBetter = slices.DeleteFunc(slices.Clone(m.HigherIsBetter), isTurned(slices.Concat(other.LowerIsBetter, other.Columns.Metadata)))
	m.LowerIsBetter = slices.DeleteFunc(slices.Clone(m.LowerIsBetter), isTurned(slices.Concat(other.HigherIsBetter, other.Columns.Metadata)))
	m.Metrics = slices.DeleteFunc(slices.Clone(m.Metrics), isTurned(other.Columns.Metadata))
	overlay(reflect.ValueOf(&m).Elem(), reflect.ValueOf(other))
	return m
}

func overlay(under, over reflect.Value) {
	switch value := under.Addr().Interface().(type) {
	case *Names:
		for _, name := range over.Interface().(Names) {
			if !slices.Contains(*value, name) {
				*value = append(slices.Clip(*value), name)
			}
		}
	case *map[string]float64:
		if !over.IsNil() {
			both := maps.Collect(maps.All(*value))
			maps.Copy(both, over.Interface().(map[string]float64))
			*value = both
		}
	default:
		if under.Kind() == reflect.Struct {
			for i := range under.NumField() {
				overlay(under.Field(i), over.Field(i))
			}
		} else if !over.IsZero() {
			under.Set(over)
		}
	}
}
