package main

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"evaldb/internal/chatapi/chattest"
)

func (m modelProject) writeModel(protocol, dataset, backend, more string) {
	m.write("r.yaml", fmt.Sprintf("id: r\ndata: {materialization_id: %s}\nbackend: {type: %s, base_url: %s/v1, model: small, %s}\n%s", dataset, protocol, m.URL, backend, more))
}

// refuses checks that a command fails before any call.
func (m modelProject) refuses(why string, args ...string) {
	m.t.Helper()
	before := m.Calls()
	output, err := m.command(args...).CombinedOutput()
	if m.wantIn(string(output), why); err == nil || m.Calls() != before {
		m.t.Errorf("evaldb %q: %v after %d calls", args, err, m.Calls()-before)
	}
}

func TestToolCallsAndReasoningAreKept(t *testing.T) {
	for _, protocol := range []string{"openai", "anthropic"} {
		t.Run(protocol, func(t *testing.T) {
			var later atomic.Bool
			m := newModelProject(t, 4, func(r chattest.Request) chattest.Response {
				switch n := firstNumber(r); {
				case n == 0:
					return r.Say("1")
				case n == 1:
					return r.Call("Private thought", "Let me add.", "add", `{"b": 1, "a": 1}`)
				case later.Load():
					return r.Call("", "", "subtract", `{}`)
				default: // a float cannot tell these apart
					return r.Call("", "", "add", fmt.Sprintf(`{"a": 1000000000000000000%d}`, n))
				}
			})
			const settings = "params: {max_tokens: 9, tools: [{name: add}]}\n"
			m.writeModel(protocol, "sums", "system: 'Mind the carry.', prompt: 'Add {{input}}'", settings)
			m.pays(4, "run", "r.yaml")
			m.wantRows("SELECT replace(replace(text, '\"', ''), ',', ' ') FROM output_texts WHERE run = 'r' ORDER BY item",
				"1; [{name:add arguments:{a:1 b:1}}]; [{name:add arguments:{a:10000000000000000002}}]; [{name:add arguments:{a:10000000000000000003}}]")
			m.wantRows("SELECT turn, role, kind, coalesce(tool, text) FROM turns WHERE item = 'q1' ORDER BY position",
				"1,system,text,Mind the carry.; 2,user,text,Add 1 and 1; 3,assistant,reasoning,Private thought; 3,assistant,text,Let me add.; 3,assistant,call,add")
			m.wantRows("SELECT metric, value, n FROM summaries WHERE metric IN ('cut_off', 'empty', 'tool_calls', 'failed_calls') ORDER BY 1", "cut_off,0,4; empty,0,4; tool_calls,0.75,4")

			m.write("calls.jsonl", `{"id": "q1", "output": "[{\"name\": \"add\", \"arguments\": {\"a\": 1, \"b\": 1}}]"}`+"\n"+`{"id": "q2", "output": "[{\"name\": \"add\", \"arguments\": {\"a\": 2}}]"}`+"\n")
			m.run("import", "calls.jsonl", "--as", "reference")
			m.run("score", "r", "--reference", "calls", "--metric", "json_match")
			m.wantRows("SELECT item, value FROM scores WHERE metric = 'json_match' ORDER BY 1", "q1,1; q2,0.5") // the right tool, with a wrong argument

			// The first repeat comes from the cache, here and in a file that it was merged into.
			m.run("--db", "other.db", "merge", "eval.db")
			m.writeModel(protocol, "sums", "system: 'Mind the carry.', prompt: 'Add {{input}}'", settings+"repeats: 2\n")
			m.pays(4, "--db", "other.db", "run", "r.yaml")
			m.wantIn(m.run("--db", "other.db", "sql", "SELECT count(*) || ' calls' FROM tool_calls WHERE run = 'r'"), "6 calls")
			m.pays(4, "run", "r.yaml")
			m.wantRows("SELECT repeat, count(*) FROM tool_calls WHERE run = 'r' GROUP BY 1", "1,3; 2,3")
			m.wantRows("SELECT count(*) FROM text_values WHERE instr(text, 'Mind the carry')", "1")
			later.Store(true)
			m.pays(8, "run", "r.yaml", "--fresh")
			m.wantRows("SELECT tool, count(*) FROM tool_calls WHERE run = 'r' GROUP BY 1", "add,2; subtract,4")
			m.run("verify")

			m.run("share", "copy.db")
			m.run("--db", "copy.db", "verify")
			m.wantIn(m.run("--db", "copy.db", "sql", "SELECT count(*) || ' texts' FROM text_values WHERE instr(text, 'thought') OR instr(text, 'subtract')"), "0 texts")
		})
	}
}

