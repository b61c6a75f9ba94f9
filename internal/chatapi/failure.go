package chatapi

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/internal/fault"
)

// failure is an attempt that got no reply.
type failure struct {
	cause  Cause
	detail string // what the server or the network said
}

func (f *failure) Error() string { return f.detail }

func (f *failure) mayPass() bool { return f.cause == RateLimited || f.cause == Unavailable }

// complaint is the error object of either protocol.
type complaint struct{ fields object }

// complaintIn also reports whether the body has an error field. vLLM once sent the object bare.
func complaintIn(body object) (c complaint, isError bool) {
	// OpenRouter puts it in the choice when the provider behind it failed part of the way.
	for _, holder := range []object{body, firstChoice(body)} {
		if inner := holder.object("error"); len(inner) > 0 {
			return complaint{inner}, true
		} else if decode[string](holder["error"]) != "" {
			return complaint{object{"message": holder["error"]}}, true
		}
	}
	return complaint{body}, false
}

// codes returns every code that the server gave, since vendors put them in different fields.
func (c complaint) codes() []string {
	return []string{c.fields.text("type"), c.fields.text("code"), c.fields.object("details").text("error_code")}
}

// flag returns the code by which a filter turned the prompt away, or "". The words of a message are never read.
func (c complaint) flag() string {
	flags := []string{"content_filter", "content_policy_violation", "cyber_policy", "bio_policy", "misalignment_policy_violation", "refusal", "ResponsibleAIPolicyViolation"}
	metadata := c.fields.object("metadata") // OpenRouter's, where invalid_prompt means a malformed one
	for _, code := range append(c.codes(), c.fields.object("innererror").text("code"), metadata.text("error_type")) {
		if slices.Contains(flags, code) {
			return code
		}
	}
	switch {
	case c.fields.text("code") == "invalid_prompt":
		return "invalid_prompt"
	case metadata.has("flagged_input"):
		return "moderation"
	case metadata.has("raw"): // the error of the provider behind it
		upstream, _ := complaintIn(parseBody([]byte(metadata.text("raw"))))
		return upstream.flag()
	}
	return ""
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

// outcome is what one response comes to: a reply, or a failure.
type outcome struct {
	reply   Reply // of a failure, only its usage counts
	failure *failure
	paid    bool
}

func outcomeOf(p protocol, response *http.Response, raw []byte) outcome {
	body, status := parseBody(raw), response.StatusCode
	reply, isReply := p.parse(body)
	c, isError := complaintIn(body)
	isWebPage := body == nil && !jsontext.Value(raw).IsValid(lenient) && !strings.Contains(response.Header.Get("Content-Type"), "json")
	o := outcome{reply: reply, paid: reply.Usage != Usage{} || status == http.StatusOK && !isError && !isWebPage}
	if status == http.StatusOK && isReply && reply.Ending != brokenOff && (reply.Ending != "" || !isError) {
		o.reply.Ending, o.paid = reply.settledEnding(), true
		return o
	}
	// OpenRouter can send an error with 200, and the real status as its code.
	if inner, err := strconv.Atoi(c.fields.text("code")); status == http.StatusOK && err == nil && inner >= 400 && inner < 600 {
		status = inner
	}
	mayBeFlagged := []int{http.StatusOK, http.StatusBadRequest, http.StatusForbidden, http.StatusUnprocessableEntity}
	if flag := c.flag(); flag != "" && slices.Contains(mayBeFlagged, status) {
		// The server's message is not the model's answer, and would be scored as one.
		o.reply.Text, o.reply.Ending, o.reply.StopReason = "", Refused, flag
		return o
	}
	message := c.fields.text("message")
	if message == "" && reply.Ending == brokenOff {
		message = "the reply broke off with " + reply.StopReason
	}
	o.failure = &failure{cause: causeOf(status, c), detail: fmt.Sprintf("HTTP %d: %s", status, cmp.Or(message, string(raw), http.StatusText(status)))}
	if status == http.StatusOK && isWebPage {
		o.failure.cause = UnknownModel // so base_url is not the API's
	}
	return o
}

func causeOf(status int, c complaint) Cause {
	switch {
	case status == http.StatusPaymentRequired || c.isAboutCredit():
		return NoCredit
	case status == http.StatusUnauthorized || c.has("invalid_api_key", "authentication_error"):
		return BadKey
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed || c.has("model_not_found"):
		return UnknownModel
	case status == http.StatusRequestEntityTooLarge || c.has("context_length_exceeded", "exceed_context_size_error", "string_above_max_length"):
		return TooLong
	case c.has("unsupported_parameter", "unsupported_value", "unknown_parameter"):
		return BadSettings
	case status == http.StatusTooManyRequests || c.has("rate_limit_exceeded", "rate_limit_error"):
		return RateLimited
	case status == http.StatusForbidden || c.has("permission_error"):
		return forbidden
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
		hint := "Check model and base_url; questions go to " + c.url
		if address, _ := c.endpoint.address(); isAzureHost(address) || strings.Contains(address.Path, "/openai/deployments/") {
			hint += "\nOn Azure, base_url ends in /openai/v1, or in /openai/deployments/NAME?api-version=2024-10-21"
		}
		err = say(fmt.Sprintf("the server has no model %q at this address", c.endpoint.Model)).WithHint("%s", hint)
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
	return &Error{Cause: f.cause, error: err}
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
