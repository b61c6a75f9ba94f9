package conversation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

// outline gives each part as its turn, role, kind, tool and text, and a result with its call and outcome.
func outline(c Conversation) string {
	var lines []string
	for _, p := range c {
		line := fmt.Sprint(p.Turn, " ", p.Role, " ", p.Kind, " ", p.Tool, " ", p.Text)
		if p.Kind == Result {
			line += fmt.Sprint(" <-", p.Call, " ", [...]string{"unknown", "worked", "failed"}[p.Outcome])
		}
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return strings.Join(lines, "\n")
}

func TestRead(t *testing.T) {
	data := strings.Repeat("QUJD", 400)
	for _, c := range []struct{ name, json, want, answer string }{
		{"OpenAI chat", `[{"role":"developer","content":"Be brief."},
			{"role":"user","content":[{"type":"text","text":"What is it?"},{"type":"image_url","image_url":{"url":"data:image/png;base64,DATA"}},
				{"type":"image_url","image_url":{"url":"https://example.com/a.png"}},{"type":"hologram","bytes":"DATA"}]},
			{"role":"assistant","content":null,"reasoning":"Look.","function_call":null,"tool_calls":[
				{"id":"a","type":"function","function":{"name":"look","arguments":"{\"x\":"}},{"id":"b","type":"custom","custom":{"name":"sh","input":"ls"}}]},
			{"role":"tool","tool_call_id":"b","content":[{"type":"text","text":"a.png"}]},
			{"role":"tool","tool_call_id":"a","content":[{"id":1}, {"id":2}]},
			{"role":"assistant","function_call":{"name":"old","arguments":"{}"}}, {"role":"function","name":"old","content":"done"},
			{"role":"critic","content":"Hurry.","tool_calls":[1]}, {"role":"Assistant","content":null,"refusal":"I cannot."}, {"role":"assistant","content":""}]`, `
1 system text Be brief.
2 user text What is it?
2 user media image image/png
2 user media image https://example.com/a.png
2 user unread {"type":"hologram","bytes":"(data)"}
3 assistant reasoning Look.
3 assistant call look {"x":
3 assistant call sh ls
4 tool result sh a.png <-8 unknown
5 tool result look [{"id":1},{"id":2}] <-7 unknown
6 assistant call old {}
7 tool result old done <-11 unknown
8 system unread critic: Hurry. [1]
9 assistant text I cannot.
10 assistant text`, "I cannot."},
		{"OpenAI Responses", `[{"role":"user","content":[{"type":"input_text","text":"Go."}]},
			{"type":"reasoning","summary":[{"type":"summary_text","text":"Plan."}],"encrypted_content":"DATA"},
			{"type":"web_search_call","id":"w","status":"failed","action":{"query":"q"}},
			{"type":"function_call","id":"fc","call_id":"a","name":"f","arguments":"{}","status":"completed"},
			{"type":"function_call_output","call_id":"a","output":"4"},
			{"type":"reasoning","summary":[]}, {"type":"compaction","encrypted_content":"DATA"},
			{"type":"message","role":"assistant","status":"completed","content":[{"type":"output_text","text":"Four."}]}]`, `
1 user text Go.
2 assistant reasoning Plan.
2 assistant call web_search {"query":"q"}
2 tool result web_search <-3 failed
2 assistant call f {}
3 tool result f 4 <-5 unknown
4 assistant note hidden reasoning
4 assistant unread {"type":"compaction","encrypted_content":"(data)"}
4 assistant text Four.`, "Four."},
		{"a whole response", `[{"object":"response","output":[{"type":"function_call","call_id":"a","name":"f","arguments":"{}"}]},
			{"type":"function_call_output","call_id":"a","output":"No.","extra":{"returncode":2}}]`, `
1 assistant call f {}
2 tool result f No. <-1 failed`, ""},
		{"Anthropic", `{"system":[{"type":"text","text":"Be brief."}],"messages":[{"role":"user","content":"Go."},
			{"role":"assistant","content":[{"type":"thinking","thinking":"Plan.","signature":"DATA"},
				{"type":"tool_use","id":"a","name":"f","input":{"x": 1}},{"type":"tool_use","id":"b","name":"g","input":{}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"No.","is_error":true},
				{"type":"tool_result","tool_use_id":"b","content":[{"type":"text","text":"Here."},{"type":"image","source":{"data":"DATA","media_type":"image/jpeg"}}]},
				{"type":"text","text":"Go on."}]},
			{"role":"assistant","content":[{"type":"text","text":"One."},{"type":"server_tool_use","id":"s","name":"web_search","input":{}},
				{"type":"web_search_tool_result","tool_use_id":"s","content":{"type":"web_search_tool_result_error"}},{"type":"text","text":"Two."}]}]}`, `
1 system text Be brief.
2 user text Go.
3 assistant reasoning Plan.
3 assistant call f {"x":1}
3 assistant call g {}
4 tool result f No. <-4 failed
5 tool result g Here. <-5 worked
5 tool media image image/jpeg
6 user text Go on.
7 assistant text One.
7 assistant call web_search {}
7 tool result web_search {"type":"web_search_tool_result_error"} <-11 failed
7 assistant text Two.`, "One.\nTwo."},
		{"citations", `[{"role":"assistant","content":[{"type":"text","text":"It is "},{"type":"text","text":"Paris","citations":[{}]},{"type":"text","text":"."}]}]`, `
1 assistant text It is Paris.`, "It is Paris."},
		{"one id for two calls", `[{"role":"assistant","toolCalls":[{"id":"0","function":{"name":"f"}},{"id":"0","function":{"name":"g"}}]},
			{"role":"tool","toolCallId":"0","name":"g","content":"G"},{"role":"tool","tool_call_id":"0","name":"f","content":"F"}]`, `
1 assistant call f
1 assistant call g
2 tool result g G <-2 unknown
3 tool result f F <-1 unknown`, ""},
		{"Bedrock", `[{"role":"user","content":[{"text":"Go."},{"image":{"format":"png","source":{"bytes":"DATA"}}}]},
			{"role":"assistant","content":[{"reasoningContent":{"reasoningText":{"text":"Plan."}}},{"text":""},
				{"toolUse":{"toolUseId":"a","name":"f","input":{"x":1}}},{"toolUse":{"toolUseId":"b","name":"g","input":{}}}]},
			{"role":"user","content":[{"toolResult":{"toolUseId":"b","content":[{"text":"No."}],"status":"error"}},
				{"toolResult":{"toolUseId":"a","content":[{"json":{"y":2}}]}},{"cachePoint":{"type":"default"}}]},
			{"role":"assistant","content":[{"text":"It is "},{"citationsContent":{"content":[{"text":"two."}]}}]}]`, `
1 user text Go.
1 user media image
2 assistant reasoning Plan.
2 assistant call f {"x":1}
2 assistant call g {}
3 tool result g No. <-5 failed
4 tool result f {"y":2} <-4 unknown
5 assistant text It is two.`, "It is two."},
		{"Gemini", `{"systemInstruction":{"parts":[{"text":"Be brief."}]},"contents":[{"role":"user","parts":[{"inlineData":{"mimeType":"audio/wav","data":"DATA"}}]},
			{"role":"model","parts":[{"text":"Plan.","thought":true},{"functionCall":{"name":"f","args":{"x":1}}}]},
			{"role":"user","parts":[{"functionResponse":{"name":"f","response":{"y":2}}}]}]}`, `
1 system text Be brief.
2 user media file audio/wav
3 assistant reasoning Plan.
3 assistant call f {"x":1}
4 tool result f {"y":2} <-4 unknown`, ""},
	} {
		got, ok := Read(jsontext.Value(strings.ReplaceAll(c.json, "DATA", data)))
		if !ok || outline(got) != c.want[1:] || got.FinalAnswer() != c.answer {
			t.Errorf("%s: %v, with the answer %q:\n%s", c.name, ok, got.FinalAnswer(), outline(got))
		}
	}
}

func TestOtherJSONIsNoConversation(t *testing.T) {
	for _, value := range []string{``, `null`, `[]`, `{}`, `"hi"`, `[1]`, `[null]`, `[{"role":"user","name":"a"}]`, `[{"role":"buyer","content":"x"}]`,
		`[{"type":"text","text":"x"}]`, `[{"role":"user","content":"x"},{"a":1}]`, `[{"role":"user","content":"x"}`, `{"messages":3}`} {
		if got, ok := Read(jsontext.Value(value)); ok {
			t.Errorf("%s was read as\n%s", value, outline(got))
		}
	}
}

func TestResultsFindTheCallsThatASearchFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	type call struct {
		id, tool       string
		turn, position int
	}
	for range 500 {
		var b Builder
		var waiting []call
		search := func(fits func(call) bool) (position int) {
			best := -1
			for i, c := range waiting {
				if fits(c) && (best < 0 || c.turn > waiting[best].turn) {
					best = i
				}
			}
			if best >= 0 {
				position = waiting[best].position
				waiting = slices.Delete(waiting, best, best+1)
			}
			return position
		}
		for range 40 {
			id, tool := []string{"", "a", "b"}[random.IntN(3)], []string{"", "f", "g"}[random.IntN(3)]
			switch random.IntN(4) {
			case 0:
				b.Begin(Assistant)
			case 1:
				want := search(func(c call) bool { return id != "" && c.id == id && c.tool == tool && tool != "" })
				if want == 0 {
					want = search(func(c call) bool { return id != "" && c.id == id })
				}
				if want == 0 {
					want = search(func(c call) bool { return (id == "" || c.id == "") && (tool == "" || tool == c.tool) })
				}
				if b.Answer(id, tool, "", Unknown); b.Parts[len(b.Parts)-1].Call != want {
					t.Fatalf("want call %d at the end of\n%s", want, outline(b.Parts))
				}
			default:
				b.Call(id, tool, id)
				waiting = append(waiting, call{id, tool, b.turn, len(b.Parts)})
			}
		}
	}
}

