// Package chattest is a model server on loopback, for tests and benchmarks. It speaks both protocols.
package chattest

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Request is a question as the server received it.
type Request struct {
	Number         int    // counted from 1
	URL            string // its path and query
	Header         http.Header
	Model          string
	System, Prompt string
	Messages       jsontext.Value            // as they were sent
	Params         map[string]jsontext.Value // all its other fields
	anthropic      bool
}

// Response is what the server sends.
type Response struct {
	Status int // 200 if unset
	Header map[string]string
	Body   string
}

// Say is a finished reply in the request's protocol, from the model that it names. A word is a token.
func (r Request) Say(text string) Response {
	if r.anthropic {
		return r.End(text, "end_turn")
	}
	return r.End(text, "stop")
}

// End is a reply with the given stop reason.
func (r Request) End(text, reason string) Response {
	type object = map[string]any
	in, out := len(strings.Fields(r.System+" "+r.Prompt)), len(strings.Fields(text))
	reply := object{
		"model": r.Model, "usage": object{"prompt_tokens": in, "completion_tokens": out},
		"choices": []object{{"finish_reason": reason, "message": object{"role": "assistant", "content": text}}},
	}
	if r.anthropic {
		reply = object{
			"model": r.Model, "usage": object{"input_tokens": in, "output_tokens": out},
			"stop_reason": reason, "content": []object{{"type": "text", "text": text}},
		}
	}
	body, _ := json.Marshal(reply)
	return Response{Body: string(body)}
}

// Call is a reply that calls a tool, after any reasoning and words. The arguments are JSON.
func (r Request) Call(reasoning, text, tool, arguments string) Response {
	type object = map[string]any
	message := object{"role": "assistant", "content": nil, "reasoning": reasoning,
		"tool_calls": []object{{"id": "c1", "type": "function", "function": object{"name": tool, "arguments": arguments}}}}
	var blocks []object
	if reasoning != "" {
		blocks = append(blocks, object{"type": "thinking", "thinking": reasoning, "signature": "s"})
	}
	if text != "" {
		message["content"], blocks = text, append(blocks, object{"type": "text", "text": text})
	}
	reply := object{"choices": []object{{"finish_reason": "tool_calls", "message": message}}}
	if r.anthropic {
		reply = object{"stop_reason": "tool_use", "content": append(blocks, object{"type": "tool_use", "id": "c1", "name": tool, "input": jsontext.Value(arguments)})}
	}
	body, _ := json.Marshal(reply)
	return Response{Body: string(body)}
}

// Server counts the questions that it gets.
type Server struct {
	*httptest.Server
	calls atomic.Int64
}

// Calls is the number of questions so far.
func (s *Server) Calls() int { return int(s.calls.Load()) }

// Start serves each question with respond, which is called concurrently. The caller closes the server.
func Start(respond func(Request) Response) *Server {
	s := &Server{}
	serve := func(w http.ResponseWriter, r *http.Request) {
		var sent struct {
			Model    string                    `json:"model"`
			System   string                    `json:"system"`
			Messages jsontext.Value            `json:"messages"`
			Params   map[string]jsontext.Value `json:",embed"`
		}
		if err := json.UnmarshalRead(r.Body, &sent); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		request := Request{
			Number: int(s.calls.Add(1)), URL: r.URL.RequestURI(), Header: r.Header, Model: sent.Model, System: sent.System, Messages: sent.Messages, Params: sent.Params,
			anthropic: strings.HasSuffix(r.URL.Path, "/messages"),
		}
		var messages []struct {
			Role    string `json:"role"`
			Content any    `json:"content"`
		}
		json.Unmarshal(sent.Messages, &messages)
		for _, message := range messages {
			if text, _ := message.Content.(string); message.Role == "system" {
				request.System = text
			} else {
				request.Prompt = text
			}
		}
		response := respond(request)
		w.Header().Set("Content-Type", "application/json")
		for name, value := range response.Header {
			w.Header().Set(name, value)
		}
		w.WriteHeader(max(response.Status, http.StatusOK))
		w.Write([]byte(response.Body))
	}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", serve)
	routes.HandleFunc("POST /v1/messages", serve)
	routes.HandleFunc("POST /openai/deployments/{name}/chat/completions", serve)
	s.Server = httptest.NewServer(routes)
	return s
}
