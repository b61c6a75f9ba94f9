package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/internal/transcript"
)

func batchOf(ids []string, text string, answers map[string]backend.Answer) backend.Batch {
	batch := backend.Batch{
		Load: func(i int) (backend.LoadedItem, error) {
			return backend.LoadedItem{Item: backend.Item{ID: ids[i]}, Text: ids[i] + text}, nil
		},
		Deliver: func(i int, a backend.Answer) error { answers[ids[i]] = a; return nil },
		Note:    func(string, ...any) {},
	}
	for _, id := range ids {
		batch.Items = append(batch.Items, backend.Item{ID: id})
	}
	return batch
}

func run(p *Program, options backend.Options, ids ...string) (map[string]backend.Answer, error) {
	answers := map[string]backend.Answer{}
	batch := batchOf(ids, "", answers)
	batch.Options = options
	return answers, p.Answer(context.Background(), batch)
}

// changes words how a fingerprint differs from an earlier one.
func changes(before, after backend.Fingerprint) (words []string) {
	for label, hash := range after {
		if before[label] == "" {
			words = append(words, label+" added")
		} else if before[label] != hash {
			words = append(words, label+" changed")
		}
	}
	for label := range before {
		if after[label] == "" {
			words = append(words, label+" removed")
		}
	}
	slices.Sort(words)
	return words
}

func numbered(n int) []string {
	ids := make([]string, n)
	for i := range ids {
		ids[i] = fmt.Sprint(i)
	}
	return ids
}

func TestRequestLine(t *testing.T) {
	spec := fakeSpec(t.TempDir(), "mirror")
	spec.Params, spec.Chunking = backend.Params{"n": []byte("1")}, transcript.Chunking{Words: 2, Overlap: 1}
	answers := map[string]backend.Answer{}
	batch := batchOf([]string{"a"}, "", answers)
	batch.Load = func(int) (backend.LoadedItem, error) {
		item := backend.Item{ID: "a", DocumentID: "d", Revision: "r", ContentHash: "h"}
		return backend.LoadedItem{Item: item, Text: "x <y> z", Output: new(""), Reference: new("gold")}, nil
	}
	if err := must(Prepare(spec)).Answer(t.Context(), batch); err != nil {
		t.Fatal(err)
	}
	const want = `{"id":"a","text":"x <y> z","document_id":"d","revision":"r","content_hash":"h","output":"","reference":"gold","chunks":["x <y>","<y> z"],"params":{"n":1}}`
	if got := *answers["a"].Output; got != want {
		t.Errorf("got %s", got)
	}
}

func TestLargeItemsAcrossJobs(t *testing.T) {
	text := strings.Repeat("word ", 40_000)
	for _, mode := range []string{"echo", "read-all-first"} {
		dir, ids, answers := t.TempDir(), numbered(12), map[string]backend.Answer{}
		batch := batchOf(ids, text, answers)
		batch.Jobs = 3
		if err := must(Prepare(fakeSpec(dir, mode))).Answer(t.Context(), batch); err != nil {
			t.Fatal(err)
		}
		for _, id := range ids {
			if *answers[id].Output != id+text {
				t.Errorf("%s: wrong answer for %s", mode, id)
			}
		}
		if n := len(starts(dir)); n != 3 {
			t.Errorf("%s: %d starts, want 3", mode, n)
		}
	}
}

func TestRequestsAreLazyAndAnswersPrompt(t *testing.T) {
	full, made := errors.New("disk full"), 0
	batch := batchOf(numbered(1000), strings.Repeat("x", 200_000), nil)
	load := batch.Load
	batch.Load = func(i int) (backend.LoadedItem, error) { made++; return load(i) }
	batch.Deliver = func(int, backend.Answer) error { return full }
	err := must(Prepare(fakeSpec(t.TempDir(), "echo"))).Answer(t.Context(), batch)
	if !errors.Is(err, full) || made > 20 {
		t.Errorf("got %v after %d requests", err, made)
	}
}

