package config

import (
	"cmp"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"evaldb/internal/transcript"
)

// OlderForm is a run config with dataset_id and preprocessing_profile.
type OlderForm struct {
	Profile string
	// Materialization is what the profile stands for: make it before the run,
	// whose Input names it. It is nil for cleaning_none, which uses the dataset as it is.
	Materialization *Materialization
	// The configs that replace the older one, as YAML. The first is empty for cleaning_none.
	MaterializationYAML, RunYAML string
}

const replacementMaterialization = `id: %q
version: %q
task: %q
source: {dataset_id: %q}
canonical: {remove_junk_lines: true, remove_stage_directions: true, normalize_whitespace: true, strip_headers: true}
adapter: {id: %s}
`

func (s *section) readOlderForm(run *Run, dataset Name, profile string) {
	at := s.at("preprocessing_profile")
	older := &OlderForm{Profile: profile}
	run.Older, run.Input = older, dataset
	var advice string
	if older.Profile != "cleaning_none" {
		run.Input = Name{dataset.Value + "__" + older.Profile, at}
		m := &Materialization{
			ID: run.Input, Version: "1.0.0", Task: cmp.Or(run.Task, "summarization"), Dataset: dataset, Implied: true,
			Rules:   transcript.Rules{RemoveJunkLines: true, RemoveStageDirections: true, StripHeaders: true, NormalizeWhitespace: true},
			Adapter: transcript.Adapter{ID: transcript.None},
		}
		if older.Profile == "cleaning_v4" {
			m.Adapter = transcript.Adapter{ID: transcript.Dialogue, AnonymizeSpeakers: true, RemoveSpeakerRoles: true}
		}
		older.Materialization = m
		older.MaterializationYAML = fmt.Sprintf(replacementMaterialization, m.ID.Value, m.Version, m.Task, dataset.Value, m.Adapter.ID)
		advice = "Save this materialization config, and give it to evaldb materialize:\n" + indent(older.MaterializationYAML) + "\n"
	}
	older.RunYAML = s.replacementRun(run.Input.Value)
	run.Warnings = append(run.Warnings, Fault{
		Pos:     at,
		Message: fmt.Sprintf("dataset_id with preprocessing_profile is deprecated; the run uses %q", run.Input.Value),
		WayOut:  advice + "Replace the run config with:\n" + indent(older.RunYAML),
	})
}

func (s *section) replacementRun(input string) string {
	replacement := node{kind: yaml.MappingNode}
	for _, entry := range s.node.children {
		switch entry.key {
		case "preprocessing_profile":
			continue
		case "data":
			id := &node{kind: yaml.ScalarNode, tag: "!!str", key: "materialization_id", text: input}
			entry = &node{kind: yaml.MappingNode, key: "data", children: []*node{id}}
		}
		replacement.children = append(replacement.children, entry)
	}
	text, err := yaml.Dump(replacement.toYAML())
	if err != nil {
		s.fault(s.node.pos, "Use materialization_id instead", "cannot rewrite the older form: %v", err)
	}
	return string(text)
}

func indent(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n  ")
}
