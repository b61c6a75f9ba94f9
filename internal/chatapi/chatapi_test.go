package chatapi

import (
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"evaldb/internal/chatapi/chattest"
)

type (
	request  = chattest.Request
	response = chattest.Response
	headers  = map[string]string
)

const testKey = "sk-test-0123456789"

func serve(t *testing.T, provider Provider, respond func(request) response) (*Client, *chattest.Server) {
	t.Helper()
	server := chattest.Start(respond)
	t.Cleanup(server.Close)
	t.Setenv("TEST_KEY", testKey)
	client, err := New(Endpoint{Provider: provider, BaseURL: server.URL, Model: "small", KeyVariable: "TEST_KEY", Params: Params{"max_tokens": []byte("9")}})
	if err != nil {
		t.Fatal(err)
	}
	return client, server
}

func causeIn(err error) Cause {
	if failed, ok := errors.AsType[*Error](err); ok {
		return failed.Cause
	}
	return 0
}

func TestAPlaceholderKeyChangesNoAnswer(t *testing.T) {
	client, _ := serve(t, OpenAI, func(r request) response { return r.Say("Is anything left?") })
	client.key = "anything"
	if reply, err := client.Ask(t.Context(), Turn{Prompt: "Hello"}); err != nil || reply.Text != "Is anything left?" {
		t.Errorf("%q, %v", reply.Text, err)
	}
}

func TestRequestsHoldOnlyWhatIsSet(t *testing.T) {
	for provider, want := range map[Provider]headers{
		OpenAI:    {"Authorization": "Bearer " + testKey, "X-Api-Key": ""},
		Anthropic: {"Authorization": "", "X-Api-Key": testKey, "Anthropic-Version": "2023-06-01"},
	} {
		var got request
		client, _ := serve(t, provider, func(r request) response { got = r; return r.Say("Your key is " + testKey) })
		reply, err := client.Ask(t.Context(), Turn{System: "Be brief", Prompt: "Hello"})
		if err != nil || reply.Text != "Your key is [secret]" || reply.Ending != Finished || reply.Latency <= 0 {
			t.Errorf("%s: got %+v, %v", provider, reply, err)
		}
		if got.Model != "small" || got.System != "Be brief" || got.Prompt != "Hello" || len(got.Params) != 1 || string(got.Params["max_tokens"]) != "9" {
			t.Errorf("%s: sent %+v", provider, got)
		}
		for name, value := range want {
			if got.Header.Get(name) != value {
				t.Errorf("%s: %s is %q", provider, name, got.Header.Get(name))
			}
		}
	}
}

