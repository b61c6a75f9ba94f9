package chatapi

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/internal/fault"
)

// failure is an attempt that got no reply.
type failure struct {
	cause  Cause
	detail string // what the server or the network said
	usage  Usage
}

func (f *failure) Error() string { return f.detail }

func (f *failure) mayPass() bool { return f.cause == RateLimited || f.cause == Unavailable }

// complaint is the error object of either protocol.
type complaint struct {
	Message string         `json:"message"`
	Type    string         `json:"type"`
	Code    jsontext.Value `json:"code"` // a word, or an HTTP status
	Param   string         `json:"param"`
	Details jsontext.Value `json:"details"`
}

func complaintIn(body []byte) (c complaint) {
	var wrapped struct {
		Error jsontext.Value `json:"error"`
	}
	json.Unmarshal(body, &wrapped, lenient)
	switch wrapped.Error.Kind() {
	case '{':
		json.Unmarshal(wrapped.Error, &c, lenient)
	case '"':
		json.Unmarshal(wrapped.Error, &c.Message, lenient)
	default: // vLLM once sent the object bare
		json.Unmarshal(body, &c, lenient)
	}
	return c
}

// codes returns every code that the server gave, since vendors put them in different fields.
func (c complaint) codes() []string {
	var details struct {
		Code string `json:"error_code"`
	}
	json.Unmarshal(c.Details, &details)
	return []string{c.Type, strings.Trim(string(c.Code), `"`), details.Code}
}

func (c complaint) has(codes ...string) bool {
	return slices.ContainsFunc(c.codes(), func(code string) bool { return slices.Contains(codes, code) })
}

// isAboutCredit tells a spent quota from a rate limit, which has the same status.
func (c complaint) isAboutCredit() bool {
	return c.has("insufficient_quota", "billing_error") || slices.ContainsFunc(c.codes(), func(code string) bool {
		words := strings.Split(code, "_")
		return slices.ContainsFunc([]string{"spend", "usage", "billing", "credit", "budget"}, func(word string) bool { return slices.Contains(words, word) })
	})
}

// failureOf reads a response that holds no reply.
func failureOf(response *http.Response, body []byte) *failure {
	c, status := complaintIn(body), response.StatusCode
	// OpenRouter can send an error with 200, and the real status as its code.
	if inner, err := strconv.Atoi(strings.Trim(string(c.Code), `"`)); status == http.StatusOK && err == nil && inner >= 400 && inner < 600 {
		status = inner
	}
	f := &failure{cause: causeOf(status, c), detail: fmt.Sprintf("HTTP %d: %s", status, cmp.Or(c.Message, string(body), http.StatusText(status)))}
	if status == http.StatusOK && c.Message == "" && !jsontext.Value(body).IsValid(lenient) && !strings.Contains(response.Header.Get("Content-Type"), "json") {
		f.cause = UnknownModel // a web page, so base_url is not the API's
	}
	return f
}

func causeOf(status int, c complaint) Cause {
	switch {
	case status == http.StatusPaymentRequired || c.isAboutCredit():
		return NoCredit
	case status == http.StatusUnauthorized || c.has("invalid_api_key", "authentication_error", "permission_error"):
		return BadKey
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed || c.has("model_not_found"):
		return UnknownModel
	case status == http.StatusRequestEntityTooLarge || c.has("context_length_exceeded", "exceed_context_size_error", "string_above_max_length"):
		return TooLong
	case c.has("unsupported_parameter", "unsupported_value", "unknown_parameter"):
		return BadSettings
	case status == http.StatusTooManyRequests || c.has("rate_limit_exceeded", "rate_limit_error"):
		return RateLimited
	case status == http.StatusForbidden:
		return BadKey
	case status >= 300 && status < 400:
		return Redirected
	case status < 300 || status >= 500 || status == http.StatusRequestTimeout || status == http.StatusConflict:
		return Unavailable
	}
	return Rejected
}

// explain words a failure for the user.
func (c *Client) explain(f *failure) *Error {
	say := func(what string) *fault.Error { return fault.At(c.host, "%s (%s)", what, c.excerpt(f.detail)) }
	var err error
	switch f.cause {
	case BadKey:
		if c.key == "" {
			err = say("the server wants a key, and none was sent").WithHint("Set %s, and name it under secrets", cmp.Or(c.keyVariable, "a variable to the key"))
		} else {
			err = say("the server refused the key").WithHint("Check the value of %s, and what it may use", c.keyVariable)
		}
	case UnknownModel:
		err = say(fmt.Sprintf("the server has no model %q at this address", c.endpoint.Model)).WithHint("Check model and base_url; questions go to %s", c.url)
	case NoCredit:
		err = say("the account has no credit or quota left").WithHint("Add credit or raise its limit, and repeat the command")
	case BadSettings:
		err = say("the server rejects even a short question").WithHint("Check params, model and the account")
	case Redirected:
		err = say("the server redirects, and a key is never sent on").WithHint("Set base_url to the address that answers")
	case RateLimited:
		err = say("the rate limit did not lift").WithHint("Lower jobs or set requests_per_minute, and repeat the command")
	case Unavailable:
		err = say("the server gives no answer").WithHint("Check that %s is up, and repeat the command", c.url)
	case TooLong:
		err = fault.New("the prompt is too long for the model (%s)", c.excerpt(f.detail))
	case CutPrompt:
		err = fault.New("the server cut the prompt, and %s", f.detail).WithHint("Give it a larger context; for Ollama, start it with OLLAMA_CONTEXT_LENGTH set")
	case Rejected:
		err = fault.New("the server failed on this prompt (%s)", c.excerpt(f.detail))
	}
	return &Error{Cause: f.cause, Usage: f.usage, error: err}
}

// excerpt makes a server's words fit to store and print.
func (c *Client) excerpt(text string) string {
	words := strings.FieldsFunc(c.withoutKey(text), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return fmt.Sprintf("%.300s", strings.Join(words, " "))
}

// withoutKey cuts the key from what a server sent. A very short one is a placeholder, and also an ordinary word.
func (c *Client) withoutKey(text string) string {
	if len(c.key) < 8 {
		return text
	}
	return strings.ReplaceAll(text, c.key, "[secret]")
}

// hasPlaceholderKey reports a key such as "anything" or 12345678, which a local server accepts and an answer may well hold.
func (c *Client) hasPlaceholderKey() bool {
	return len(c.key) < 16 && !(strings.ContainsFunc(c.key, unicode.IsLetter) && strings.ContainsFunc(c.key, unicode.IsDigit))
}
