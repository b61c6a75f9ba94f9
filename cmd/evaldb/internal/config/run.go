package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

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

func (l *loader) run(n *node, env surroundings) Run {
	s := l.document(n, "the run")
	s.require("data", "{materialization_id: canonical_v1}")
	s.require("backend", "{type: lead}")
	s.text("description")
	s.get("matrix")
	run := Run{
		ID: s.id("mine"), Task: s.text("task"), Limit: s.count("limit", 1, 0),
		Options: s.options(), Repeats: s.count("repeats", 1, 1),
	}
	chunking := s.sub("chunking").chunking()
	settings := s.sub("params").node.children
	declared := s.sub("backend")
	s.readInput(&run)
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
	run.Backend, warnings = declared.backend(env, slices.Concat(settings, s.rest()))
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

func (s *section) options() backend.Options {
	return backend.Options{Jobs: s.count("jobs", 1, 0), Timeout: s.duration("timeout")}
}

func (s *section) chunking() transcript.Chunking {
	defer s.close()
	strategy := s.choice("strategy", "word_chunking", "none")
	chunking := transcript.Chunking{Words: s.count("word_chunk_size", 1, 0), Overlap: s.count("word_overlap", 0, 0)}
	if strategy == "none" || len(s.node.children) == 0 {
		return transcript.Chunking{}
	}
	s.require("word_chunk_size", "900")
	if chunking.Words > 0 && chunking.Overlap >= chunking.Words {
		s.fault(s.at("word_overlap"), "Lower it, or raise word_chunk_size", "word_overlap %d must be less than word_chunk_size %d", chunking.Overlap, chunking.Words)
	}
	return chunking
}

func (s *section) readInput(run *Run) {
	data := s.sub("data")
	defer data.close()
	run.Input = data.name("materialization_id")
	dataset, profile := data.name("dataset_id"), s.get("preprocessing_profile")
	switch older := dataset.Value != "" || profile != nil; {
	case run.Input.Value != "" && profile != nil:
		s.fault(profile.pos, "Keep materialization_id, and remove preprocessing_profile",
			"the run has both a materialization_id and the older preprocessing_profile")
	case run.Input.Value != "":
		run.Input.Value = onDataset(run.Input.Value, dataset.Value)
	case older && profile == nil:
		s.fault(dataset.Pos, fmt.Sprintf("To use the dataset as it is, write data: {materialization_id: %s}", dataset.Value),
			"dataset_id needs a preprocessing_profile")
	case older:
		data.require("dataset_id", "meetings")
		s.readOlderForm(run, dataset)
	case len(data.node.children) > 0:
		data.require("materialization_id", "canonical_v1")
	}
}
