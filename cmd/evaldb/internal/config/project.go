package config

import (
	"cmp"
	"math"
	"path/filepath"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v4"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/importers/intake"
)

// ProjectFile is the usual name of a project's config.
const ProjectFile = "evaldb.yaml"

// Project is evaldb.yaml with the configs that it names. Every section is optional.
type Project struct {
	Dir              string
	Files            []string // every config file read, the project file first
	Imports          []Import
	Analyses         []Analysis
	Cohorts          []*Cohort // at most one for each dataset
	Materializations []Materialization
	Runs             []Run
	Match            Match
	Score            *Score
	Scorecard        *Scorecard
}

// Import holds the arguments of one `evaldb import`.
type Import struct {
	Pos   Position
	Paths []string
	intake.Options
}

// Cohort is a seeded split. Its ratios are not negative and sum to 1.
type Cohort struct {
	Dataset                     Name
	Seed                        string
	Train, Development, Holdout float64
}

// Match holds paths, each optional, that help to judge proposed edits.
type Match struct {
	Glossary    string // for terminology changes
	ValeConfig  string // for regressions
	ValeVersion string // as pinned by a run with that config; may be empty
}

// addValeOf takes the rules of the project's Vale runs, unless others are named or the runs differ in them.
func (m *Match) addValeOf(runs []Run) {
	var configs []string
	for _, run := range runs {
		if run.Backend.Type == Vale && !slices.Contains(configs, run.Backend.ValeConfig) {
			configs = append(configs, run.Backend.ValeConfig)
		}
	}
	if len(configs) == 1 {
		m.ValeConfig = cmp.Or(m.ValeConfig, configs[0])
	}
	for _, run := range runs {
		if run.Backend.Type == Vale && run.Backend.ValeConfig == m.ValeConfig {
			m.ValeVersion = cmp.Or(m.ValeVersion, run.Backend.ValeVersion)
		}
	}
}

// Score holds the arguments of `evaldb score`.
type Score struct {
	Reference   Name
	Metrics     []Name
	Boilerplate string         // a path to the phrases that replace the built-in list
	Extract     *regexp.Regexp // finds the answer in each output
	Scorers     []Scorer       // programs, and then judges
}

// A Scorer is an outside program or a judge that scores outputs.
type Scorer struct {
	ID      Name
	Backend Backend
	Options backend.Options
	Against Name // for a judge of two outputs: the run that has the other
}

// LoadProject reads a project file and the configs that it names. Each override
// is the argument of a --set flag, such as "runs.mine.params.max_words=80".
// Beside any Faults it returns what it could read, so that names can be checked too.
func LoadProject(path string, overrides ...string) (*Project, error) {
	var l loader
	root := l.readFile(path, Position{File: path})
	project := &Project{Dir: filepath.Dir(path), Files: []string{path}}
	for _, key := range []string{"materializations", "runs"} {
		project.Files = append(project.Files, l.inline(root.child(key))...)
	}
	if root != nil {
		for _, override := range overrides {
			l.override(root, override)
		}
		if root.isNull() { // or repro would empty the lock and the rules
			l.fault(root.pos, "Restore the file, or see an example with: evaldb demo", "the project is empty")
		}
	}
	s := l.section(root, "the project")
	for _, n := range s.list("imports") {
		project.Imports = append(project.Imports, l.importing(n))
	}
	for _, n := range s.list("analyze") {
		project.Analyses = append(project.Analyses, l.analysis(n))
	}
	var split []Name
	for _, n := range s.list("cohort") {
		if c := s.section(n, "cohort").cohort(); c != nil {
			project.Cohorts, split = append(project.Cohorts, c), append(split, c.Dataset)
		}
	}
	l.distinct(split, "a cohort for")

	var materializationIDs, runIDs []Name
	for _, n := range s.list("materializations") {
		m := l.materialization(n)
		project.Materializations, materializationIDs = append(project.Materializations, m), append(materializationIDs, Name{m.Address(), m.ID.Pos})
	}
	backends := s.sub("backends").node
	for _, n := range backends.children {
		l.definition(n, project.Dir) // so that one which no run uses is checked too
	}
	env := surroundings{root: project.Dir, backends: func() *node { return backends }}
	for _, n := range s.list("runs") {
		for _, run := range l.runs(n, env) {
			project.Runs, runIDs = append(project.Runs, run), append(runIDs, run.ID)
		}
	}
	l.distinct(materializationIDs, "materialization")
	l.distinct(runIDs, "run")

	match := s.sub("match")
	project.Match = Match{Glossary: match.path("glossary"), ValeConfig: match.path("vale_config")}
	project.Match.addValeOf(project.Runs)
	match.close()
	project.Files = append(project.Files, l.inline(root.child("score").child("judges"))...)
	project.Score = s.sub("score").score(env)
	project.Scorecard = s.sub("scorecard").scorecard()
	s.close()
	_, err := finish(&l, project)
	return project, err
}

