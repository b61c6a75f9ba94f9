package config

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"evaldb/importers/episodes"
	"evaldb/internal/trajectory"
)

// Analysis holds the arguments of one `evaldb analyze`.
type Analysis struct {
	Pos        Position
	Path, Name string
	Settings   episodes.Settings
}

type analysisKeys struct {
	Path           string `need:"recordings/trusted" is:"path"`
	Name           Name
	Columns        episodes.Columns
	ActionType     string   `yaml:"action_type" oneof:"position velocity acceleration"`
	SkipInvalid    bool     `yaml:"skip_invalid"`
	DetectGrippers bool     `yaml:"detect_grippers"`
	GripperDims    []string `yaml:"gripper_dims"`
	ActionRange    []string `yaml:"action_range"`
	StateRange     []string `yaml:"state_range"`
}

func (l *loader) analysis(n *node) Analysis {
	if n.is(yaml.ScalarNode) {
		return Analysis{Pos: n.pos, Path: n.resolve(n.text)}
	}
	s := l.section(n, "the analysis")
	var k analysisKeys
	s.decodeAll(&k)
	grippers, err := episodes.ParseDims(strings.Join(k.GripperDims, ","))
	if err != nil {
		s.fault(s.at("gripper_dims"), "List numbers from 0, such as [6, 13], or -1 for the last, or write none", "%v", err)
	}
	parseRange := func(key string, ends []string) *trajectory.Range {
		parsed, err := episodes.ParseRange(strings.Join(ends, ","))
		if err != nil {
			s.fault(s.at(key), "Give the lower end and then the upper, such as [-1, 1]", "%v", err)
		}
		return parsed
	}
	return Analysis{Pos: n.pos, Path: k.Path, Name: k.Name.Value, Settings: episodes.Settings{
		Columns: k.Columns, ActionType: trajectory.ActionType(k.ActionType), SkipInvalid: k.SkipInvalid,
		Grippers: grippers, DetectGrippers: k.DetectGrippers,
		ActionRange: parseRange("action_range", k.ActionRange), StateRange: parseRange("state_range", k.StateRange),
	}}
}
