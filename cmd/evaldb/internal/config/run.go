package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/internal/suggest"
	"evaldb/internal/transcript"
)

const maxRepeats = 10_000

// Run says which backend produces results from which frozen input.
type Run struct {
	ID       Name
	Task     string // may be empty
	Input    Name   // a materialization, as ID or ID/DATASET, or a dataset used as it is
	Backend  Backend
	Options  backend.Options // zero where not set
	Limit    int             // items, for a smoke run; 0 means all
	Repeats  int             // samples of each item
	Older    *OlderForm      // nil for the current form
	Warnings []Fault         // to print; they include the older form's deprecation
}

// LoadRuns reads a config for `evaldb run`.
func LoadRuns(path string) ([]Run, error) {
	var l loader
	return finish(&l, l.runs(l.readFile(path, Position{File: path}), l.surroundingsOf(path)))
}

// surroundingsOf takes named backends from the nearest evaldb.yaml at or above a config's folder, or else the working directory's.
func (l *loader) surroundingsOf(path string) surroundings {
	env := surroundings{root: filepath.Dir(path)}
	if project := cmp.Or(FindProject(env.root), FindProject(".")); project != "" {
		env.root = filepath.Dir(project)
		// Faults elsewhere in the project file must not stop a run that does not use it.
		env.backends = sync.OnceValue(func() *node { return l.readFile(project, Position{File: project}).child("backends") })
	}
	return env
}

// FindProject returns the path of the nearest evaldb.yaml in dir or above it, or "".
func FindProject(dir string) string {
	for {
		path := filepath.Join(dir, ProjectFile)
		if _, err := os.Stat(path); err == nil {
			return path
		}
		if absolute, err := filepath.Abs(dir); err != nil || absolute == filepath.Dir(absolute) {
			return ""
		}
		dir = filepath.Join(dir, "..")
	}
}

// runKeys leaves a run's other keys to its model, as parameters.
type runKeys struct {
	Data        dataKeys `need:"{materialization_id: canonical_v1}"`
	Backend     *node    `need:"{type: lead}" is:"backend"`
	Description string
	Matrix      *node `help:"A run for each combination, such as {model: [small, large]}."`
	ID          Name  `need:"mine"`
	Task        string
	Limit       int `least:"1"`
	optionKeys
	Repeats  int `least:"1" default:"1" help:"Samples of each item."`
	Chunking chunkingKeys
	Params   *node
	Profile  string `yaml:"preprocessing_profile" oneof:"cleaning_v4 cleaning_v3 cleaning_none" help:"Deprecated: use a materialization."`
}

type dataKeys struct {
	Materialization Name `yaml:"materialization_id" help:"A dataset or materialization."`
	Dataset         Name `yaml:"dataset_id" help:"Which dataset, if the materialization serves several."`
}

type optionKeys struct {
	Jobs    int           `least:"1" help:"How many items to work on at once."`
	Timeout time.Duration `help:"For each item, such as 90s."`
}

func (l *loader) run(n *node, env surroundings) Run {
	s := l.document(n, "the run")
	var k runKeys
	s.decode(&k)
	s.checkID(k.ID)
	run := Run{ID: k.ID, Task: k.Task, Limit: k.Limit, Options: backend.Options(k.optionKeys), Repeats: k.Repeats}
	chunking := transcript.Chunking{Words: k.Chunking.Words, Overlap: k.Chunking.Overlap}
	s.readInput(&run, k.Data, k.Profile)
	for _, extra := range s.rest() {
		advice := misplaced(extra.key, s.known)
		if extra.key == "model" && extra.child("revision") != nil {
			advice = "Indent it under backend, where its revision and files are checked"
		}
		if advice != "" {
			run.Warnings = append(run.Warnings, Fault{extra.pos, fmt.Sprintf("key %q means nothing to evaldb, and is only passed on in params", extra.key), advice})
		}
	}
	var warnings []Fault
	run.Backend, warnings = s.section(k.Backend, "backend").backend(env, slices.Concat(s.entries(k.Params, "params"), s.rest()))
	run.Warnings = append(run.Warnings, warnings...)
	if run.Backend.Chunking = chunking; run.Repeats > maxRepeats {
		s.fault(s.at("repeats"), "Ask for fewer", "repeats is above the limit of %d", maxRepeats)
	}
	if kind := run.Backend.Type; chunking.Words > 0 && (kind == Lines || kind == Vale) {
		run.Warnings = append(run.Warnings, Fault{s.at("chunking"), fmt.Sprintf("chunking changes nothing for a backend of type %s", kind), "Take it out"})
	}
	if run.Backend.Chat != nil {
		s.refuse("prompts", "names another program's templates", "Give the templates' paths under backend, as prompt and system")
		s.close() // a server would get these as parameters, and refuse them
		if chunking.Words > 0 {
			s.fault(s.at("chunking"), "Take it out, or chunk in a command backend", "a hosted model is asked about each item whole")
		}
	}
	return run
}

// misplaced advises on a key that passes for a model's but was probably meant for evaldb.
func misplaced(key string, known []string) string {
	switch key {
	case "canonical", "adapter", "preprocessing":
		return "Clean-up belongs in a materialization config"
	case "command", "deps", "ignore", "env", "secrets", "runtime_lock", "fields":
		return "Indent it under backend"
	}
	if closest, ok := nearMiss(key, known); ok {
		return fmt.Sprintf("Did you mean %q?", closest)
	}
	return ""
}

// nearMiss is stricter than a suggestion, so that map_params is no slip for params.
func nearMiss(key string, known []string) (string, bool) {
	closest, ok := suggest.Closest(key, known)
	return closest, ok && len(key) <= len(closest)+1 && len(closest) <= len(key)+1
}

type chunkingKeys struct {
	Strategy string `oneof:"word_chunking none"`
	Words    int    `yaml:"word_chunk_size" least:"1"`
	Overlap  int    `yaml:"word_overlap"`
}

func (k *chunkingKeys) check(s *section) {
	if k.Strategy == "none" || len(s.node.children) == 0 {
		*k = chunkingKeys{}
		return
	}
	s.require("word_chunk_size", "900")
	if k.Words > 0 && k.Overlap >= k.Words {
		s.fault(s.at("word_overlap"), "Lower it, or raise word_chunk_size", "word_overlap %d must be less than word_chunk_size %d", k.Overlap, k.Words)
	}
}

func (s *section) readInput(run *Run, k dataKeys, profile string) {
	data := s.section(s.node.child("data"), "data")
	run.Input = k.Materialization
	switch older := s.has("preprocessing_profile"); {
	case run.Input.Value != "" && older:
		s.fault(s.at("preprocessing_profile"), "Keep materialization_id, and remove preprocessing_profile",
			"the run has both a materialization_id and the older preprocessing_profile")
	case run.Input.Value != "":
		run.Input.Value = onDataset(run.Input.Value, k.Dataset.Value)
	case older:
		data.require("dataset_id", "meetings")
		s.readOlderForm(run, k.Dataset, profile)
	case k.Dataset.Value != "":
		s.fault(k.Dataset.Pos, fmt.Sprintf("To use the dataset as it is, write data: {materialization_id: %s}", k.Dataset.Value),
			"dataset_id needs a preprocessing_profile")
	case len(data.node.children) > 0:
		data.require("materialization_id", "canonical_v1")
	}
}
