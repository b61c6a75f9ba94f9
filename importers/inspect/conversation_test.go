package inspect

import (
	"archive/zip"
	"path/filepath"
	"strings"
	"testing"

	"evaldb/importers/intake"
	"evaldb/internal/testenv"
)

func TestEveryLayoutGivesTheSameConversation(t *testing.T) {
	const (
		sample   = `{"id":1,"input":"a","limit":{"type":"message"},"scores":{"s":{"value":"I","explanation":"Unfinished."}},`
		question = `{"role":"user","content":"a"}`
		call     = `{"role":"assistant","content":[{"type":"reasoning","reasoning":"CIPHER","redacted":true,"summary":"Plan."},{"type":"tool_use","id":"w","name":"search","arguments":"q","result":"Hit."}],
			"tool_calls":[{"id":"a","function":"f","arguments":{"x":"attachment://0"}},{"id":"b","function":"g","arguments":{}}]}`
		results = `{"id":"m1","role":"tool","tool_call_id":"a","function":"f","content":"attachment://0"},{"id":"m2","role":"tool","tool_call_id":"b","function":"g","content":"","error":{"type":"timeout","message":"Late."}}`
	)
	b := newBench(t)
	b.Import(b.File("log.json", strings.TrimSuffix(testHeader, "}")+`,"samples":[`+sample+`"attachments":{"0":"Whole."},"messages":[`+question+","+call+","+results+"]}]}"), intake.Options{})
	b.Want("SELECT kind, size, call, failed FROM parts JOIN texts ON texts.id = text_id ORDER BY position",
		"text|1||; reasoning|5||; call|1||; result|4|3|0; call|14||; call|2||; result|6|5|0; result|5|6|1; end|13||")
	b.Want("SELECT metric, kind, repeat, size FROM remarks JOIN texts ON texts.id = text_id", "s|explanation|0|11")
	b.Want("SELECT metric, value FROM scores WHERE metric LIKE '%calls' ORDER BY 1", "failed_calls|1; repeated_calls|0; tool_calls|3")

	chunked := func(spans string) string {
		return zipped(t, zip.Deflate, headerMember, testHeader, "samples/1_epoch_1/sample.json", sample+`"message_refs":`+spans+"}", "samples/1_epoch_1/attachments/0.json", `["Whole."]`,
			"samples/1_epoch_1/messages/0.json", "["+question+`,{"role":"user","content":"A grader's."}]`, "samples/1_epoch_1/messages/2.json", "["+call+","+results+"]")
	}
	if status := b.Import(b.File("log.eval", chunked("[[0,1],[2,5]]")), intake.Options{})[0].Status(); status != "unchanged" {
		t.Error(status)
	}
	b.Want("SELECT count(*) FROM remarks", "1")
	if _, err := b.Try(b.File("cut.eval", chunked("[[0,6]]")), intake.Options{}); err == nil || !strings.Contains(err.Error(), "lacks some of its messages") {
		t.Error(err)
	}
}

func TestBrowserLog(t *testing.T) {
	b := newBench(t)
	b.Import(filepath.Join(testenv.Data(t, "conversations"), "2025-05-12T20-27-36-04-00_browser.json"), intake.Options{})
	b.Want("SELECT metric, value FROM scores WHERE metric IN ('turns', 'tool_calls', 'failed_calls') ORDER BY 1", "failed_calls|0; tool_calls|4; turns|10")
	// The sizes of web_browser_go and web_browser_click.
	b.Want("SELECT size FROM parts JOIN texts ON texts.id = tool_id WHERE kind = 'call' ORDER BY position", "14; 17; 17; 17")
	b.Want("SELECT metric, kind FROM remarks", "includes|explanation")
}
