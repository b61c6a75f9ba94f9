package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"evaldb/internal/chatapi/chattest"
	"evaldb/internal/testenv"
)

// night is a model whose answer the test changes. It always fails on item 0, and is down from a given call on.
type night struct {
	answer   atomic.Value
	downFrom atomic.Int64
}

func newNights(t *testing.T, items int) (modelProject, *night) {
	n := &night{}
	n.answer.Store("good")
	return newModelProject(t, items, func(r chattest.Request) chattest.Response {
		if from := n.downFrom.Load(); from > 0 && int64(r.Number) >= from {
			return chattest.Response{Status: http.StatusUnauthorized, Body: `{"error": {"code": "invalid_api_key"}}`}
		}
		if strings.HasPrefix(r.Prompt, "Add 0 ") {
			return chattest.Response{Status: http.StatusBadRequest, Body: `{"error": {"code": "context_length_exceeded"}}`}
		}
		return r.Say(n.answer.Load().(string))
	}), n
}

// interrupt has a command stop after some answers.
func (m modelProject) interrupt(n *night, answers int, args ...string) {
	m.t.Helper()
	n.downFrom.Store(int64(m.Calls() + answers + 1))
	m.exits(1, append(args, "--jobs", "1")...)
	n.downFrom.Store(0)
}

const answersOfR = "SELECT text, count(*) FROM output_texts WHERE run = 'r' AND text IS NOT NULL GROUP BY 1"

func TestFreshAsksAboutEveryItem(t *testing.T) {
	m, n := newNights(t, 6)
	for _, answer := range []string{"good", "good", "good", "broken", "good"} {
		n.answer.Store(answer)
		if said := m.pays(6, "run", "r.yaml", "--fresh"); strings.Contains(said, "resuming") {
			t.Errorf("a finished run was resumed: %s", said)
		}
		m.wantRows(answersOfR, answer+",5")
	}
	m.pays(3, "run", "r.yaml", "--fresh", "--limit", "3")
	n.answer.Store("later")
	m.pays(6, "run", "r.yaml", "--fresh")

	// Whatever else was run in between, and under whatever name, only the latest answers are used.
	config := m.read("r.yaml")
	m.writeRun("params: {temperature: 1}")
	m.pays(6, "run", "r.yaml")
	m.write("r.yaml", config)
	m.importSums(7)
	m.pays(2, "run", "r.yaml")
	m.wantRows(answersOfR, "later,6")
	m.run("verify")
}

func TestOnlyAnInterruptedFreshRunKeepsAnswers(t *testing.T) {
	m, n := newNights(t, 6)
	m.writeRun("matrix: {model: [a, b]}")
	m.pays(12, "run", "r.yaml")
	m.interrupt(n, 9, "run", "r.yaml", "--fresh")
	// Each run asks again about the item that failed.
	m.wantIn(m.pays(1+4, "run", "r.yaml", "--fresh"), "resuming the unfinished --fresh", "keeping the 7 answers")
	m.pays(12, "run", "r.yaml", "--fresh")

	m.interrupt(n, 4, "run", "r.yaml", "--fresh")
	m.pays(2, "run", "r.yaml")
	m.pays(12, "run", "r.yaml", "--fresh")

	m.interrupt(n, 4, "run", "r.yaml", "--fresh")
	yesterday := time.Now().UTC().Add(-13 * time.Hour).Format("2006-01-02T15:04:05.000000Z")
	if said, err := exec.Command("tamper", filepath.Join(m.dir, "eval.db"), "UPDATE answers SET created_at = '"+yesterday+"'").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	m.pays(12, "run", "r.yaml", "--fresh")
}

