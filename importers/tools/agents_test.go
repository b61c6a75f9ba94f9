package tools_test

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"evaldb/importers/intake/intaketest"
	"evaldb/importers/table"
	"evaldb/internal/testenv"
)

const (
	// shapes gives each item's parts as their roles' and kinds' initials, with a result's call and outcome.
	shapes = `SELECT key || ': ' || group_concat(substr(role, 1, 1) || '-' || kind || coalesce('<' || call, '') || coalesce(iif(failed, '!', iif(failed = 0, '.')), ''), ' ' ORDER BY position)
		FROM parts JOIN items ON items.id = item_id GROUP BY step_id, key ORDER BY step_id, key`
	values = "SELECT run, metric, round(value, 4) FROM summaries WHERE origin = 'computed' ORDER BY 1, 2"

	atifStart = `{"schema_version":"ATIF-v1.7","agent":{"name":"bot"},"steps":[{"step_id":1,"source":"user","message":"Go."},
		{"step_id":2,"source":"agent","message":"","reasoning_content":"Look.","tool_calls":[{"tool_call_id":"a","function_name":"ls","arguments":{}}],
			"observation":{"results":[{"source_call_id":"a","content":"x"}]}}]`
	atifContinued = atifStart + `,"continued_trajectory_ref":"trajectory.cont-1.json"}`
	atifRest      = `{"schema_version":"ATIF-v1.7","agent":{"name":"bot"},"steps":[
		{"step_id":1,"source":"agent","message":"Old.","is_copied_context":true,"tool_calls":[{"function_name":"ls","arguments":{}}]},{"step_id":2,"source":"agent","message":"Done."}]}`
	sweText = `{"history":[{"role":"user","content":"Shown.","agent":"main","is_demo":true},{"role":"user","content":"Fix it.","agent":"main"},
		{"role":"assistant","content":"Look.","action":"ls -F\n","agent":"main"},{"role":"user","content":"a.py","agent":"main"}],
		"info":{"exit_status":"submitted","submission":"diff","model_stats":{"instance_cost":0.5}}}`
	sweCalls = `{"history":[{"role":"assistant","content":"","action":"ls","agent":"main","tool_calls":[{"id":"a","function":{"name":"ls","arguments":"{}"}},{"id":"b","function":{"name":"pwd","arguments":"{}"}}]},
		{"role":"tool","content":"/","agent":"main","tool_call_ids":["b"]}],"info":{"exit_status":"exit_cost"}}`
)