// inline makes configs a list, puts each file's content in place of its path, and returns the paths.
func (l *loader) inline(configs *node) (paths []string) {
	if configs.isNull() {
		return nil
	}
	if !configs.is(yaml.SequenceNode) {
		only := *configs
		configs.kind, configs.children = yaml.SequenceNode, []*node{&only}
	}
	for i, n := range configs.children {
		if n.is(yaml.ScalarNode) && !n.isNull() {
			path := n.resolve(n.text)
			paths, configs.children[i] = append(paths, path), l.readFile(path, n.pos)
			if content := configs.children[i]; content != nil && content.isNull() {
				l.document(content, "the config")
			}
		}
	}
	configs.children = slices.DeleteFunc(configs.children, (*node).isNull)
	return paths
}

func (l *loader) importing(n *node) Import {
	if n.is(yaml.ScalarNode) {
		return Import{Pos: n.pos, Paths: []string{n.resolve(n.text)}}
	}
	s := l.section(n, "the import")
	defer s.close()
	s.require("path", "transcripts")
	c := s.sub("columns")
	defer c.close()
	higher, lower := s.names("higher_is_better"), s.names("lower_is_better")
	l.distinct(slices.Concat(higher, lower), "a direction for")
	imp := Import{Pos: n.pos, Options: intake.Options{
		As:   intake.Kind(s.choice("as", "dataset", "run", "reference")),
		Name: s.name("name").Value, On: s.name("on").Value, From: s.name("from").Value, Repository: s.path("repository"),
		Revisions: s.text("revisions"), EachCommit: s.flag("each_commit", false),
		HigherIsBetter: Values(higher), LowerIsBetter: Values(lower),
		Columns: intake.Columns{
			ID: c.texts("id"), Input: c.text("input"), Output: c.text("output"), Reference: c.text("reference"), Error: c.text("error"),
			Cluster: c.text("cluster"), Repeat: c.text("repeat"), Run: c.text("run"), Type: c.text("type"),
			Metric: c.text("metric"), Value: c.text("value"), Metadata: c.texts("metadata"),
		},
		Shape: intake.Shape{
			Wide: intake.Wide(s.choice("wide", "runs", "repeats", "items")), Metric: s.text("metric"), Rows: s.text("rows"),
			Missing: s.texts("missing"), Repeats: s.flag("repeats", false), AllRows: s.flag("all_rows", false),
		},
	}}
	for _, path := range s.texts("path") {
		imp.Paths = append(imp.Paths, n.resolve(path))
	}
	return imp
}

func (s *section) cohort() *Cohort {
	if !s.present {
		return nil
	}
	defer s.close()
	s.require("dataset", "meetings")
	s.require("seed", "v1")
	s.refuse("validation", "is called development here", "Rename it")
	cohort := &Cohort{Dataset: s.name("dataset"), Seed: s.text("seed"), Train: 0.6, Development: 0.2, Holdout: 0.2}
	if cmp.Or(s.get("train"), s.get("development"), s.get("holdout")) == nil {
		return cohort
	}
	faults := len(s.faults)
	ratio := func(key string) float64 {
		s.require(key, "0.2")
		value := s.number(key)
		if value == nil {
			return 0
		}
		if *value < 0 {
			s.fault(s.at(key), "Give it a share of 0 or more", "%s is negative", key)
		}
		return *value
	}
	cohort.Train, cohort.Development, cohort.Holdout = ratio("train"), ratio("development"), ratio("holdout")
	if sum := cohort.Train + cohort.Development + cohort.Holdout; len(s.faults) == faults && math.Abs(sum-1) > 1e-9 {
		s.fault(s.node.pos, "Give shares such as 0.6, 0.2 and 0.2", "the ratios train, development and holdout sum to %.10g, but must sum to 1", sum)
	}
	return cohort
}

func (s *section) score(env surroundings) *Score {
	if !s.present {
		return nil
	}
	defer s.close()
	score := &Score{Reference: s.name("reference"), Metrics: s.names("metrics"), Boilerplate: s.path("boilerplate")}
	var ids []Name
	for _, n := range s.list("scorers") {
		scorer := s.section(n, "the scorer").scorer(env)
		score.Scorers, ids = append(score.Scorers, scorer), append(ids, scorer.ID)
	}
	for _, n := range s.list("judges") {
		judge := s.judge(n, env)
		score.Scorers, ids = append(score.Scorers, judge), append(ids, judge.ID)
	}
	if pattern := s.text("extract"); pattern != "" {
		var err error
		if score.Extract, err = regexp.Compile(pattern); err != nil {
			s.fault(s.at("extract"), "Write it in Go's syntax, in single quotes", "%v", err)
		}
	}
	s.distinct(ids, "scorer")
	return score
}

func (s *section) scorer(env surroundings) Scorer {
	scorer := Scorer{ID: s.id("judge"), Options: s.options()}
	if !s.present {
		return scorer
	}
	if s.get("type") == nil {
		s.node.set("type", &node{kind: yaml.ScalarNode, text: string(Command), pos: s.node.pos})
	}
	scorer.Backend, _ = s.backend(env, s.sub("params").node.children)
	if b := scorer.Backend; b.Type != Command && b.Type != "" {
		s.fault(b.Pos, "Use type: command, or a named backend of that type. A model goes under judges", "a scorer cannot be of type %s", b.Type)
	}
	return scorer
}
