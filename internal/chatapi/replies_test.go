package chatapi

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// The bodies in this file are model-written, in the shapes that the vendors' SDKs declare.

func ask(t *testing.T, provider Provider, sent response) (Reply, int, error) {
	t.Helper()
	client, server := serve(t, provider, func(request) response { return sent })
	defer server.Close()
	reply, err := client.Ask(t.Context(), Turn{Prompt: "Hello"})
	return reply, server.Calls(), err
}

// spell gives input, cached and output tokens and dollars, with ? for what is unknown.
func spell(calls ...Usage) string {
	var words []string
	for _, u := range calls {
		words = append(words, strings.Join([]string{orUnknown(u.InputTokens), orUnknown(u.CachedTokens), orUnknown(u.OutputTokens), orUnknown(u.Dollars)}, " "))
	}
	return strings.Join(words, "; ")
}

func orUnknown[T int64 | float64](x *T) string {
	if x == nil {
		return "?"
	}
	return fmt.Sprint(*x)
}

func TestUsage(t *testing.T) {
	const plain = `"prompt_tokens":10,"completion_tokens":2,`
	for usage, want := range map[string]string{
		`"prompt_tokens":"10","completion_tokens":2.0,"cost":"0.5"`:  "10 ? 2 0.5",
		`"prompt_tokens":-1,"completion_tokens":2.5,"cost":-1`:       "? ? ? ?",
		`"prompt_tokens":{"n":1},"completion_tokens":[2],"cost":NaN`: "? ? ? ?",
		`"prompt_tokens":1e999,"completion_tokens":null,"cost":true`: "? ? ? ?",
		`"prompt_tokens":0,"completion_tokens":0,"total_tokens":0`:   "? ? ? ?",
		`"completion_tokens":2,"total_tokens":12`:                    "? ? 2 ?",
		`"prompt_tokens":10,"total_tokens":10`:                       "10 ? 0 ?",
		`"prompt_tokens":10,"total_tokens":0`:                        "10 ? ? ?",
		`"input_tokens":10,"output_tokens":2`:                        "10 ? 2 ?",

		plain + `"total_tokens":1010`: "10 ? 1000 ?",
		plain + `"total_tokens":3`:    "10 ? 2 ?",
		plain + `"total_tokens":112,"completion_tokens_details":{"reasoning_tokens":100}`: "10 ? 102 ?",
		plain + `"total_tokens":12,"completion_tokens_details":{"reasoning_tokens":1}`:    "10 ? 2 ?",
		plain + `"total_tokens":12,"reasoning_tokens":700`:                                "10 ? 700 ?",

		plain + `"total_tokens":12,"prompt_tokens_details":{"cached_tokens":8}`: "10 8 2 ?",
		plain + `"prompt_cache_hit_tokens":8`:                                   "10 8 2 ?",
		plain + `"total_tokens":92,"cache_read_input_tokens":80`:                "90 80 2 ?",
		plain + `"prompt_tokens_details":{"cached_tokens":80}`:                  "10 ? 2 ?",

		plain + `"cost":0`: "10 ? 2 0",
		plain + `"cost":{"request_cost":0.005,"total_cost":0.006}`:                          "10 ? 2 0.006",
		plain + `"cost":{"currency":"EUR","total_cost":0.006}`:                              "10 ? 2 ?",
		plain + `"cost_in_usd_ticks":25000000`:                                              "10 ? 2 0.0025",
		plain + `"estimated_cost":0.25`:                                                     "10 ? 2 0.25",
		plain + `"cost":1,"cost_details":{"upstream_inference_cost":1}`:                     "10 ? 2 1",
		plain + `"cost":0.25,"is_byok":true,"cost_details":{"upstream_inference_cost":5}`:   "10 ? 2 5.25",
		plain + `"cost":0,"is_byok":true,"cost_details":{"upstream_inference_cost":null}`:   "10 ? 2 ?",
		`"input_tokens":0,"cache_read_input_tokens":9,"cache_creation_input_tokens":null`:   "9 9 ? ?",
		`"input_tokens":1,"cache_read_input_tokens":"many","output_tokens":2,"cost":"free"`: "? ? 2 ?",
	} {
		reply, calls, err := ask(t, OpenAI, response{Body: `{"choices":[{"finish_reason":"stop","message":{"content":"NaN \" NaN"}}],"usage":{` + usage + `}}`})
		if got := spell(reply.Usage); got != want || spell(reply.Paid...) != want || err != nil || calls != 1 || reply.Text != `NaN " NaN` {
			t.Errorf("%s: got %s, want %s; %q after %d calls, %v", usage, got, want, reply.Text, calls, err)
		}
	}
}