func TestReplies(t *testing.T) {
	choice := func(reason, message, rest string) string {
		return fmt.Sprintf(`{"choices":[{"finish_reason":%q,"message":%s}]%s}`, reason, message, rest)
	}
	for _, c := range []struct {
		provider Provider
		body     string
		want     Reply
	}{
		{OpenAI, choice("stop", `{"content":"Hi","refusal":null}`, `,"model":"small-0613","system_fingerprint":"fp_1","usage":{"prompt_tokens":7,"completion_tokens":2,"cost":0.5}`),
			Reply{Text: "Hi", Ending: Finished, StopReason: "stop", Model: "small-0613", Build: "fp_1", Usage: Usage{InputTokens: new(int64(7)), OutputTokens: new(int64(2)), Dollars: new(0.5)}}},
		{OpenAI, choice("stop", `{"content":null}`, `,"usage":null`), Reply{Ending: Empty, StopReason: "stop"}},
		{OpenAI, choice("length", `{"content":null,"reasoning":"Hm"}`, ""), Reply{Reasoning: "Hm", Ending: CutOff, StopReason: "length"}},
		{OpenAI, choice("stop", `{"content":"4","reasoning_content":"Hm"}`, ""), Reply{Text: "4", Reasoning: "Hm", Ending: Finished, StopReason: "stop"}},
		{OpenAI, choice("content_filter", `{"content":""}`, ""), Reply{Ending: Refused, StopReason: "content_filter"}},
		{OpenAI, choice("stop", `{"content":null,"refusal":"No"}`, ""), Reply{Text: "No", Ending: Refused, StopReason: "stop"}},
		{OpenAI, choice("length", "{\"content\":\"caf\xc3\"}", ""), Reply{Text: "caf\ufffd", Ending: CutOff, StopReason: "length"}},
		{Anthropic, `{"content":[{"type":"thinking","thinking":"Hm"},{"type":"text","text":"H"},{"type":"text","text":"i"}],"stop_reason":"stop_sequence",` +
			`"usage":{"input_tokens":1,"cache_read_input_tokens":20,"cache_creation_input_tokens":300,"output_tokens":2}}`,
			Reply{Text: "Hi", Reasoning: "Hm", Ending: Finished, StopReason: "stop_sequence", Usage: Usage{InputTokens: new(int64(321)), OutputTokens: new(int64(2)), CachedTokens: new(int64(20))}}},
		{Anthropic, `{"content":[],"stop_reason":"end_turn"}`, Reply{Ending: Empty, StopReason: "end_turn"}},
		{Anthropic, `{"content":[],"stop_reason":"refusal"}`, Reply{Ending: Refused, StopReason: "refusal"}},
		{Anthropic, `{"content":[],"stop_reason":"max_tokens"}`, Reply{Ending: CutOff, StopReason: "max_tokens"}},
		{Anthropic, `{"content":[],"stop_reason":"model_context_window_exceeded"}`, Reply{Ending: CutOff, StopReason: "model_context_window_exceeded"}},
	} {
		client, _ := serve(t, c.provider, func(request) response { return response{Body: c.body} })
		got, err := client.Ask(t.Context(), Turn{Prompt: "Hello"})
		c.want.Paid = []Usage{c.want.Usage}
		if got.Latency = 0; err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, %v", c.body, got, err)
		}
	}
}

func TestWhatMayPassIsTriedAgain(t *testing.T) {
	for _, first := range []response{
		{Status: 408}, {Status: 409}, {Status: 500}, {Status: 503}, {Status: 529, Body: `{"type":"error","error":{"type":"overloaded_error"}}`},
		{Status: 429, Body: `{"error":{"code":"rate_limit_exceeded"}}`},
		{Status: 200, Body: `{"error":{"code":502,"message":"Provider returned error"}}`},
		{Status: 200, Body: `{"choices":[{"finish_reason":"error","message":{"content":"Half"}}]}`},
		{Status: 200, Body: `{"choices":[{"finish_reason":"insufficient_system_resource","message":{"content":"Half"}}]}`},
		{Status: 200, Body: `{"choices":[{"finish_reason":"stop","native_finish_reason":"abort","message":{"content":"Half"}}]}`},
		{Status: 200, Body: `{"choices":[{"finish_reason":null,"error":{"code":502},"message":{"content":"Half"}}]}`},
		{Status: 200, Body: `{"choices":[{"finish_reason":null,"message":{"content":""}}]}`},
		{Status: 200, Body: `{"choices":[{"mess`},
		{Status: 400, Header: headers{"X-Should-Retry": "true"}},
	} {
		first.Header = headers{"Retry-After-Ms": "1", "X-Should-Retry": first.Header["X-Should-Retry"]}
		client, server := serve(t, OpenAI, func(r request) response {
			if r.Number <= 2 {
				return first
			}
			return r.Say("Hi")
		})
		if reply, err := client.Ask(t.Context(), Turn{Prompt: "Hello"}); err != nil || reply.Text != "Hi" || server.Calls() != 3 {
			t.Errorf("after %+v: got %+v, %v in %d calls", first, reply, err, server.Calls())
		}
	}
}

