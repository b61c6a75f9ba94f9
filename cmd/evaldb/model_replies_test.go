package main

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"evaldb/internal/chatapi/chattest"
)

func TestEachKindOfReplyIsRecordedAsWhatItIs(t *testing.T) {
	var mended atomic.Bool
	m := newModelProject(t, 8, func(r chattest.Request) chattest.Response {
		switch n := firstNumber(r); {
		case n == 1:
			return r.End("It comes", "pause_turn")
		case n == 2:
			return r.End("It comes", "a_new_word")
		case n == 3:
			return chattest.Response{Status: 400, Body: `{"error": {"code": "content_filter", "message": "See rule 4"}}`}
		case n == 4:
			return chattest.Response{Status: 403, Body: `{"error": {"code": 403, "metadata": {"flagged_input": "Add 4"}}}`}
		case n == 5:
			return chattest.Response{Body: `{"choices": [{"finish_reason": "stop", "message": {"content": "6"}}],
				"usage": {"prompt_tokens": "6", "completion_tokens": 1.0, "total_tokens": 106, "cost": {"parts": []}}}`}
		case n == 6 && !mended.Load():
			return r.End("It comes", "insufficient_system_resource")
		case n == 7 && !mended.Load():
			return chattest.Response{Status: 403, Body: "Blocked"}
		}
		return adds(r)
	})
	m.write("r.yaml", "id: r\ndata: {materialization_id: sums}\n"+m.backend("prompt: 'Add {{input}}', retries: 0"))
	m.pays(10, "run", "r.yaml") // each of the two failures takes a probe
	m.wantRows("SELECT item, metric FROM scores WHERE run = 'r' AND metric IN ('cut_off', 'refused', 'empty') AND value = 1 ORDER BY 1",
		"q1,cut_off; q2,cut_off; q3,refused; q4,refused")
	m.wantRows("SELECT item FROM output_texts WHERE run = 'r' AND error IS NOT NULL ORDER BY 1", "q6; q7")
	m.wantRows("SELECT length(text) FROM output_texts WHERE run = 'r' AND item = 'q3'", "0")
	m.wantRows("SELECT metric, round(value, 6) FROM scores WHERE run = 'r' AND item = 'q5' AND metric IN ('cost_usd', 'output_tokens') ORDER BY 1",
		"cost_usd,0.206; output_tokens,100")
	mended.Store(true)
	m.pays(2, "run", "r.yaml")
	m.pays(0, "run", "r.yaml")
}

func TestABudgetCountsFragmentsAndOutlastsAFlaggedPrompt(t *testing.T) {
	var brokeOff atomic.Bool
	m := newModelProject(t, 3, func(r chattest.Request) chattest.Response {
		switch n := firstNumber(r); {
		case n == 0:
			return chattest.Response{Status: 400, Body: `{"error": {"code": "content_filter"}}`}
		case n == 1 && !brokeOff.Swap(true):
			fragment := r.End("It is going to", "error")
			fragment.Header = map[string]string{"Retry-After": "0"}
			return fragment
		}
		return adds(r)
	})
	m.wantIn(m.pays(4, "run", "r.yaml", "--jobs", "1", "--max-cost", "1"), "$0.042 spent") // a call costs 0.014
	m.wantRows("SELECT DISTINCT value FROM scores WHERE run = 'r' AND metric = 'output_tokens'", "4")
}

func TestAForbiddenKeyStopsARunAndRefusesNothing(t *testing.T) {
	m := newModelProject(t, 8, func(chattest.Request) chattest.Response {
		return chattest.Response{Status: 403, Body: `{"error": {"code": "unsupported_country_region_territory", "message": "Not in this region"}}`}
	})
	output, err := m.command("run", "r.yaml", "--jobs", "1").CombinedOutput()
	if m.wantIn(string(output), "Not in this region"); err == nil || m.Calls() != 2 {
		t.Errorf("%v after %d calls", err, m.Calls())
	}
	m.wantRows("SELECT count(*) FROM recordings WHERE name = 'r'", "0")
}

func TestAnAzureDeploymentIsAskedAndNoKeyIsStored(t *testing.T) {
	const key = "planted0123456789abcdef"
	m := newModelProject(t, 2, func(r chattest.Request) chattest.Response {
		if r.Header.Get("Api-Key") != key || !strings.HasSuffix(r.URL, "/chat/completions?api-version=2024-10-21") {
			return chattest.Response{Status: 401}
		}
		return r.Say("You sent " + key)
	})
	for query, works := range map[string]bool{"api-version=2024-10-21": true, "api-version=2024-10-21&api-key=" + key: false, "api-version=" + key: false} {
		m.write("r.yaml", fmt.Sprintf("id: r\ndata: {materialization_id: sums}\nbackend: {type: openai, model: small, base_url: '%s/openai/deployments/mine?%s'}\n", m.URL, query))
		cmd := m.command("run", "r.yaml")
		cmd.Env = append(cmd.Env, "AZURE_OPENAI_API_KEY="+key)
		if output, err := cmd.CombinedOutput(); (err == nil) != works || strings.Contains(string(output), key) {
			t.Errorf("%s: %v: %s", query, err, output)
		}
	}
	stored := m.run("sql", "SELECT text FROM text_values UNION ALL SELECT params FROM steps", "--format", "csv")
	if m.wantIn(stored, "api-version=2024-10-21", "You sent [secret]"); strings.Contains(stored, key) || m.Calls() != 2 {
		t.Errorf("after %d calls, the file has %s", m.Calls(), stored)
	}
}
