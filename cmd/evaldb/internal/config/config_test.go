package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/cmd/evaldb/internal/backend/command"
	"evaldb/importers/intake"
	"evaldb/internal/transcript"
)

// inProject changes to a new folder that holds files, given as name and content.
func inProject(t *testing.T, files ...string) {
	t.Chdir(t.TempDir())
	for i := 0; i < len(files); i += 2 {
		write(t, files[i], files[i+1])
	}
}

func write(t *testing.T, name, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

func asJSON(params backend.Params) string { return string(must(json.Marshal(params))) }

const projectYAML = `imports:
  - {path: transcripts, as: dataset, name: meetings}
  - {path: [a.csv, b.csv], on: meetings, lower_is_better: cost, columns: {id: Key, metadata: [Note]}}
cohort: {dataset: meetings, seed: 007, train: 0.7, development: 0.2, holdout: 0.1}
materializations: [configs/canonical.yaml]
backends: {local: {command: [python3, model.py], env: {A: 1.10}, params: {beams: 1, size: s}}}
runs:
  - {id: lead, data: {materialization_id: clean}, backend: {type: lead}}
  - configs/mine.yaml
  - {id: style, data: {materialization_id: clean}, backend: {type: vale, config: .vale.ini, version: 3.10}}
match: {glossary: terms.txt}
score:
  reference: gold
  metrics: [rougeL_f1]
  scorers: [{id: judge, command: [./judge], secrets: [KEY], params: {scale: 5}, jobs: 2}]
scorecard:
  baseline: lead
  candidates: [mine.v2]
  split: holdout
  primary: [{metric: rougeL_f1, min_gain: 0.01}]
  guards: [{metric: speaker_label_leak, max: 0, per: item}]
`

func inFullProject(t *testing.T) {
	inProject(t, "evaldb.yaml", projectYAML, "configs/canonical.yaml", `id: clean
version: "1.0.0"
task: summarization
source: {dataset_id: meetings}
canonical: {remove_stage_directions: yes, stage_directions: [bell], extra_stage_directions: [gong]}
adapter: {id: adapter_ml_dialogue_v1, config: {remove_speaker_roles: false}}
`, "configs/mine.yaml", "\ufeff"+strings.ReplaceAll(`id: mine.v2
data: {materialization_id: clean}
backend: {type: local, model: small, deps: [prompt.txt]}
chunking: {strategy: word_chunking, word_chunk_size: 900, word_overlap: 150}
params: {beams: 4}
map_params: {z: 1.0, a: [true, ~, 2024-01-02], seed: 123456789012345678901234567890}
timeout: 90
limit: 3
`, "\n", "\r\n"))
}

func TestProject(t *testing.T) {
	inFullProject(t)
	p := must(LoadProject("evaldb.yaml"))
	equal(t, len(p.Files), 3)
	equal(t, p.Imports[1].Paths, []string{"a.csv", "b.csv"})
	equal(t, p.Imports[1].On, "meetings")
	equal(t, p.Imports[1].Columns, intake.Columns{ID: []string{"Key"}, Metadata: []string{"Note"}})
	equal(t, *p.Cohorts[0], Cohort{Name{"meetings", Position{"evaldb.yaml", 4}}, "007", 0.7, 0.2, 0.1})
	equal(t, p.Materializations[0].Rules, transcript.Rules{RemoveStageDirections: true, Cues: []string{"bell", "gong"}})
	equal(t, p.Materializations[0].Adapter, transcript.Adapter{ID: transcript.Dialogue, AnonymizeSpeakers: true})
	equal(t, p.Runs[0].Backend.MaxWords, transcript.DefaultMaxWords)
	equal(t, p.Runs[2].Backend.ValeVersion, "3.10")
	equal(t, asJSON(p.Score.Scorers[0].Backend.Params), `{"scale":5}`)
	equal(t, p.Scorecard.Candidates, []Name{{"mine.v2", Position{"evaldb.yaml", 18}}})
	equal(t, p.Scorecard.MinItems, 20)
	equal(t, p.Scorecard.Guards[0], Guard{Metric: Name{"speaker_label_leak", Position{"evaldb.yaml", 21}}, Max: new(0.0), Per: "item"})

	mine := p.Runs[1]
	equal(t, asJSON(mine.Backend.Params), `{"beams":4,"map_params":{"a":[true,null,"2024-01-02"],"seed":123456789012345678901234567890,"z":1.0},"model":"small","size":"s"}`)
	equal(t, *mine.Backend.Program, command.Spec{
		Protocol: command.Command, Dir: ".", Root: ".", Command: []string{"python3", "model.py"},
		Deps: []string{filepath.Join("configs", "prompt.txt")}, Env: map[string]string{"A": "1.10"},
	})
	equal(t, mine.Backend.Chunking, transcript.Chunking{Words: 900, Overlap: 150})
	equal(t, mine.Options.Timeout, 90*time.Second)
	equal(t, mine.Warnings, nil)
	equal(t, must(LoadRuns(filepath.Join("configs", "mine.yaml")))[0], mine)
}

func TestEmptyProjectIsRefused(t *testing.T) {
	for _, text := range []string{"", "# to do\n", "---\n"} {
		inProject(t, "evaldb.yaml", text)
		if _, err := LoadProject("evaldb.yaml"); err == nil || !strings.Contains(err.Error(), "the project is empty") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestOverrides(t *testing.T) {
	inFullProject(t)
	p := must(LoadProject("evaldb.yaml", "runs.lead.params.max_words=80", "runs.mine.v2.map_params={a: b}",
		"scorecard.primary.0.min_gain=0.5", "backends.local.env.A=x=y"))
	equal(t, p.Runs[0].Backend.MaxWords, 80)
	equal(t, string(p.Runs[1].Backend.Params["map_params"]), `{"a":"b"}`)
	equal(t, p.Runs[1].Backend.Program.Env["A"], "x=y")
	equal(t, p.Scorecard.Primary[0].MinGain, 0.5)
	for override, want := range map[string]string{
		"runs.leed.params.max_words=8":   `--set runs.leed.params.max_words: runs has no entry "leed"` + "\n  Did you mean \"lead\"?",
		"runs.lead.params.max_word=8":    `unknown key "max_word"`,
		"runs.lead.params.max_words=few": "--set runs.lead.params.max_words: max_words must be a whole number",
		"runs.lead.id.x=1":               "id is a single value",
		"runs.lead":                      "expected PATH=VALUE",
		"scorcard.split=train":           `Did you mean "scorecard"?`,
	} {
		if _, err := LoadProject("evaldb.yaml", override); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", override, err, want)
		}
	}
}

func TestOverrideOfAMistypedParameterWarns(t *testing.T) {
	inProject(t, "evaldb.yaml", `backends: {own: {command: [run], num_beams: 4}}
runs: [{id: a, data: {materialization_id: m}, backend: {type: own}, params: {max_words: 5, sampling: {temperature: 0}}},
  {id: lead, data: {materialization_id: m}, backend: {type: lead}}]`)
	for override, want := range map[string]string{
		"runs.a.params.max_wrods=9":            "max_words",
		"runs.lead.params.length=8":            "max_words",
		"runs.lead.params.max_words=8":         "",
		"runs.a.params.num_beam=2":             "num_beams",
		"backends.own.num_beam=2":              "num_beams",
		"runs.a.params.sampling.temprature=1":  "temperature",
		"runs.a.params.sampling.temperature=1": "",
		"runs.a.params.num_beams=2":            "",
		"runs.a.params.seed=2":                 "",
	} {
		runs := must(LoadProject("evaldb.yaml", override)).Runs
		got := Faults(append(runs[0].Warnings, runs[1].Warnings...)).Error()
		if (got == "") != (want == "") || want != "" && !strings.HasSuffix(got, fmt.Sprintf("Did you mean %q?", want)) {
			t.Errorf("%s: got %q, want a hint at %q", override, got, want)
		}
	}
}

func TestOverrideLeavesAliasesAlone(t *testing.T) {
	inProject(t, "evaldb.yaml", `runs:
  - &base {id: a, data: {materialization_id: m}, backend: {type: lead}, params: {max_words: 5}}
  - {<<: *base, id: b}`)
	p := must(LoadProject("evaldb.yaml", "runs.a.params.max_words=9"))
	equal(t, []int{p.Runs[0].Backend.MaxWords, p.Runs[1].Backend.MaxWords}, []int{9, 5})
}

func TestOlderFormEqualsItsReplacement(t *testing.T) {
	for _, profile := range []string{"cleaning_v4", "cleaning_v3", "cleaning_none"} {
		inProject(t, "evaldb.yaml", "backends: {hf: {command: [run]}}", "old.yaml",
			"id: old\ndata: {dataset_id: d}\npreprocessing_profile: "+profile+"\nbackend: {type: hf, map_model: s}\nmap_params: {n: 2, v: '2'}\n")
		old := must(LoadRuns("old.yaml"))[0]
		if warning := old.Warnings[0].Error(); !strings.HasPrefix(warning, "old.yaml:3: ") || !strings.Contains(warning, "deprecated") ||
			!strings.Contains(warning, "materialization_id: "+old.Input.Value) {
			t.Errorf("warning is %s", warning)
		}
		write(t, "new.yaml", old.Older.RunYAML)
		replacement := must(LoadRuns("new.yaml"))[0]
		equal(t, replacement.Older, nil)
		equal(t, replacement.Input.Value, old.Input.Value)
		equal(t, replacement.Backend.Program, old.Backend.Program)
		if profile == "cleaning_none" {
			equal(t, old.Older.Materialization, nil)
			equal(t, old.Input.Value, "d")
			continue
		}
		write(t, "m.yaml", old.Older.MaterializationYAML)
		m, want := must(LoadMaterialization("m.yaml")), *old.Older.Materialization
		m.ID.Pos, m.Dataset.Pos, m.Implied = want.ID.Pos, want.Dataset.Pos, true
		equal(t, m, want)
		equal(t, m.Adapter.ID == transcript.Dialogue, profile == "cleaning_v4")
	}
}

func TestSlipAmongModelKeysIsAWarning(t *testing.T) {
	inProject(t, "r.yaml", `{"id": "r", "data": {"materialization_id": "m"}, "backend": {"type": "lead"}, "chunkng": {}}`)
	equal(t, must(LoadRuns("r.yaml"))[0].Warnings[0].WayOut, `Did you mean "chunking"?`)
}

// Each "#!" comment is the start of the fault expected on its line.
func TestAllFaultsAreReportedWithTheirLines(t *testing.T) {
	const faulty = `imports:
  - {path: a, as: datset}  #! as cannot be "datset"
  - {name: b}  #! the import has no path
cohort: {dataset: d, seed: s, train: 0.6, development: 0.2, holdout: 0.3}  #! the ratios train, development and holdout sum to 1.1
materializations:
  - missing.yaml  #! cannot read missing.yaml
  - id: m
    version: 1.0  #! version "1.0" is not a semantic version
    task: t
    task: u  #! key "task" is already set at evaldb.yaml:9
    source: d  #! source must be keys and values
    chunking: {}  #! chunking is a run setting
    canonical:
      strip_header: true  #! unknown key "strip_header" in canonical
      remove_junk_lines: 3  #! remove_junk_lines must be true or false
backends:
  b: {command: [x], dep: [y]}  #! unknown key "dep" in backend b
runs:
  - id: r
    data: {materialization_id: m}
    preprocessing_profile: cleaning_v4  #! the run has both
    backend:
      type: command
      command: python3 a.py  #! command must be a list
      secrets: [KEY=hunter2]  #! secrets must be names
      model: {revison: x}  #! unknown key "revison" in model
    jobs: 1.5  #! jobs must be a whole number
    timeout: soon  #! timeout must be a length of time
    chunking: {word_chunk_size: 5, word_overlap: 5}  #! word_overlap 5 must be less
    params: {t: .nan}  #! a parameter must be a finite number
  - id: r  #! run "r" is already at evaldb.yaml:19
    data: {dataset_id: d}
    preprocessing_profile: cleaning_v9  #! preprocessing_profile cannot be "cleaning_v9"
    backend: {type: leed}  #! unknown backend type "leed"
  - {id: s, data: {materialization_id: m}, backend: {type: b}}
  - {id: t, data: {materialization_id: m}, backend: {type: lines, command: [x, {input}]}}  #! each entry of command must be text
score: {scorers: [{id: j, type: lead}]}  #! a scorer cannot be of type lead
scorecard:
  baseline: r
  candidates: [r]  #! "r" is both
  primary: [{metric: useful_yield}]  #! useful_yield has two bounds
  guards:
    - {metric: acceptance_rate, min: 0.5}  #! acceptance_rate is a diagnostic
    - {metric: x}  #! the guard has neither
    - {metric: x, max: 5%}  #! max must be a number
`
	inProject(t, "evaldb.yaml", faulty)
	_, err := LoadProject("evaldb.yaml")
	faults, _ := errors.AsType[Faults](err)
	for i, line := range strings.Split(faulty, "\n") {
		if _, want, ok := strings.Cut(line, "#! "); ok {
			if len(faults) == 0 || !strings.HasPrefix(faults[0].Error(), fmt.Sprintf("evaldb.yaml:%d: %s", i+1, want)) {
				t.Fatalf("line %d: want %s; the faults left are\n%v", i+1, want, faults)
			}
			faults = faults[1:]
		}
	}
	if len(faults) > 0 || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("unexpected: %v", err)
	}
}

func TestASectionOfTheWrongKindIsOneFault(t *testing.T) {
	for _, key := range []string{"cohort", "backends", "match", "score", "scorecard"} {
		inProject(t, "evaldb.yaml", key+": [a]")
		project, err := LoadProject("evaldb.yaml")
		if faults, _ := errors.AsType[Faults](err); len(faults) != 1 || !strings.HasPrefix(err.Error(), "evaldb.yaml:1: "+key+" must be keys and values") {
			t.Errorf("%s: got %v", key, err)
		}
		equal(t, *project, Project{Dir: ".", Files: []string{"evaldb.yaml"}})
	}
}

func TestUnreadableFiles(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	inProject(t)
	for _, c := range []struct{ content, want string }{
		{bomb, "too large"},
		{"a: &a [*a]", "too large"},
		{"a: &a " + strings.Repeat("x", 500_000) + "\nb: [" + strings.Repeat("*a,", 100) + "]", "too large"},
		{"a: " + strings.Repeat("[", 60) + strings.Repeat("]", 60), "too large"},
		{"a: " + strings.Repeat("[", 500_000), "not valid YAML"},
		{strings.Repeat("#", maxFileBytes+1), "at most 1 MB"},
		{"id: a\nb:\n\tc: 1\n", "r.yaml:3: not valid YAML"},
		{"id: a\n---\nid: b\n", "r.yaml:3: a second YAML document"},
		{"id: !include x", "YAML tag"},
		{"# nothing\n", "r.yaml:1: the run is empty"},
		{"[a]", "must be keys and values"},
	} {
		write(t, "r.yaml", c.content)
		if _, err := LoadRuns("r.yaml"); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.30q: got %.300v, want %s", c.content, err, c.want)
		}
	}
}

func FuzzLoadProject(f *testing.F) {
	f.Add(projectYAML, "runs.lead.params.a=1")
	f.Add("runs: {id: a, data: {dataset_id: d}, preprocessing_profile: cleaning_v4, backend: []}", "runs.0=x")
	path := filepath.Join(f.TempDir(), ProjectFile)
	f.Fuzz(func(t *testing.T, content, override string) {
		write(t, path, content)
		if project, err := LoadProject(path, override); project == nil || err != nil && len(err.(Faults)) == 0 {
			t.Errorf("got %v and %v", project, err)
		}
	})
}

func TestInvisibleSpacesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"id:\u00a0a\nversion: 1\n": "Line 1 has a no-break space",
		"adapter:\n\tid: none\n":   "Line 2 is indented with a tab",
		"id: a\u00a0b\nruns: [\n":  "close every bracket",
	} {
		var l loader
		l.parse(text, ".", func(line int) Position { return Position{"a.yaml", line} })
		if got := l.faults.Error(); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q in it", text, got, want)
		}
	}
}