func TestWhatIsNotUnderstoodLeavesCallsUnknown(t *testing.T) {
	for message, calls := range map[string]string{
		`{"role":"assistant","content":[{"type":"tool-call","toolName":"f"}]}`:           "NaN",
		`{"role":"assistant","content":[{"function_call":"f"}]}`:                         "NaN",
		`{"role":"assistant","content":{"invoke":"f"}}`:                                  "NaN",
		`{"role":"assistant","tool_calls":"f()"}`:                                        "NaN",
		`{"role":"robot","content":"f()"}`:                                               "NaN",
		`{"type":"invocation"}`:                                                          "NaN",
		`{"role":"assistant","content":[{"type":"redacted_thinking"},{"type":"image"}]}`: "0",
		`{"role":"model","parts":[{"text":"","thoughtSignature":"QUJD"}]}`:               "0",
	} {
		c, _ := Read(jsontext.Value(`[{"role":"user","content":"Go."},` + message + `]`))
		if got := fmt.Sprint(c.Counts()); got != fmt.Sprintf("[{turns 2} {tool_calls %s} {failed_calls %[1]s} {repeated_calls %[1]s}]", calls) {
			t.Errorf("%s: %s", message, got)
		}
	}
}

func TestCounts(t *testing.T) {
	var b Builder
	b.Begin(User)
	b.Call("u", "f", `{"a":1,"b":2}`)
	b.Answer("u", "", "", Failed)
	for i, arguments := range []string{`{"a":1,"b":2}`, `{ "b": 2, "a": 1 }`, `{"a":9007199254740993}`, `{"a":9007199254740992}`, `{`, `{`} {
		b.Begin(Assistant)
		b.Call("", "f", arguments)
		b.Answer("", "", "", Worked+Outcome(i%2))
	}
	if got := fmt.Sprint(b.Parts.Counts()); got != "[{turns 7} {tool_calls 6} {failed_calls 3} {repeated_calls 2}]" {
		t.Error(got)
	}
	b.Call("", "g", `{`)
	b.Answer("", "", "", Unknown)
	if got := fmt.Sprint(b.Parts.Counts()); got != "[{turns 7} {tool_calls 7} {failed_calls NaN} {repeated_calls 2}]" {
		t.Error(got)
	}
}