func TestAnswers(t *testing.T) {
	t.Setenv("API_KEY", "placeholder-key")
	for line, want := range map[string]backend.Answer{
		`{"id":"b","output":"","error":null,"extra":1}`:      {Output: new("")},
		`{"id":"b","output":{"k":[1]}}`:                      {Output: new(`{"k":[1]}`)},
		`{"id":"b","findings":[],"proposals":[{"x":1}]}`:     {Findings: []byte("[]"), Proposals: []byte(`[{"x":1}]`)},
		`{"id":"b","scores":{"s":0.5,"ok":true,"not":null}}`: {Scores: map[string]float64{"s": 0.5, "ok": 1}},
		`{"id":"b","error":"bad $API_KEY","output":"x"}`:     {Error: "bad [secret]"},
		`{"id":"b","output":"is $API_KEY"}`:                  {Output: new("is [secret]")},
	} {
		spec := fakeSpec(t.TempDir(), "say", line)
		spec.Secrets = []string{"API_KEY"}
		if answers, err := run(must(Prepare(spec)), backend.Options{}, "b"); err != nil || !reflect.DeepEqual(answers["b"], want) {
			t.Errorf("%s: got %+v, %v", line, answers["b"], err)
		}
	}
}

func TestFailuresKeepFinishedItems(t *testing.T) {
	t.Setenv("API_KEY", "placeholder-key")
	t.Setenv("STYLE", "short")
	for _, c := range []struct{ args, want []string }{
		{[]string{"hang"}, []string{"timed out", `2 of its 3 items unanswered, starting with "b"`, "waiting"}},
		{[]string{"linger"}, []string{"did not exit"}},
		{[]string{"die", "out of memory"}, []string{"exit status 3", "standard error:\n    out of memory", "deps"}},
		{[]string{"flood", "last words"}, []string{"noise [secret][2J\n    last words"}},
		{[]string{"quit"}, []string{"exited leaving 2 of its 3 items unanswered"}},
		{[]string{"say", "Loading $API_KEY"}, []string{`not a JSON object: "Loading [secret]"`, "standard error"}},
		{[]string{"say", `{"id":"z","output":""}`}, []string{`unknown id "z"`}},
		{[]string{"say", `{"id":"a","output":"again"}`}, []string{`repeated id "a"`}},
		{[]string{"say", `{"level":"info"}`}, []string{"no id"}},
		{[]string{"say", `{"id":"b","summary":""}`}, []string{"no output"}},
		{[]string{"say", `{"id":"b","scores":{"s":"high"}}`}, []string{"not named numbers"}},
		{[]string{"say", `{"id": "b", "scores": {"s": NaN}}`}, []string{"write null"}},
		{[]string{"die", "No module named 'helper'"}, []string{"deps: [helper.py]"}},
		{[]string{"die", "KeyError: 'STYLE'"}, []string{"env: {STYLE: VALUE}, or secrets: [STYLE]"}},
	} {
		t.Run(c.args[0], func(t *testing.T) {
			spec := fakeSpec(project(t, "helper.py", ""), c.args...)
			spec.Secrets = []string{"API_KEY"}
			var options backend.Options
			if c.args[0] == "hang" || c.args[0] == "linger" {
				options.Timeout = time.Second
			}
			answers, err := run(must(Prepare(spec)), options, "a", "b", "c")
			wantError(t, err, c.want...)
			if message := fmt.Sprint(err); len(message) > 2*tailBytes || strings.Contains(message, "-key") {
				t.Errorf("the error floods or leaks: %.500s", message)
			}
			if output := answers["a"].Output; output == nil || *output != "a" {
				t.Errorf("the finished item was lost: %+v", answers)
			}
		})
	}
}