func TestFreshShardsMakeOneFreshRun(t *testing.T) {
	m, n := newNights(t, 10)
	m.pays(10, "run", "r.yaml")
	for _, answer := range []string{"second", "third"} {
		n.answer.Store(answer)
		before := m.Calls()
		for _, shard := range []string{"1", "2"} {
			m.run("import", "sums.csv", "--reference-column", "answer", "--db", shard+".db")
			m.run("run", "r.yaml", "--fresh", "--shard", shard+"/2", "--db", shard+".db")
		}
		if asked := m.Calls() - before; asked != 10 {
			t.Errorf("the shards asked %d times", asked)
		}
		m.run("merge", "1.db", "2.db")
		m.pays(1, "run", "r.yaml", "--fresh")
		m.wantRows(answersOfR, answer+",9")
	}
}

func TestAMergeBringsBackNoAnswerThatFreshSetAside(t *testing.T) {
	var answer atomic.Value
	m := newModelProject(t, 3, func(r chattest.Request) chattest.Response {
		if answer.Load() == "second" && firstNumber(r) == 0 {
			return chattest.Response{Status: http.StatusBadRequest, Body: `{"error": {"code": "context_length_exceeded"}}`}
		}
		return r.Say(answer.Load().(string))
	})
	answer.Store("first")
	m.pays(3, "run", "r.yaml")
	m.run("share", "old.db", "--with-text")
	answer.Store("second")
	m.pays(3, "run", "r.yaml", "--fresh")
	for range 2 {
		m.run("merge", "old.db")
		m.pays(1, "run", "r.yaml")
		m.wantRows(answersOfR, "second,2")
	}
	answer.Store("third")
	m.pays(1, "run", "r.yaml")
	m.wantRows(answersOfR, "second,2; third,1")
	m.run("verify")
}

func TestAnEarlierRunDoesNotReturnOverLaterAnswers(t *testing.T) {
	m := newModelProject(t, 3, func(r chattest.Request) chattest.Response {
		return r.Say(map[bool]string{true: "old", false: "new"}[r.Number <= 3])
	})
	m.pays(3, "run", "r.yaml")
	m.importSums(4)
	m.pays(4, "run", "r.yaml", "--fresh")
	m.importSums(3)
	m.pays(0, "run", "r.yaml")
	m.wantRows(answersOfR, "new,3")
}

func TestAProgramIsSentOnlyWhatCanBePaidFor(t *testing.T) {
	testenv.Program(t, "sh")
	m := newModelProject(t, 20, adds)
	log := filepath.Join(t.TempDir(), "requests")
	// It reads all its requests before it answers one.
	m.write("dear.sh", `cat > all; cat all >> '`+log+`'; sed 's/{"id":\("[^"]*"\).*/{"id": \1, "output": "x", "scores": {"cost_usd": 0.25}}/' all`)
	m.write("r.yaml", "{id: r, data: {materialization_id: sums}, backend: {type: command, command: [sh, dear.sh]}, jobs: 2}")
	wantSent := func(want int) {
		t.Helper()
		if sent, _ := os.ReadFile(log); strings.Count(string(sent), "\n") != want {
			t.Errorf("want %d requests, got:\n%s", want, sent)
		}
	}
	m.wantRefusal("$1 is spent", "run", "r.yaml", "--max-cost", "1")
	wantSent(4)
	m.wantIn(m.pays(0, "run", "r.yaml", "--max-cost", "4"), "$4 spent on 16 calls")
	wantSent(20)
	m.wantRefusal("$0.5 is spent", "run", "r.yaml", "--recheck", "10", "--max-cost", "0.5")
	wantSent(22)
}

