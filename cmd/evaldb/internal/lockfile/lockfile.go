// Package lockfile reads and writes evaldb.lock: the keys, content hashes and
// headline figures of a project's results, as text for Git. It holds no corpus
// text, output, prompt, secret, local path or time.
package lockfile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"evaldb/db"
	"evaldb/internal/fault"
)

// Name is the lock's file name, beside the project file.
const Name = "evaldb.lock"

const (
	version = 1
	heading = "# Written by `evaldb repro`. Commit it; do not edit it.\n"
)

// Lock is a project's results. Maps are by name.
type Lock struct {
	Version          int              `yaml:"version"`
	Datasets         map[string]Entry `yaml:"datasets,omitempty"`
	Materializations map[string]Entry `yaml:"materializations,omitempty"`
	Runs             map[string]Entry `yaml:"runs,omitempty"`
	Reviews          map[string]Entry `yaml:"reviews,omitempty"`
	Scorecard        *Scorecard       `yaml:"scorecard,omitempty"`
	Cohort           *Cohort          `yaml:"cohort,omitempty"`
	// OtherCohorts are those of a project's further datasets.
	OtherCohorts map[string]*Cohort `yaml:"other_cohorts,omitempty"`
}

// CohortOf returns the split that the lock holds for a dataset, or nil.
func (l *Lock) CohortOf(dataset string) *Cohort {
	if l.Cohort != nil && l.Cohort.Dataset == dataset {
		return l.Cohort
	}
	return l.OtherCohorts[dataset]
}

// AddCohort adds a dataset's split.
func (l *Lock) AddCohort(c *Cohort) {
	if l.Cohort == nil {
		l.Cohort, l.OtherCohorts = c, map[string]*Cohort{}
	} else {
		l.OtherCohorts[c.Dataset] = c
	}
}

// Entry is a dataset, materialization, run or review.
type Entry struct {
	Key     string            `yaml:"key"`     // of the stage that made it
	Content string            `yaml:"content"` // of what it made
	Items   int64             `yaml:"items"`
	Failed  int64             `yaml:"failed,omitempty"`
	Figures map[string]Figure `yaml:"figures,omitempty"`
}

// Figure is a run's headline for one metric.
type Figure struct {
	Value      float64 `yaml:"value"`
	High       float64 `yaml:"up_to,omitempty"`
	Definition string  `yaml:"definition"`
}

// Scorecard is the key of the rules, and what they recommend.
type Scorecard struct {
	Key             string            `yaml:"key"`
	Recommendations map[string]string `yaml:"recommendations,omitempty"`
}

// Cohort is a frozen split. It remembers items that have left the dataset, in case they return.
type Cohort struct {
	Dataset string            `yaml:"dataset"`
	Key     string            `yaml:"key"` // of the seed and ratios
	Splits  map[string]string `yaml:"splits"`
	// Early lists, by item, the runs that had a result for it before it had a split.
	Early map[string][]string `yaml:"results_before_split,omitempty"`
}

// Respelt returns the cohort with each item's key replaced. It returns nil for nil.
func (c *Cohort) Respelt(spell func(key string) string) *Cohort {
	if c == nil {
		return nil
	}
	respelt := &Cohort{c.Dataset, c.Key, map[string]string{}, map[string][]string{}}
	for item, split := range c.Splits {
		respelt.Splits[spell(item)] = split
	}
	for item, runs := range c.Early {
		respelt.Early[spell(item)] = runs
	}
	return respelt
}

// Text returns the lock's one spelling. A private key has a stand-in.
func (l Lock) Text() ([]byte, error) {
	l.Version, l.Cohort = version, l.Cohort.Respelt(db.PublicKey)
	others := l.OtherCohorts
	l.OtherCohorts = map[string]*Cohort{}
	for dataset, c := range others {
		l.OtherCohorts[dataset] = c.Respelt(db.PublicKey)
	}
	text, err := yaml.Dump(l, yaml.WithIndent(2), yaml.WithLineWidth(-1))
	return append([]byte(heading), text...), err
}

// Parse reads a lock. place names it in errors.
func Parse(place string, text []byte) (*Lock, error) {
	lock := &Lock{}
	if err := yaml.Load(text, lock); err != nil || lock.Version == 0 {
		return nil, fault.At(place, "not a lock that evaldb wrote; it may hold a merge conflict").
			WithHint("Restore it from Git: it is the only lasting record of a cohort's split")
	}
	if lock.Version > version {
		return nil, fault.At(place, "written by a newer evaldb").WithHint("Upgrade evaldb")
	}
	for _, run := range lock.Runs {
		for metric, figure := range run.Figures {
			figure.Definition = db.PublicDefinition(figure.Definition)
			run.Figures[metric] = figure
		}
	}
	return lock, nil
}

// Read returns a lock and its text, or nil for both if there is no such file.
func Read(path string) (*Lock, []byte, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	// Git may check it out with Windows line ends.
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	lock, err := Parse(path, text)
	return lock, text, err
}

// Differences names the entries whose lines differ between two locks' texts, such as "runs.mine.content".
func Differences(before, after []byte) []string {
	old, current := entries(before), entries(after)
	var differing []string
	for _, side := range [][2]map[string]string{{old, current}, {current, old}} {
		for path, value := range side[0] {
			if other, has := side[1][path]; !has || other != value {
				differing = append(differing, path)
			}
		}
	}
	slices.Sort(differing)
	return slices.Compact(differing)
}

func entries(text []byte) map[string]string {
	values := map[string]string{}
	var path []string
	for line := range strings.Lines(string(text)) {
		content := strings.TrimLeft(line, " ")
		key, value, _ := strings.Cut(strings.TrimSpace(content), ": ")
		path = append(path[:min(len(path), (len(line)-len(content))/2)], strings.TrimSuffix(key, ":"))
		if !strings.HasSuffix(key, ":") {
			values[strings.Join(path, ".")] = value
		}
	}
	return values
}
