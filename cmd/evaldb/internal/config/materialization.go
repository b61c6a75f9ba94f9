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

// checkID checks a name under which something is recorded.
func (l *loader) checkID(id Name) {
	if strings.ContainsFunc(id.Value, func(r rune) bool { return r == '@' || unicode.IsControl(r) }) {
		l.fault(id.Pos, "Leave it out: NAME@1 means a version of NAME", "id %q holds @ or a control character", id.Value)
	}
}

func (s *section) refuseChunking() {
	for _, key := range []string{"chunking", "word_chunk_size", "word_overlap"} {
		s.refuse(key, "is a run setting, so a materialization cannot hold it",
			"Move it to the run config: chunking: {strategy: word_chunking, word_chunk_size: 900, word_overlap: 150}")
	}
}

type materializationKeys struct {
	ID          Name   `need:"canonical_v1"`
	Version     string `need:"\"1.0.0\"" help:"Such as \"1.0.0\". Raise it when the rules change."`
	Task        string `need:"summarization"`
	Description string
	Source      sourceKeys `need:"{dataset_id: meetings}"`
	Canonical   ruleKeys
	Adapter     *node `is:"adapter"`
}

type sourceKeys struct {
	Dataset Name `yaml:"dataset_id" need:"meetings"`
}

func (k *materializationKeys) check(s *section) {
	s.refuseChunking()
	s.checkID(k.ID)
	if k.Version != "" && !isSemanticVersion(k.Version) {
		s.fault(s.at("version"), `Give three numbers, as in "1.0.0"`, "version %q is not a semantic version", k.Version)
	}
}

func (l *loader) materialization(n *node) Materialization {
	var k materializationKeys
	l.document(n, "the materialization").decodeAll(&k)
	return Materialization{ID: k.ID, Version: k.Version, Task: k.Task, Dataset: k.Source.Dataset, Rules: k.Canonical.rules(), Adapter: l.adapter(k.Adapter)}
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

type ruleKeys struct {
	RemoveJunkLines       bool      `yaml:"remove_junk_lines"`
	RemoveStageDirections bool      `yaml:"remove_stage_directions"`
	StripHeaders          bool      `yaml:"strip_headers"`
	NormalizeWhitespace   bool      `yaml:"normalize_whitespace"`
	RemoveLines           []pattern `yaml:"remove_lines" help:"Regular expressions."`
	RemovePassages        []pattern `yaml:"remove_passages" help:"Regular expressions."`
	Cues                  []string  `yaml:"stage_directions"`
	ExtraCues             []string  `yaml:"extra_stage_directions"`
}

func (k *ruleKeys) check(s *section) {
	s.refuseChunking()
	if s.has("stage_directions") {
		k.Cues = append([]string{}, k.Cues...) // an empty list is not the default one
	} else if k.ExtraCues != nil {
		k.Cues = transcript.DefaultCues()
	}
	if k.Cues != nil && !k.RemoveStageDirections {
		s.fault(s.node.pos, "Add remove_stage_directions: true", "stage directions are listed, but their rule is off")
	}
}

func (k *ruleKeys) rules() transcript.Rules {
	return transcript.Rules{
		RemoveJunkLines: k.RemoveJunkLines, RemoveStageDirections: k.RemoveStageDirections,
		StripHeaders: k.StripHeaders, NormalizeWhitespace: k.NormalizeWhitespace,
		RemoveLines: plain(k.RemoveLines), RemovePassages: plain(k.RemovePassages), Cues: append(k.Cues, k.ExtraCues...),
	}
}

// A pattern is a regular expression for text to remove.
type pattern string

func (l *loader) pattern(n *node, label string) pattern {
	text := l.text(n, label)
	if compiled, err := transcript.CompilePattern(text); err != nil {
		l.fault(n.pos, "Write it in Go's syntax, in single quotes", "%v", err)
	} else if compiled.MatchString("") {
		l.fault(n.pos, "Make it need at least one character", "the pattern %q matches an empty text", text)
	}
	return pattern(text)
}

type adapterKeys struct {
	ID     string `need:"ml_dialogue_v1"`
	Config *node  `is:"dialogue"`
}

type dialogueKeys struct {
	AnonymizeSpeakers  bool `yaml:"anonymize_speakers" default:"true"`
	RemoveSpeakerRoles bool `yaml:"remove_speaker_roles" default:"true"`
}

var adapterIDs = []string{string(transcript.None), string(transcript.Dialogue), string(transcript.Narrative)}

func (l *loader) adapter(n *node) transcript.Adapter {
	s := l.section(n, "adapter")
	s.refuseChunking()
	s.refuse("extends", "is not supported: adapters are flat", "Name one adapter under id")
	var k adapterKeys
	s.decodeAll(&k)
	id := transcript.AdapterID(s.choice(Name{strings.TrimPrefix(k.ID, "adapter_"), s.at("id")}, "id", adapterIDs))
	settings := s.section(k.Config, "the config of adapter "+string(id))
	if id == "" {
		return transcript.Adapter{ID: transcript.None}
	}
	var dialogue dialogueKeys
	if id == transcript.Dialogue {
		settings.decode(&dialogue)
	}
	settings.refuseChunking()
	settings.close()
	return transcript.Adapter{ID: id, AnonymizeSpeakers: dialogue.AnonymizeSpeakers, RemoveSpeakerRoles: dialogue.RemoveSpeakerRoles}
}
