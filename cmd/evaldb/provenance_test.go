package main

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

type traceRow struct {
	Section, Name string
	Value         jsontext.Value
}

// commitNow makes an empty commit and returns its id.
func (p project) commitNow() string {
	p.t.Helper()
	git := exec.Command("sh", "-c", "git init -q && echo '*' >.gitignore && git -c user.name=test -c user.email=test@example.org commit -qm c --allow-empty && git rev-parse HEAD")
	git.Dir = p.dir
	id, err := git.Output()
	if err != nil {
		p.t.Skipf("git: %v", err)
	}
	return strings.TrimSpace(string(id))
}

// Results come and go over some nights, in two files that are then merged.
func TestTraceNamesEachCommitThatChangedAResult(t *testing.T) {
	t.Parallel()
	p, random := newProject(t), rand.New(rand.NewPCG(9, 1))
	changedAt, last := map[int][]string{}, 0
	for night := range 14 {
		result := last
		if night%2 == 0 {
			result = 1 + (last+random.IntN(2))%3
		}
		if commit := p.commitNow(); result != last {
			changedAt[result], last = append(changedAt[result], commit), result
		}
		p.write("nightly.csv", fmt.Sprintf("id,score\nq,%d\n", result))
		p.run("import", "nightly.csv", "--db", []string{"odd.db", "eval.db"}[random.IntN(2)])
	}
	p.run("merge", "odd.db")
	for _, version := range rowsOf[struct {
		Run   string
		Value float64
	}](p, "sql", "SELECT run, value FROM summaries") {
		want := changedAt[int(version.Value)]
		var named []string
		for _, row := range rowsOf[traceRow](p, "trace", version.Run) {
			if row.Name == "imported at commit" || row.Name == "recorded again" {
				named = append(named, strings.TrimPrefix(strings.Trim(string(row.Value), `"`), "at commit "))
			}
		}
		// The last is the latest recording, which changed nothing.
		if len(named) == 0 || !slices.Equal(named[:len(named)-1], want) {
			t.Errorf("the trace of %s names %v, and it came at %v", version.Run, named, want)
		}
		steps := p.run("query", "report_steps", "baseline="+version.Run, "candidate="+version.Run, "--format", "csv")
		if !strings.Contains(steps, "imported at "+want[0][:12]) || !strings.Contains(steps, want[len(want)-1][:12]) {
			t.Errorf("%s came at %v, and the report's steps are\n%s", version.Run, want, steps)
		}
	}
}

func TestTraceNamesTheModelOfAManifest(t *testing.T) {
	t.Parallel()
	p, revision := newProject(t), strings.Repeat("12", 20)
	digest := func(content string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content))) }
	config := fmt.Sprintf(`{"descriptor":{"sourceURL":"tiny","revision":%q},"modelfs":{"diffIds":[%q]}}`, revision, digest("W"))
	origin := fmt.Sprintf(`{"org.opencontainers.image.source":"tiny","org.opencontainers.image.revision":%q,"org.cncf.model.filepath":"weights"}`, revision)
	p.write("manifest.json", fmt.Sprintf(`{"schemaVersion":2,"artifactType":"application/vnd.cncf.model.manifest.v1+json","annotations":%s,
		"config":{"digest":%q,"size":%d,"data":%q},"layers":[{"mediaType":"application/vnd.cncf.model.weight.v1.raw","digest":%q,"size":1,"annotations":%[1]s}]}`,
		origin, digest(config), len(config), base64.StdEncoding.EncodeToString([]byte(config)), digest("W")))
	p.write("weights", "W")
	p.write("lock", "L")
	p.write("q.csv", "id,input\nq,ask\n")
	p.write("answer.sh", `while read -r line; do echo '{"id":"q","output":"x"}'; done`)
	p.write("r.yaml", fmt.Sprintf(`{id: r, data: {materialization_id: q}, backend: {type: command, command: [sh, answer.sh],
  runtime_lock: {path: lock, sha256: %q}, model: {manifest: manifest.json}}}`, digest("L")))
	p.run("import", "q.csv")
	p.run("run", "r.yaml")
	trace := strings.Join(strings.Fields(p.run("trace", "r")), " ")
	for _, want := range []string{"model revision=" + revision + ", source=tiny", "model revision=" + digest(revision)[:15]} {
		if !strings.Contains(trace, want) {
			t.Errorf("the trace lacks %q:\n%s", want, trace)
		}
	}
}

func TestShowCountsTheCharactersOfEachText(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	long := func(characters int) string { return strings.Repeat("é", characters) }
	p.write("r.csv", fmt.Sprintf("id,repeat,input,output,correct\nq,1,%[1]s,%[2]s,1\nq,2,%[1]s,%[3]s,0\n", long(1500), long(20000), long(3000)))
	p.run("import", "r.csv")
	shown := strings.Join(strings.Fields(p.run("show", "r")), " ")
	for _, characters := range []int{1500, 20000, 3000} {
		if want := fmt.Sprintf(" %d characters in all", characters); !strings.Contains(shown, want) {
			t.Errorf("show does not say%s:\n%s", want, shown)
		}
	}
}