func TestNoSideFieldVoidsAReply(t *testing.T) {
	odd := []string{`null`, `true`, `-3`, `0.5`, `1e999`, `-Infinity`, `""`, `"x"`, `[]`, `[null,[1]]`, `{}`, `{"a":1,"a":2}`, `{"total_cost":[]}`}
	random := rand.New(rand.NewPCG(1, 2))
	for provider, shape := range map[Provider]string{
		OpenAI: `{"model":@,"system_fingerprint":@,"error":@,"choices":[{"index":@,"logprobs":@,"native_finish_reason":@,"finish_reason":"stop",` +
			`"message":{"role":@,"reasoning":@,"reasoning_content":@,"content":[{"type":"image","text":@},{"type":"text","text":"4"},"2"]}}],"usage":#}`,
		Anthropic: `{"model":@,"stop_sequence":@,"stop_reason":"end_turn","content":[{"type":"thinking","thinking":@},{"type":"text","text":"42","citations":@}],"usage":#}`,
	} {
		var body string
		client, server := serve(t, provider, func(request) response { return response{Body: body} })
		for i := range 200 {
			body = strings.Replace(shape, "#", []string{"@", `{"prompt_tokens":@,"completion_tokens":@,"total_tokens":@,"input_tokens":@,` +
				`"output_tokens":@,"cache_read_input_tokens":@,"prompt_tokens_details":@,"cost":@}`}[i%2], 1)
			for strings.Contains(body, "@") {
				body = strings.Replace(body, "@", odd[random.IntN(len(odd))], 1)
			}
			reply, err := client.Ask(t.Context(), Turn{Prompt: "Hello"})
			if err != nil || reply.Text != "42" || reply.Ending != Finished || server.Calls() != i+1 || reply.Usage.InputTokens != nil || reply.Usage.OutputTokens != nil {
				t.Fatalf("%s: got %+v, %v", body, reply, err)
			}
		}
	}
}

func TestOnlyAKnownReasonIsFinished(t *testing.T) {
	for want, reasons := range map[Ending][]string{
		Finished: {"stop", "end_turn", "stop_sequence", "eos", "eos_token", "COMPLETE", "STOP"},
		CutOff:   {"length", "model_length", "MAX_TOKENS", "pause_turn", "tool_use", "tool_calls", "repetition", "stopped_early", ""},
		Refused:  {"content_filter", "content_filter: RECITATION", "refusal", "SAFETY", "guardrail_intervened"},
	} {
		for _, provider := range []Provider{OpenAI, Anthropic} {
			client, _ := serve(t, provider, func(r request) response { return r.End("So far", r.Prompt) })
			for _, reason := range reasons {
				if reply, err := client.Ask(t.Context(), Turn{Prompt: reason}); err != nil || reply.Ending != want || reply.Text != "So far" || reply.StopReason != reason {
					t.Errorf("%s, %q: got %+v, %v", provider, reason, reply, err)
				}
			}
		}
	}
	for choice, want := range map[string]Ending{
		`"finish_reason":"length"`:                                                                                  CutOff,
		`"finish_reason":{"type":"stop"},"message":{"content":"4"}`:                                                 CutOff,
		`"finish_reason":"stop","message":{"content":"Let me look","tool_calls":[{"id":"1"}]}`:                      CutOff,
		`"finish_reason":"stop","message":{"content":"4","tool_calls":[],"refusal":false}`:                          Finished,
		`"finish_reason":"stop","message":{"content":{"sum":4}}`:                                                    Finished,
		`"finish_reason":"stop","message":{"content":[{"type":"refusal","refusal":"No"}]}`:                          Refused,
		`"finish_reason":"stop","native_finish_reason":"pause_turn","message":{"content":"4"}`:                      CutOff,
		`"finish_reason":"stop","native_finish_reason":"completed","message":{"content":"4"}`:                       Finished,
		`"finish_reason":"stop","provider_specific_fields":{"native_finish_reason":"MALFORMED_RESPONSE"},"text":""`: CutOff,
	} {
		if reply, _, err := ask(t, OpenAI, response{Body: `{"choices":[{` + choice + `}]}`}); err != nil || reply.Ending != want {
			t.Errorf("%s: got %+v, %v", choice, reply, err)
		}
	}
}