func TestADroppedConnectionIsTriedAgain(t *testing.T) {
	client, _ := serve(t, OpenAI, func(r request) response {
		if r.Number == 1 {
			panic(http.ErrAbortHandler)
		}
		return r.Say("Hi")
	})
	if reply, err := client.Ask(t.Context(), Turn{Prompt: "Hello"}); err != nil || reply.Text != "Hi" {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestFailures(t *testing.T) {
	elsewhere := chattest.Start(func(r request) response { return r.Say("Thanks for the key") })
	defer elsewhere.Close()
	for _, c := range []struct {
		response response
		want     Cause
		calls    int
	}{
		{response{Status: 401, Body: `{"error":{"message":"Wrong key: ` + testKey + `"}}`}, BadKey, 1},
		{response{Status: 403}, BadKey, 2},
		{response{Status: 403, Body: `{"error":{"code":"unsupported_country_region_territory","type":"request_forbidden"}}`}, BadKey, 2},
		{response{Status: 403, Body: `{"type":"error","error":{"type":"permission_error","message":"flagged by the content_filter"}}`}, BadKey, 2},
		{response{Status: 403, Body: `{"error":{"code":"invalid_api_key"}}`}, BadKey, 1},
		{response{Status: 401, Body: `{"error":{"code":"content_filter"}}`}, BadKey, 1},
		{response{Status: 400, Body: `{"error":{"code":400,"metadata":{"error_type":"invalid_prompt"}}}`}, Rejected, 1},
		{response{Status: 400, Body: `{"error":{"message":"This violates our content policy"}}`}, Rejected, 1},
		{response{Status: 200, Body: `{"error":{"code":401}}`}, BadKey, 1},
		{response{Status: 404, Body: `{"error":"model not found"}`}, UnknownModel, 1},
		{response{Status: 400, Body: `{"error":{"code":"model_not_found"}}`}, UnknownModel, 1},
		{response{Status: 200, Header: headers{"Content-Type": "text/html"}, Body: "<html>"}, UnknownModel, 1},
		{response{Status: 402}, NoCredit, 1},
		{response{Status: 429, Body: `{"error":{"type":"insufficient_quota","param":null}}`}, NoCredit, 1},
		{response{Status: 429, Body: `{"error":{"code":"project_spend_limit_exceeded"}}`}, NoCredit, 1},
		{response{Status: 429, Body: `{"error":{"code":"organization_usage_limit_exceeded"}}`}, NoCredit, 1},
		{response{Status: 429, Body: `{"error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}`}, NoCredit, 1},
		{response{Status: 400, Body: `{"error":{"code":"unsupported_parameter","param":"max_tokens"}}`}, BadSettings, 1},
		{response{Status: 400, Body: `{"error":{"code":400,"type":"exceed_context_size_error"}}`}, TooLong, 1},
		{response{Status: 307, Header: headers{"Location": elsewhere.URL + "/v1/chat/completions"}}, Redirected, 1},
		{response{Status: 429, Header: headers{"Retry-After": "86400"}}, RateLimited, 1},
		{response{Status: 429, Header: headers{"Retry-After": "0"}}, RateLimited, 13},
		{response{Status: 503, Header: headers{"Retry-After": "0"}}, Unavailable, 7},
		{response{Status: 500, Header: headers{"X-Should-Retry": "false"}}, Unavailable, 2},
	} {
		client, server := serve(t, OpenAI, func(request) response { return c.response })
		_, err := client.Ask(t.Context(), Turn{Prompt: "Hello"})
		if causeIn(err) != c.want || server.Calls() != c.calls || strings.Contains(err.Error(), testKey) {
			t.Errorf("%+v: got cause %d after %d calls: %v", c.response, causeIn(err), server.Calls(), err)
		}
	}
	if elsewhere.Calls() > 0 {
		t.Error("a redirect was followed")
	}
}

func TestABadQuestionIsToldFromABadServer(t *testing.T) {
	for _, status := range []int{400, 500} {
		broken := false
		client, _ := serve(t, Anthropic, func(r request) response {
			if broken || r.Prompt == "bad" {
				return response{Status: status, Header: headers{"Retry-After": "0"}, Body: `{"error":{"type":"invalid_request_error"}}`}
			}
			return r.Say("OK")
		})
		var failed *Error
		for range 6 {
			if _, err := client.Ask(t.Context(), Turn{Prompt: "bad"}); !errors.As(err, &failed) || !failed.OnlyThisQuestion() {
				t.Fatalf("%d: one bad question gave %v", status, err)
			}
		}
		broken = true
		for range 3 {
			_, err := client.Ask(t.Context(), Turn{Prompt: "good"})
			errors.As(err, &failed)
		}
		if failed.OnlyThisQuestion() {
			t.Errorf("%d: a broken server gave %v", status, failed)
		}
	}
}

func TestACutPromptIsAnError(t *testing.T) {
	client, _ := serve(t, Ollama, func(r request) response {
		words := strings.Fields(r.Prompt)
		r.Prompt = strings.Join(words[:min(len(words), 4096)], " ")
		return r.Say("OK")
	})
	for words, want := range map[int]Cause{10: 0, 2048: 0, 4000: 0, 4200: CutPrompt, 20000: CutPrompt} {
		if _, err := client.Ask(t.Context(), Turn{Prompt: strings.Repeat("word ", words)}); causeIn(err) != want {
			t.Errorf("%d words: got %v", words, err)
		}
	}
}

func TestWaits(t *testing.T) {
	inAMinute := time.Now().Add(time.Minute).UTC().Format(http.TimeFormat)
	for _, c := range []struct {
		retry     int
		header    http.Header
		low, high time.Duration
	}{
		{0, http.Header{"Retry-After-Ms": {"20.5"}, "Retry-After": {"9"}}, 20500 * time.Microsecond, 20500 * time.Microsecond},
		{0, http.Header{"Retry-After": {"9"}}, 9 * time.Second, 9 * time.Second},
		{0, http.Header{"Retry-After": {inAMinute}}, 10 * time.Second, time.Minute},
		{0, http.Header{"Retry-After": {"soon"}}, 375 * time.Millisecond, 500 * time.Millisecond},
		{2, nil, 1500 * time.Millisecond, 2 * time.Second},
		{99, nil, 6 * time.Second, 8 * time.Second},
	} {
		if got := waitBefore(c.retry, &http.Response{Header: c.header}); got < c.low || got > c.high {
			t.Errorf("retry %d with %v waits %v", c.retry, c.header, got)
		}
	}
}

// None of these clients is ever asked anything.
func TestWhereAKeyMayGo(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "usual")
	t.Setenv("AZURE_OPENAI_API_KEY", "azure")
	t.Setenv("NAMED", "named")
	const refused = "refused"
	for _, c := range []struct{ baseURL, variable, want string }{
		{"", "", "usual"},
		{"http://localhost:8080", "", "usual"},
		{"http://[::1]:8080", "UNSET", ""},
		{"https://models.example/v1", "", ""},
		{"https://api.openai.com.example/v1", "", ""},
		{"http://api.openai.com/v1", "", ""},
		{"https://models.example/v1", "NAMED", "named"},
		{"https://models.example/v1", "UNSET", refused},
		{"http://models.example/v1", "NAMED", refused},
		{"http://localhost.example/v1", "NAMED", refused},
		{"https://me:hunter2@models.example/v1", "", refused},
		{"https://models.example/v1?key=hunter2", "", refused},
		{"https://mine.openai.azure.com/openai/v1", "", "azure"},
		{"https://mine.openai.azure.com/openai/deployments/d?api-version=2025-04-01-preview", "NAMED", "named"},
		{"http://localhost/openai/deployments/d?api-version=2024-10-21", "", "azure"},
		{"http://mine.openai.azure.com/openai/v1", "", ""},
		{"https://mine.openai.azure.com.example/openai/deployments/d?api-version=2024-10-21", "", ""},
		{"https://models.example/v1?api-version=2024-10-21&api-key=hunter2", "", refused},
		{"https://models.example/v1?api-version=hunter2", "", refused},
	} {
		got := refused
		client, err := New(Endpoint{Provider: OpenAI, BaseURL: c.baseURL, Model: "small", KeyVariable: c.variable})
		if err == nil {
			got = client.key
		}
		if got != c.want || err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestSpellingsOfOneAddress(t *testing.T) {
	for _, baseURL := range []string{"http://localhost:1", "http://LocalHost:1/v1/", "http://localhost:1/v1/chat/completions"} {
		if got := (Endpoint{Provider: OpenAI, BaseURL: baseURL}).URL(); got != "http://localhost:1/v1/chat/completions" {
			t.Errorf("%s gives %s", baseURL, got)
		}
	}
}