func TestAgentsConversations(t *testing.T) {
	const rewarded = `"verifier_result":{"rewards":{"reward":1}}`
	for name, c := range map[string]struct {
		files          map[string]string
		shapes, values string
	}{
		"tau2-bench counts only the agent's calls": {map[string]string{"a.json": `{"tasks":[{"id":"0"}],"simulations":[{"id":"u","task_id":"0","trial":0,"termination_reason":"user_stop","reward_info":{"reward":1},"messages":[
			{"role":"user","content":null,"tool_calls":[{"id":"","name":"reboot","arguments":{},"requestor":"user"}]},{"role":"tool","id":"","content":"No.","requestor":"user","error":true},
			{"role":"assistant","tool_calls":[{"id":"a","name":"f","arguments":{}},{"id":"b","name":"g","arguments":{}}]},
			{"role":"tool","id":"b","content":"","requestor":"assistant","error":true},{"role":"tool","id":"a","content":"Yes.","requestor":"assistant","error":false}]}]}`},
			"0: u-call t-result<1! a-call a-call t-result<4! t-result<3. t-end", "a|failed_calls|1; a|repeated_calls|0; a|reward|1; a|tool_calls|2; a|turns|5"},
		"ATIF in folders": {map[string]string{"r/x/trajectory.json": atifContinued, "r/x/trajectory.cont-1.json": atifRest, "r/y/trajectory.json": atifStart + "}"},
			"x: u-text a-reasoning a-call t-result<3 s-note a-text; y: u-text a-reasoning a-call t-result<3", "r|repeated_calls|0; r|tool_calls|1; r|turns|4"},
		"ATIF whose calls are in its text": {map[string]string{"r/x.trajectory.json": `{"schema_version":"ATIF-v1.7","agent":{"name":"bot"},
			"steps":[{"step_id":1,"source":"agent","message":"ls","observation":{"results":[{"content":"x"}]}}]}`}, "x: a-text t-result", "r|turns|2"},
		"Harbor keeps the reward of a damaged trajectory": {map[string]string{
			"j/a__m/result.json": trial("a", "m", rewarded), "j/a__m/agent/trajectory.json": atifContinued, "j/a__m/agent/trajectory.cont-1.json": atifRest,
			"j/b__m/result.json": trial("b", "m", `"verifier_result":{"rewards":{"reward":0}}`), "j/b__m/agent/trajectory.json": atifStart},
			"a: u-text a-reasoning a-call t-result<3 s-note a-text", "bot-m.bench|repeated_calls|0; bot-m.bench|reward|0.5; bot-m.bench|tool_calls|1; bot-m.bench|turns|5"},
		"SWE-agent, with an instance that has no file": {map[string]string{"r/a-1/a-1.traj": sweText, "r/a-1/a-1.pred": "{}", "r/b-2/b-2.traj": sweCalls,
			"r/preds.json": `{"a-1":{"model_patch":"diff"}}`, "r/results.json": `{"resolved_ids":["a-1"],"unresolved_ids":["c-3"],"empty_patch_ids":["b-2"]}`},
			"a-1: s-note u-text a-text a-call t-result<4 t-end; b-2: a-call a-call t-result<2 t-end", "r|cost_usd|0.5; r|repeated_calls|0; r|resolved|0.3333; r|tool_calls|1.5; r|turns|3"},
		"mini-swe-agent": {map[string]string{"r/a-1/a-1.traj.json": `{"info":{"exit_status":"Submitted","submission":"diff"},"trajectory_format":"mini-swe-agent-1.1","messages":[
			{"role":"assistant","content":"Try.","extra":{"actions":[{"command":"false"}]}},{"role":"user","content":"","extra":{"returncode":1}},{"role":"exit","content":"diff"}]}`},
			"a-1: a-text a-call t-result<2! t-end", "r|failed_calls|1; r|repeated_calls|0; r|tool_calls|1; r|turns|2"},
		"early mini-swe-agent": {map[string]string{"r/a-1.traj.json": `{"info":{"exit_status":"Submitted","mini_version":"1.0"},"messages":[
			{"role":"assistant","content":"Try."},{"role":"user","content":"<returncode>0</returncode>"}]}`}, "a-1: a-text t-result. t-end", "r|turns|2"},
	} {
		t.Run(name, func(t *testing.T) {
			b := intaketest.New(t, table.Format())
			for file, content := range c.files {
				b.File(file, content)
			}
			b.Import(b.Folder, none)
			b.Want(shapes, c.shapes)
			b.Want(values, c.values)
		})
	}
}

func TestABrokenChainOfTrajectoriesIsRefused(t *testing.T) {
	for want, next := range map[string]string{"not in its folder": "../trajectory.json", "continued in itself": "trajectory.json"} {
		b := intaketest.New(t, table.Format())
		b.File("trajectory.json", atifRest)
		if _, err := b.Try(b.File("x/trajectory.json", atifStart+`,"continued_trajectory_ref":"`+next+`"}`), none); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", next, err)
		}
	}
}

func TestTauBenchAirline(t *testing.T) {
	b := intaketest.New(t, table.Format())
	b.Import(filepath.Join(testenv.Data(t, "conversations"), "gpt-4o-airline.json.gz"), none)
	b.Want("SELECT count(DISTINCT item_id), count(DISTINCT item_id || '/' || repeat), count(DISTINCT item_id || '/' || repeat || '/' || turn), sum(kind = 'call') FROM parts", "50|200|5308|1164")
	b.Want("SELECT count(*) FROM parts JOIN texts ON texts.id = tool_id WHERE kind = 'call' AND hex(sha256) = "+fmt.Sprintf("'%X'", sha256.Sum256([]byte("get_reservation_details"))), "377")
	// Though ids repeat, each result answers the call just before it.
	b.Want("SELECT count(*), sum(call = position - 1), count(DISTINCT iif(role = 'system', text_id)) FROM parts WHERE kind = 'result' OR role = 'system'", "1364|1164|1")
	b.Want("SELECT metric, round(value, 2) FROM summaries WHERE metric != 'repeated_calls' ORDER BY 1", "reward|0.42; tool_calls|5.82; turns|26.54")
}