func TestAFlaggedPromptIsARefusal(t *testing.T) {
	for _, c := range []struct {
		status             int
		body, reason, paid string
	}{
		{400, `{"error":{"code":"content_filter","type":null,"status":400,"message":"Filtered, see page 4"}}`, "content_filter", ""},
		{400, `{"error":{"code":"BadRequest","innererror":{"code":"ResponsibleAIPolicyViolation"}}}`, "ResponsibleAIPolicyViolation", ""},
		{400, `{"error":{"code":"invalid_prompt","type":"invalid_request_error"}}`, "invalid_prompt", ""},
		{400, `{"error":{"code":400,"type":"content_filter"}}`, "content_filter", ""},
		{400, `{"error":{"code":400,"metadata":{"raw":"{\"error\":{\"code\":\"cyber_policy\"}}"}}}`, "cyber_policy", ""},
		{403, `{"error":{"code":403,"metadata":{"reasons":["violence"],"flagged_input":"Hello"}}}`, "moderation", ""},
		{200, `{"error":{"code":403,"metadata":{"error_type":"content_policy_violation"}}}`, "content_policy_violation", ""},
		{200, `{"choices":[{"finish_reason":"error","error":{"code":403,"metadata":{"error_type":"refusal"}}}],"usage":{"cost":1}}`, "refusal", "? ? ? 1"},
		{200, `{"choices":[{"finish_reason":"content_filter: SPII"}],"usage":{"prompt_tokens":9,"total_tokens":9}}`, "content_filter: SPII", "9 ? 0 ?"},
	} {
		reply, calls, err := ask(t, OpenAI, response{Status: c.status, Body: c.body})
		if err != nil || calls != 1 || reply.Ending != Refused || reply.Text != "" || reply.StopReason != c.reason || spell(reply.Paid...) != c.paid {
			t.Errorf("%s: got %+v after %d calls, %v", c.body, reply, calls, err)
		}
	}
}

func TestEveryPaidCallIsReported(t *testing.T) {
	soon := func(r response) response { r.Header = headers{"Retry-After": "0"}; return r }
	client, _ := serve(t, OpenAI, func(r request) response {
		switch {
		case r.Number == 1:
			return soon(response{Status: 503})
		case r.Number == 2 || r.Prompt == "Always breaks off":
			return soon(r.End("a b c d", "error"))
		case r.Prompt == "Not allowed":
			return response{Status: 403, Body: "<html>Blocked</html>"}
		}
		return r.Say("OK")
	})
	client.endpoint.Retries = new(2)
	for _, c := range []struct {
		prompt, paid, usage string
		cause               Cause
	}{
		{"Hello", "1 ? 4 ?; 1 ? 1 ?", "1 ? 1 ?", 0},
		{"Always breaks off", "3 ? 4 ?; 3 ? 4 ?; 3 ? 4 ?; 2 ? 1 ?", "? ? ? ?", Rejected},
		{"Not allowed", "2 ? 1 ?", "? ? ? ?", Rejected},
	} {
		reply, err := client.Ask(t.Context(), Turn{Prompt: c.prompt})
		if causeIn(err) != c.cause || spell(reply.Paid...) != c.paid || spell(reply.Usage) != c.usage {
			t.Errorf("%s: paid %s, and used %s: %v", c.prompt, spell(reply.Paid...), spell(reply.Usage), err)
		}
	}

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	client, _ = serve(t, OpenAI, func(r request) response {
		if r.Number == 1 {
			return soon(r.End("a b", "abort"))
		}
		interrupt()
		return response{Status: 503}
	})
	if reply, err := client.Ask(ctx, Turn{Prompt: "Hello"}); !errors.Is(err, context.Canceled) || spell(reply.Paid...) != "1 ? 2 ?" {
		t.Errorf("an interrupted question paid %s: %v", spell(reply.Paid...), err)
	}
}

func TestAnAzureDeployment(t *testing.T) {
	const path, token = "/openai/deployments/mine/chat/completions?api-version=2024-10-21", "eyJhead.claims.signature"
	var got request
	_, server := serve(t, OpenAI, func(r request) response { got = r; return r.Say("Hi") })
	for _, c := range []struct{ address, key, apiKey, authorization string }{
		{path, testKey, testKey, ""},
		{"/openai/deployments/mine/?api-version=2024-10-21", token, "", "Bearer " + token},
	} {
		t.Setenv("AZURE_OPENAI_API_KEY", c.key)
		client, err := New(Endpoint{Provider: OpenAI, BaseURL: server.URL + c.address, Model: "small"})
		if err == nil {
			_, err = client.Ask(t.Context(), Turn{Prompt: "Hello"})
		}
		if err != nil || got.URL != path || got.Header.Get("Api-Key") != c.apiKey || got.Header.Get("Authorization") != c.authorization {
			t.Errorf("%s: sent %+v, %v", c.address, got, err)
		}
	}
}