func TestSecretCutByTheTailIsHidden(t *testing.T) {
	s := scratch{Program: &Program{}, secrets: secrets{"placeholder-key"}}
	var stderr tail
	fmt.Fprint(&stderr, "placeholder-key", strings.Repeat(".", tailBytes-6))
	if err := s.explain(breach{what: "died"}, &stderr); strings.Contains(err.Error(), "key") {
		t.Errorf("%.200v", err)
	}
}

func TestTimeoutIsPerAnswer(t *testing.T) {
	if _, err := run(must(Prepare(fakeSpec(t.TempDir(), "slow"))), backend.Options{Timeout: time.Second}, numbered(8)...); err != nil {
		t.Error(err)
	}
}

func TestOnlyDeclaredInputsArePresent(t *testing.T) {
	t.Setenv("UNDECLARED", "1")
	t.Setenv("API_KEY", "placeholder-key")
	root := project(t, "runs/script", "S", "runs/undeclared", "U", "runs/prompts/p", "P", "runs/prompts/__pycache__/c", "C",
		"helper", "H", "runs/lock", "L", "runs/weights", "W")
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	spec := withModel(fakeSpec(filepath.Join(root, "runs"), "look", "--script=script"))
	spec.Deps, spec.Secrets = []string{"prompts/", "../helper"}, []string{"API_KEY"}
	seen := *must(run(must(Prepare(spec)), backend.Options{}, "a"))["a"].Output
	_, files, _ := strings.Cut(seen, "\nfile ")
	if want := "../helper H\nfile ../runs/lock L\nfile ../runs/prompts/p P\nfile ../runs/script S\nfile ../runs/weights W\n"; files != want {
		t.Errorf("files are %q", files)
	}
	if strings.Contains(seen, "UNDECLARED") || !strings.Contains(seen, "API_KEY=[secret]") || !strings.Contains(seen, "PYTHONUNBUFFERED=1") {
		t.Errorf("environment is %s", seen)
	}
	if left := must(os.ReadDir(temp)); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestFileEditedAfterPrepareIsRefused(t *testing.T) {
	dir := project(t, "script", "one")
	p := must(Prepare(fakeSpec(dir, "echo", "script")))
	write(t, dir, "script", "two")
	_, err := run(p, backend.Options{}, "a")
	wantError(t, err, "script changed")
}

func runLines(dir, mode string, options backend.Options, items ...[]string) ([][]string, error) {
	spec := fakeSpec(dir, mode, "{input}", "{output}")
	spec.Protocol = Lines
	answers := make([][]string, len(items))
	return answers, must(Prepare(spec)).RunLines(context.Background(), LineBatch{
		IDs:    numbered(len(items)),
		Lines:  func(i int) ([]string, error) { return items[i], nil },
		Answer: func(i int, lines []string) error { answers[i] = lines; return nil },
	}, options)
}

func TestLines(t *testing.T) {
	dir := t.TempDir()
	got, err := runLines(dir, "upper", backend.Options{}, []string{"a", ""}, nil, slices.Repeat([]string{"b"}, linesPerStart), []string{"c", ""})
	want := [][]string{{"A", ""}, nil, slices.Repeat([]string{"B"}, linesPerStart), {"C", ""}}
	if err != nil || !slices.EqualFunc(got, want, slices.Equal) || len(starts(dir)) != 2 {
		t.Errorf("got %v after %d starts", err, len(starts(dir)))
	}
	for mode, want := range map[string]string{"short": "wrote 1 lines for 2", "nothing": "without writing {output}", "sleep": "timed out"} {
		var options backend.Options
		if mode == "sleep" {
			options.Timeout = 100 * time.Millisecond
		}
		got, err := runLines(dir, mode, options, []string{"a"}, []string{"b"})
		wantError(t, err, want)
		if got[0] != nil {
			t.Errorf("%s: delivered %q", mode, got)
		}
	}
	_, err = runLines(dir, "upper", backend.Options{}, []string{"a\nb"})
	wantError(t, err, "line break")
	_, err = Prepare(Spec{Protocol: Lines, Command: []string{"predict", "{input}"}})
	wantError(t, err, "needs both")
}