func TestTwoCommandsAtOnceShareTheirAnswers(t *testing.T) {
	var held atomic.Pointer[chan bool]
	m := newModelProject(t, 12, func(r chattest.Request) chattest.Response {
		<-*held.Load()
		return r.Say("Rating: 3")
	})
	m.write("j.yaml", "metric: j\nscale: [1, 5]\n"+m.backend("prompt: '{{output}}'"))
	for _, command := range []string{"run r.yaml", "run r.yaml --fresh", "score --judge j.yaml", "score --judge j.yaml --fresh"} {
		release, before := make(chan bool), m.Calls()
		held.Store(&release)
		first, second := m.command(strings.Fields(command)...), m.command(strings.Fields(command)...)
		said, _ := second.StderrPipe()
		first.Start()
		m.awaitCalls(before + 1)
		second.Start()
		awaitLine(t, said, "waiting for another process that is asking")
		close(release)
		for _, cmd := range []*exec.Cmd{first, second} {
			if err := cmd.Wait(); err != nil {
				t.Errorf("%s: %v", command, err)
			}
		}
		if calls := m.Calls() - before; calls != 12 {
			t.Errorf("%s twice made %d calls for 12 items", command, calls)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(m.dir, "eval.db?*")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestTheLockFileOfAKilledCommandIsRemoved(t *testing.T) {
	m := newModelProject(t, 1, adds)
	m.write("eval.db-asking-0123456789abcdef", "")
	m.write("eval.db-asking-notes", "mine")
	m.pays(1, "run", "r.yaml")
	if left, _ := filepath.Glob(filepath.Join(m.dir, "eval.db?*")); len(left) != 1 || !strings.HasSuffix(left[0], "notes") {
		t.Errorf("left behind: %v", left)
	}
}

func TestAJudgesReplyIsBoughtOnce(t *testing.T) {
	var verdict atomic.Value
	verdict.Store("Verdict: good")
	m := newModelProject(t, 4, func(r chattest.Request) chattest.Response {
		if strings.HasPrefix(r.Prompt, "Add") {
			return adds(r)
		} else if strings.HasSuffix(r.Prompt, " 1") {
			return r.Say("Verdict: unsure")
		}
		return r.Say(verdict.Load().(string))
	})
	m.writeRun("matrix: {model: [a, b]}")
	m.pays(8, "run", "r.yaml")
	judge := func(metric, choices string) []string {
		m.write("j.yaml", "metric: "+metric+"\nchoices: "+choices+"\n"+m.backend("prompt: 'Is {{output}}'"))
		return []string{"score", "--judge", "j.yaml"}
	}
	const figures = "SELECT DISTINCT n, value FROM summaries WHERE metric = "
	m.wantIn(m.pays(4, judge("ok", "{good: 1, bad: 0}")...), "no verdict on q0")
	m.pays(0, judge("ok", "{good: 1, bad: 0}")...)
	m.wantRows(figures+"'ok'", "3,1")
	m.pays(0, judge("renamed", "{good: 1, unsure: 0.5, bad: 0}")...)
	m.wantRows(figures+"'renamed'", "4,0.875")
	for range 2 {
		m.wantRefusal("no verdict", judge("wrong", "{right: 1, wrong: 0}")...)
	}

	verdict.Store("Verdict: bad")
	for range 2 {
		m.pays(4, append(judge("ok", "{good: 1, bad: 0}"), "--fresh")...)
		m.wantRows(figures+"'ok'", "3,0")
	}
	m.writeRun("matrix: {model: [a, b]}\nrepeats: 2")
	m.pays(8, "run", "r.yaml")
	m.pays(4, "score", "--judge", "j.yaml")
	m.run("verify")
}

func TestHalfOfAPairsVerdictIsKept(t *testing.T) {
	m, n := newNights(t, 1)
	m.write("two.csv", "id,run,input,output\n1,old,q,short\n1,new,q,longer\n2,old,p,same\n2,new,p,same\n")
	m.run("import", "two.csv")
	m.write("j.yaml", "metric: wins\n"+m.backend("prompt: '{{output_a}} or {{output_b}}'"))
	n.answer.Store("A")
	m.interrupt(n, 1, "score", "new", "--judge", "j.yaml", "--against", "old")
	n.answer.Store("B")
	m.pays(1, "score", "new", "--judge", "j.yaml", "--against", "old")
	m.wantRows("SELECT item, value FROM scores WHERE run = 'new' AND metric = 'wins' ORDER BY 1", "1,1; 2,0.5")
	m.wantRows("SELECT text = 'Shown first: A' || char(10) || 'Shown second: B' FROM run_remarks WHERE kind = 'explanation'", "1")
}

func TestSpendingStopsWithinOneCallOfTheLimit(t *testing.T) {
	m := newModelProject(t, 200, func(r chattest.Request) chattest.Response {
		time.Sleep(5 * time.Millisecond)
		return chattest.Response{Body: `{"choices": [{"finish_reason": "stop", "message": {"content": "4"}}],
			"usage": {"prompt_tokens": 1, "completion_tokens": 1, "cost": 0.25}}`}
	})
	priced := m.read("r.yaml")
	for _, config := range []string{priced, strings.Replace(priced, "price: {input: 1000, output: 2000},", "", 1)} {
		m.write("r.yaml", config)
		before := m.Calls()
		m.wantRefusal("$1 is spent", "run", "r.yaml", "--jobs", "64", "--max-cost", "1")
		if calls := m.Calls() - before; calls != 4 {
			t.Errorf("%d calls of $0.25 under a limit of $1", calls)
		}
	}
	m.write("r.yaml", priced)
	m.pays(192, "run", "r.yaml", "--jobs", "64", "--max-cost", "100")
	m.wantRows("SELECT value FROM summaries WHERE metric = 'cost_usd'", "0.25")
	m.exits(2, "run", "r.yaml", "--max-cost", "NaN")
}

func TestAnInterruptKeepsTheCallsInFlight(t *testing.T) {
	release := make(chan bool)
	m := newModelProject(t, 10, func(r chattest.Request) chattest.Response {
		<-release
		return adds(r)
	})
	cmd := m.command("run", "r.yaml", "--jobs", "3")
	said, _ := cmd.StderrPipe()
	cmd.Start()
	m.awaitCalls(3)
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		cmd.Process.Kill()
		close(release)
		t.Skip(err)
	}
	awaitLine(t, said, "calls in flight")
	close(release)
	cmd.Wait()
	m.pays(7, "run", "r.yaml")
}

func TestAFullDiskStopsTheAsking(t *testing.T) {
	m := newModelProject(t, 400, func(r chattest.Request) chattest.Response {
		return r.Say(fmt.Sprint(r.Number, strings.Repeat(" word", 2000)))
	})
	file, err := os.Stat(filepath.Join(m.dir, "eval.db"))
	if err != nil {
		t.Fatal(err)
	}
	inner := m.command("run", "r.yaml", "--jobs", "2")
	limited := exec.Command(testenv.Program(t, "bash"), append([]string{"-c", fmt.Sprint("ulimit -f ", file.Size()/1024+100, `; exec "$@"`), "-"}, inner.Args...)...)
	limited.Dir, limited.Env = inner.Dir, inner.Env
	if said, err := limited.CombinedOutput(); err == nil || !strings.Contains(string(said), "free space") {
		t.Fatalf("%v: %s", err, said)
	}
	m.pays(0, "verify")
	kept := rowsOf[struct{ N int }](m.project, "sql", "SELECT count(*) AS n FROM answers")[0].N
	// Two are being written, two wait for that, and two are in flight.
	if lost := m.Calls() - kept; kept == 0 || lost > 7 {
		t.Errorf("kept %d answers and lost %d", kept, lost)
	}
}

func (m modelProject) awaitCalls(n int) {
	m.t.Helper()
	for start := time.Now(); m.Calls() < n; time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			m.t.Fatalf("only %d of %d calls came", m.Calls(), n)
		}
	}
}

// awaitLine reads up to a line that holds some words, and discards the rest in the background.
func awaitLine(t *testing.T, from io.Reader, words string) {
	t.Helper()
	for lines := bufio.NewScanner(from); lines.Scan(); {
		if strings.Contains(lines.Text(), words) {
			go io.Copy(io.Discard, from)
			return
		}
	}
	t.Errorf("the command never said %q", words)
}
