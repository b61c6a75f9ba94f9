package config

import (
	"cmp"
	"math"
	"path/filepath"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v4"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/internal/content"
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

type projectKeys struct {
	Imports          []*node   `is:"import" help:"Results, datasets and references to record."`
	Analyze          []*node   `is:"analysis" help:"Robot datasets to profile."`
	Cohort           []*Cohort `entry:"cohort" help:"A seeded split into train, development and holdout."`
	Materializations []*node   `is:"materialization" help:"Clean-up of transcripts."`
	Backends         *node     `is:"backends" help:"Backends that runs share, by name."`
	Runs             []*node   `is:"run" help:"Programs and models to run."`
	Match            Match
	Score            *scoreKeys
	Scorecard        *Scorecard `help:"The rules of a recommendation."`
}

// Cohort is a seeded split. Its ratios are not negative and sum to 1.
type Cohort struct {
	Dataset              Name    `need:"meetings"`
	Seed                 string  `need:"v1"`
	Train                float64 `default:"0.6"`
	Development, Holdout float64 `default:"0.2"`
}

func (c *Cohort) check(s *section) {
	s.refuse("validation", "is called development here", "Rename it")
	ratios := []string{"train", "development", "holdout"}
	if !slices.ContainsFunc(ratios, s.has) {
		return
	}
	sound := true
	for _, key := range ratios {
		if !s.require(key, "0.2") {
			sound = false
		} else if ratio, ok := finite(s.node.child(key).text); !ok {
			sound = false
		} else if ratio < 0 {
			sound = false
			s.fault(s.at(key), "Give it a share of 0 or more", "%s is negative", key)
		}
	}
	if sum := c.Train + c.Development + c.Holdout; sound && math.Abs(sum-1) > 1e-9 {
		s.fault(s.node.pos, "Give shares such as 0.6, 0.2 and 0.2", "the ratios train, development and holdout sum to %.10g, but must sum to 1", sum)
	}
}

// Match holds paths, each optional, that help to judge proposed edits.
type Match struct {
	Glossary    string `is:"path"`                    // for terminology changes
	ValeConfig  string `yaml:"vale_config" is:"path"` // for regressions
	ValeVersion string `yaml:"-"`                     // as pinned by a run with that config; may be empty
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

type scoreKeys struct {
	Reference   Name
	Metrics     []Name  `help:"The default is those that fit the task, and those that the scorecard uses."`
	Boilerplate string  `is:"path"`
	Extract     string  `help:"A regular expression that finds the answer."`
	Scorers     []*node `is:"scorer"`
	Judges      []*node `is:"judge"`
}

// A Scorer is an outside program or a judge that scores outputs.
type Scorer struct {
	ID      Name
	Backend Backend
	Options backend.Options
	Against Name     // for a judge of two outputs: the run that has the other
	Where   []string // the conditions that choose its items, as in compare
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
	project.Files = append(project.Files, l.inline(root.child("score").child("judges"))...)
	var k projectKeys
	l.section(root, "the project").decodeAll(&k)
	project.Cohorts, project.Match, project.Scorecard = k.Cohort, k.Match, k.Scorecard
	for _, n := range k.Imports {
		project.Imports = append(project.Imports, l.importing(n))
	}
	for _, n := range k.Analyze {
		project.Analyses = append(project.Analyses, l.analysis(n))
	}
	for _, n := range k.Materializations {
		project.Materializations = append(project.Materializations, l.materialization(n))
	}
	backends := l.section(k.Backends, "backends").node
	for _, n := range backends.children {
		l.definition(n, project.Dir) // so that one which no run uses is checked too
	}
	env := surroundings{root: project.Dir, backends: func() *node { return backends }}
	for _, n := range k.Runs {
		project.Runs = append(project.Runs, l.runs(n, env)...)
	}
	project.Match.addValeOf(project.Runs)
	if k.Score != nil {
		project.Score = l.score(k.Score, root.child("score"), env)
	}
	l.distinct(namesOf(project.Cohorts, func(c *Cohort) Name { return c.Dataset }), "a cohort for")
	l.distinct(namesOf(project.Materializations, func(m Materialization) Name { return Name{m.Address(), m.ID.Pos} }), "materialization")
	l.distinct(namesOf(project.Runs, func(r Run) Name { return r.ID }), "run")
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

func (l *loader) score(k *scoreKeys, n *node, env surroundings) *Score {
	score := &Score{Reference: k.Reference, Metrics: k.Metrics, Boilerplate: k.Boilerplate}
	for _, n := range k.Scorers {
		score.Scorers = append(score.Scorers, l.scorer(n, env))
	}
	for _, n := range k.Judges {
		score.Scorers = append(score.Scorers, l.judge(n, env))
	}
	if k.Extract != "" {
		var err error
		if score.Extract, err = regexp.Compile(k.Extract); err != nil {
			l.fault(n.child("extract").pos, "Write it in Go's syntax, in single quotes", "%v", err)
		}
	}
	l.distinct(namesOf(score.Scorers, func(s Scorer) Name { return s.ID }), "scorer")
	return score
}

// scorerKeys stand beside those of the scorer's backend.
type scorerKeys struct {
	ID Name `need:"judge"`
	optionKeys
	Where  []string `help:"Score only the items that meet these conditions, such as [correct=0]."`
	Params *node
}

func (s *section) conditions(where []string) []string {
	if _, err := content.ParseConditions(where); err != nil {
		s.fault(s.at("where"), "Write where: [correct=0]", "%v", err)
	}
	return where
}

func (l *loader) scorer(n *node, env surroundings) Scorer {
	s := l.section(n, "the scorer")
	var k scorerKeys
	s.decode(&k)
	s.checkID(k.ID)
	scorer := Scorer{ID: k.ID, Options: backend.Options(k.optionKeys), Where: s.conditions(k.Where)}
	if !s.present {
		return scorer
	}
	if !s.has("type") {
		s.node.set("type", &node{kind: yaml.ScalarNode, text: string(Command), pos: s.node.pos})
	}
	scorer.Backend, _ = s.backend(env, s.entries(k.Params, "params"))
	if b := scorer.Backend; b.Type != Command && b.Type != "" {
		s.fault(b.Pos, "Use type: command, or a named backend of that type. A model goes under judges", "a scorer cannot be of type %s", b.Type)
	}
	return scorer
}
