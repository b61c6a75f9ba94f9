// Package secrets removes credentials from settings before they are stored.
package secrets

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// removed stands where a secret was.
const removed = "[secret]"

// A name must end in one of these words, so max_tokens and tokenizer are no secrets.
const secretWords = `(?:api[_ -]?key|access[_-]?key(?:[_-]?id)?|(?:secret|private|subscription|account|license|auth|app|functions?|master)[_-]?key|secret|passw(?:or)?d|passphrase|` +
	`credentials?|authorization|cookie|connection[_-]?string|token)`

var (
	secretName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)` + secretWords + `s?$|(?:^|[_-])(?:auth|bearer|pwd)$|(?-i:_KEY$)`)
	})
	// These name a model's vocabulary or its usage.
	harmlessName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)tokens$|(?:^|[_-])(?:[be]os|pad|unk|sep|cls|mask|stop|start|end|prefix|per)[_-]?token$`)
	})
	assignment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)([\w-]*` + secretWords + `)(["']?\s*=\s*["']?|["']\s*:\s*["'])(?:(?:Bearer|Basic|Token) )?[^\s,&;"']+`)
	})
	// As in a raw HTTP request or a curl command.
	headerLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b((?:authorization|(?:[\w-]+-)?api-key|x-[\w-]*(?:token|secret|auth)): *)(?:(?:Bearer|Basic|Token) )?[\w.~+/=-]{8,}`)
	})
	embedded = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(://)[^/\s]+(@)|([?&](?:key|sig|signature|x-amz-signature)=)[^&\s"']+|(\bBearer )[\w.~+/=-]{12,}|` +
			`\b(?:sk-[\w-]{16,}|hf_[a-z0-9]{20,}|gh[pousr]_[a-z0-9]{20,}|AIza[\w-]{30,}|(?-i:AKIA[A-Z0-9]{16}))`)
	})
)

// isName reports whether a setting of this name holds a credential.
func isName(name string) bool {
	return mayHoldSecret(name) && secretName().MatchString(name) && !harmlessName().MatchString(name)
}

// mayHoldSecret spares most text the patterns, which are slow. Each of them needs one of these pieces.
func mayHoldSecret(text string) bool {
	text = strings.ToLower(text)
	for _, piece := range [...]string{"key", "secret", "pass", "pwd", "credential", "auth", "cookie", "connection", "token", "bearer",
		"://", "sig", "sk-", "hf_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "aiza", "akia"} {
		if strings.Contains(text, piece) {
			return true
		}
	}
	return false
}

// isHeaders reports whether a setting lists HTTP headers, where a key can go by any name.
func isHeaders(name string) bool { return strings.HasSuffix(strings.ToLower(name), "headers") }

// FromText removes what looks like a credential: api_key=..., a URL's user and
// password, a bearer token, and the key formats of common providers.
func FromText(text string) string {
	if !mayHoldSecret(text) {
		return text
	}
	text = headerLine().ReplaceAllString(text, "${1}"+removed)
	text = embedded().ReplaceAllString(text, "${1}${3}${4}"+removed+"${2}")
	text = assignment().ReplaceAllStringFunc(text, func(match string) string {
		parts := assignment().FindStringSubmatch(match)
		if !isName(parts[1]) {
			return match
		}
		return parts[1] + parts[2] + removed
	})
	return text
}

// FromJSON returns valid JSON without its secrets: any value under a secret's
// name or among HTTP headers, the argument after a secret's flag, and what
// FromText finds in strings.
func FromJSON(value jsontext.Value) (jsontext.Value, error) {
	var out bytes.Buffer
	decoder := jsontext.NewDecoder(bytes.NewReader(value), jsontext.AllowInvalidUTF8(true))
	encoder := jsontext.NewEncoder(&out, jsontext.AllowInvalidUTF8(true))
	secretNext, headersNext := false, false
	headersDepth := 0 // of the object of headers being read
	for {
		next := decoder.PeekKind()
		if headersNext && next == '{' {
			headersDepth = decoder.StackDepth() + 1
		} else if decoder.StackDepth() < headersDepth {
			headersDepth = 0
		}
		headersNext = false
		if secretNext && (next == '"' || next == '{' || next == '[' || next == '0') {
			secretNext = false
			if err := errors.Join(decoder.SkipValue(), encoder.WriteToken(jsontext.String(removed))); err != nil {
				return nil, err
			}
			continue
		}
		token, err := decoder.ReadToken()
		if err == io.EOF {
			return bytes.TrimSpace(out.Bytes()), nil
		} else if err != nil {
			return nil, err
		}
		secretNext = false
		if token.Kind() == '"' {
			text := token.String()
			container, length := decoder.StackIndex(decoder.StackDepth())
			if container == '{' && length%2 == 1 {
				secretNext, headersNext = isName(text) || decoder.StackDepth() == headersDepth, isHeaders(text)
			} else {
				secretNext = container == '[' && strings.HasPrefix(text, "--") && !strings.Contains(text, "=") && (isName(text[2:]) || text == "--key")
				token = jsontext.String(FromText(text))
			}
		}
		if err := encoder.WriteToken(token); err != nil {
			return nil, err
		}
	}
}