func TestOneReplyHasNoCountsAndACutCallIsAFragment(t *testing.T) {
	var cuts atomic.Bool
	m := newModelProject(t, 2, func(r chattest.Request) chattest.Response {
		if cuts.Load() {
			return chattest.Response{Body: strings.Replace(r.Call("", "", "add", `{"a": `).Body, `:"tool_calls"`, `:"length"`, 1)}
		} else if firstNumber(r) == 0 {
			return adds(r)
		}
		return chattest.Response{Body: `{"choices": [{"finish_reason": "stop", "message": {"content": "2", "reasoning_content": "Hm"}}]}`}
	})
	m.pays(2, "run", "r.yaml")
	m.wantRows("SELECT item, kind, text FROM turns WHERE role = 'assistant' ORDER BY position", "q1,reasoning,Hm; q1,text,2")
	m.wantRows("SELECT count(*) FROM summaries WHERE metric IN ('turns', 'tool_calls')", "0")
	cuts.Store(true)
	m.pays(2, "run", "r.yaml", "--fresh")
	m.wantRows("SELECT metric, value FROM summaries WHERE run = 'r' AND metric IN ('cut_off', 'tool_calls') ORDER BY 1", "cut_off,1; tool_calls,1")
}

func TestAnInputOfMessagesIsSentAsMessages(t *testing.T) {
	var last sync.Map
	m := newModelProject(t, 1, func(r chattest.Request) chattest.Response {
		last.Store("request", strings.ReplaceAll(r.System+" "+string(r.Messages), `"`, ""))
		return r.Say("Fine")
	})
	dataset := func(name, input string) {
		m.write(name+".jsonl", `{"id": "a", "input": `+input+"}\n")
		m.run("import", name+".jsonl", "--as", "dataset")
	}
	sends := func(protocol, dataset, backend, want string) {
		t.Helper()
		m.writeModel(protocol, dataset, backend, "params: {max_tokens: 9}")
		m.pays(1, "run", "r.yaml")
		if got, _ := last.Load("request"); got != want {
			t.Errorf("%s sent %s, want %s", backend, got, want)
		}
	}
	refuses := func(protocol, dataset, backend, why string) {
		t.Helper()
		m.writeModel(protocol, dataset, backend, "params: {max_tokens: 9}")
		m.refuses(why, "run", "r.yaml")
	}
	dataset("chat", `[{"role": "system", "content": "Own"}, {"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Yes?"}, {"role": "user", "content": "Why?"}]`)
	const history = "{content:Hi,role:user},{content:Yes?,role:assistant},"
	sends("openai", "chat", "", "Own [{content:Own,role:system},"+history+"{content:Why?,role:user}]")
	m.wantRows("SELECT group_concat(text, ' ') FROM turns WHERE run = 'r'", "Own Hi Yes? Why? Fine")
	sends("openai", "chat", "input_as: text", " [{content:[{\\content\\:\\Own\\,\\role\\:\\system\\},{\\content\\:\\Hi\\,\\role\\:\\user\\},{\\content\\:\\Yes?\\,\\role\\:\\assistant\\},{\\content\\:\\Why?\\,\\role\\:\\user\\}],role:user}]")
	m.writeModel("openai", "chat", "input_as: messages", "params: {max_tokens: 9}")
	m.pays(0, "run", "r.yaml")
	sends("anthropic", "chat", "system: 'Be brief.'", "Be brief.\n\nOwn ["+history+"{content:Why?,role:user}]")
	refuses("anthropic", "chat", "prompt: '{{input}} Think.'", "set input_as: messages")
	sends("anthropic", "chat", "prompt: '{{input}} Think.', input_as: messages", "Own ["+history+"{content:Why? Think.,role:user}]")
	refuses("openai", "chat", "input_as: chat", `input_as cannot be "chat"`)

	dataset("staff", `[{"role": "user", "name": "root"}]`)
	sends("openai", "staff", "prompt: 'Sort {{input}}'", ` [{content:Sort [{\name\:\root\,\role\:\user\}],role:user}]`)
	dataset("answered", `[{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Yes?"}]`)
	refuses("openai", "answered", "", "may hold the answer")
	dataset("tools", `[{"role": "assistant", "tool_calls": [{"id": "x", "function": {"name": "f", "arguments": "1"}}]}, {"role": "tool", "tool_call_id": "x", "content": "2"}]`)
	sends("openai", "tools", "", " [{role:assistant,tool_calls:[{function:{arguments:1,name:f},id:x}]},{content:2,role:tool,tool_call_id:x}]")
	refuses("anthropic", "tools", "", "message 1 is in OpenAI's form")
	refuses("openai", "tools", "prompt: '{{input}} Think.', input_as: messages", "do not end with a text of the user's")
}
