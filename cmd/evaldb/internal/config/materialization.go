package config

import (
	"strings"
	"unicode"

	"evaldb/internal/transcript"
)

// Materialization says how a dataset's text is cleaned and frozen.
type Materialization struct {
	ID      Name
	Version string // semantic, as in 1.0.0
	Task    string
	Dataset Name
	Rules   transcript.Rules // a rule that is not mentioned is off
	Adapter transcript.Adapter
	// Implied says that a run in the older form stands for it, so no one can change it or raise its version.
	Implied bool
}

// Address is ID/DATASET, which stands for it however many datasets its id serves.
func (m Materialization) Address() string { return onDataset(m.ID.Value, m.Dataset.Value) }

// onDataset spells a materialization, which may be ID@N, on one dataset. A dataset that is used as it is may be given as both.
func onDataset(id, dataset string) string {
	name, _, _ := strings.Cut(id, "@")
	if dataset, _, _ = strings.Cut(dataset, "@"); dataset == "" || dataset == name {
		return id
	}
	return name + "/" + dataset + id[len(name):]
}

// LoadMaterialization reads a config for `evaldb materialize`.
func LoadMaterialization(path string) (Materialization, error) {
	var l loader
	return finish(&l, l.materialization(l.readFile(path, Position{File: path})))
}

// document is section for a config that must not be empty.
func (l *loader) document(n *node, label string) *section {
	if n != nil && n.isNull() {
		l.fault(n.pos, "Write its keys, starting with id", "%s is empty", label)
	}
	return l.section(n, label)
}

// id reads the name under which something is recorded.
func (s *section) id(example string) Name {
	s.require("id", example)
	id := s.name("id")
	if strings.ContainsFunc(id.Value, func(r rune) bool { return r == '@' || unicode.IsControl(r) }) {
		s.fault(id.Pos, "Leave it out: NAME@1 means a version of NAME", "id %q holds @ or a control character", id.Value)
	}
	return id
}

func (s *section) refuseChunking() {
	for _, key := range []string{"chunking", "word_chunk_size", "word_overlap"} {
		s.refuse(key, "is a run setting, so a materialization cannot hold it",
			"Move it to the run config: chunking: {strategy: word_chunking, word_chunk_size: 900, word_overlap: 150}")
	}
}

func (l *loader) materialization(n *node) Materialization {
	s := l.document(n, "the materialization")
	defer s.close()
	s.require("version", `"1.0.0"`)
	s.require("task", "summarization")
	s.require("source", "{dataset_id: meetings}")
	s.refuseChunking()
	s.text("description")
	m := Materialization{ID: s.id("canonical_v1"), Version: s.text("version"), Task: s.text("task")}
	if m.Version != "" && !isSemanticVersion(m.Version) {
		s.fault(s.at("version"), `Give three numbers, as in "1.0.0"`, "version %q is not a semantic version", m.Version)
	}
	source := s.sub("source")
	if len(source.node.children) > 0 {
		source.require("dataset_id", "meetings")
	}
	m.Dataset = source.name("dataset_id")
	source.close()
	m.Rules, m.Adapter = s.sub("canonical").rules(), s.sub("adapter").adapter()
	return m
}

func isSemanticVersion(version string) bool {
	if i := strings.IndexAny(version, "-+"); i >= 0 {
		version = version[:i]
	}
	numbers := strings.Split(version, ".")
	for _, number := range numbers {
		if number == "" || strings.Trim(number, "0123456789") != "" {
			return false
		}
	}
	return len(numbers) == 3
}

func (s *section) rules() transcript.Rules {
	defer s.close()
	s.refuseChunking()
	rules := transcript.Rules{
		RemoveJunkLines:       s.flag("remove_junk_lines", false),
		RemoveStageDirections: s.flag("remove_stage_directions", false),
		StripHeaders:          s.flag("strip_headers", false),
		NormalizeWhitespace:   s.flag("normalize_whitespace", false),
		RemoveLines:           s.patterns("remove_lines"),
		RemovePassages:        s.patterns("remove_passages"),
	}
	if s.get("stage_directions") != nil {
		rules.Cues = append([]string{}, s.texts("stage_directions")...)
	}
	if extra := s.texts("extra_stage_directions"); extra != nil {
		if rules.Cues == nil {
			rules.Cues = transcript.DefaultCues()
		}
		rules.Cues = append(rules.Cues, extra...)
	}
	if rules.Cues != nil && !rules.RemoveStageDirections {
		s.fault(s.node.pos, "Add remove_stage_directions: true", "stage directions are listed, but their rule is off")
	}
	return rules
}

func (s *section) patterns(key string) (patterns []string) {
	for _, n := range s.list(key) {
		pattern := s.scalar(n, "each entry of "+key)
		if compiled, err := transcript.CompilePattern(pattern); err != nil {
			s.fault(n.pos, "Write it in Go's syntax, in single quotes", "%v", err)
		} else if compiled.MatchString("") {
			s.fault(n.pos, "Make it need at least one character", "the pattern %q matches an empty text", pattern)
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}

func (s *section) adapter() transcript.Adapter {
	defer s.close()
	s.require("id", string(transcript.Dialogue))
	s.refuseChunking()
	s.refuse("extends", "is not supported: adapters are flat", "Name one adapter under id")
	if id := s.get("id"); id != nil {
		id.text = strings.TrimPrefix(id.text, "adapter_")
	}
	adapter := transcript.Adapter{ID: transcript.None}
	id := s.choice("id", string(transcript.None), string(transcript.Dialogue), string(transcript.Narrative))
	settings := s.section(s.get("config"), "the config of adapter "+id)
	if id == "" {
		return adapter
	}
	defer settings.close()
	settings.refuseChunking()
	if adapter.ID = transcript.AdapterID(id); adapter.ID == transcript.Dialogue {
		adapter.AnonymizeSpeakers = settings.flag("anonymize_speakers", true)
		adapter.RemoveSpeakerRoles = settings.flag("remove_speaker_roles", true)
	}
	return adapter
}
