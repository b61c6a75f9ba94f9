// Package secrets removes credentials from settings and errors before they are stored or printed.
package secrets

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode"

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
	// As in a shell command. A placeholder or variable in capitals is no value.
	flagValue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`((?:^|[\s"'])--?([\w-]+) +["']?)([^\s"'$-][^\s"']*)`)
	})
	// As in "Incorrect API key provided: ...". A digit tells a key from the rest of a sentence.
	statement = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)((?:api[_ -]?key|passw(?:or)?d|(?:access|auth)[_ -]?token)(?: provided)?(?:: *| )["']?)([\w.~+/=*-]{7,}[\w=])`)
	})
	embedded = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(://)[^/\s]+(@)|([?&](?:key|sig|signature|x-amz-signature)=)[^&\s"']+|(\bBearer )[\w.~+/=-]{12,}|(\bcookie: *)[\w.-]+=[^\s;"']*(?:; *[\w.-]+=[^\s;"']*)*|` +
			`\b(?:(?:sk|xai|pplx|nvapi|glpat|xox[abp])-[\w-]{16,}|(?:hf|gh[pousr]|gsk|r8|sk_live|sk_test)_[a-z0-9]{20,}|github_pat_\w{20,}|` +
			`(?-i:eyJ)[\w-]{10,}\.[\w-]{10,}\.[\w-]+|AIza[\w-]{30,}|(?-i:AKIA[A-Z0-9]{16}))`)
	})
)

// isName reports whether a setting of this name holds a credential.
func isName(name string) bool {
	return mayHoldSecret(name) && secretName().MatchString(name) && !harmlessName().MatchString(name)
}

// mayHoldSecret spares most text the patterns, which are slow. Each of them needs one of these pieces.
func mayHoldSecret(text string) bool {
	text = strings.ToLower(text)
	for _, piece := range [...]string{"key", "secret", "passw", "passphrase", "pwd", "credential", "auth", "cookie", "connection", "token", "bearer",
		"://", "sig=", "signature=", "-u ", "-user ", "sk-", "sk_", "xai-", "pplx-", "nvapi-", "glpat-", "xox", "hf_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "r8_", "github_pat_", "eyj", "aiza", "akia"} {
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
func FromText(text string) string { return replace(text, func(found) string { return removed }) }

// found is a value that may be a credential. It has no name if its form alone says so.
type found struct {
	name, value string
	mayBeCode   bool // it is assigned without quotes
}

// replace puts what hide returns in place of each such value.
func replace(text string, hide func(found) string) string {
	if !mayHoldSecret(text) {
		return text
	}
	each := func(pattern *regexp.Regexp, change func(match string, parts []string) string) {
		text = pattern.ReplaceAllStringFunc(text, func(match string) string { return change(match, pattern.FindStringSubmatch(match)) })
	}
	each(headerLine(), func(match string, parts []string) string {
		return parts[1] + hide(found{name: strings.TrimRight(parts[1], ": "), value: match[len(parts[1]):]})
	})
	each(embedded(), func(match string, parts []string) string {
		before, after := parts[1]+parts[3]+parts[4]+parts[5], parts[2]
		f := found{value: match[len(before) : len(match)-len(after)]}
		if parts[1] != "" && !strings.Contains(f.value, ":") || parts[3] != "" || parts[4] != "" { // also git@, ?key=name and "bearer certificates"
			f.name = "key"
		}
		return before + hide(f) + after
	})
	each(assignment(), func(match string, parts []string) string {
		if !isName(parts[1]) {
			return match
		}
		before := parts[1] + parts[2]
		return before + hide(found{name: parts[1], value: match[len(before):], mayBeCode: strings.TrimRight(before, `"'`) == before})
	})
	each(flagValue(), func(match string, parts []string) string {
		if !isSecretArgument(parts[2], parts[3]) || strings.Trim(parts[3], "ABCDEFGHIJKLMNOPQRSTUVWXYZ_.,") == "" {
			return match
		}
		return parts[1] + hide(found{name: parts[2], value: parts[3]})
	})
	each(statement(), func(match string, parts []string) string {
		if !looksRandom(parts[2]) {
			return match
		}
		return parts[1] + hide(found{name: strings.TrimSuffix(strings.TrimRight(parts[1], `: "'`), " provided"), value: parts[2]})
	})
	return text
}

// isSecretArgument reports whether what follows a flag, named without its dashes, is a credential.
func isSecretArgument(flag, argument string) bool {
	return isName(flag) || flag == "key" || (flag == "u" || flag == "user") && strings.Contains(argument, ":")
}

// looksRandom tells a key from a word or a number.
func looksRandom(text string) bool {
	return len(text) >= 8 && strings.ContainsAny(text, "0123456789") && strings.ContainsFunc(text, unicode.IsLetter) && !strings.Contains(text, " ")
}

// FromJSON returns valid JSON without its secrets: any value under a secret's
// name or among HTTP headers, the argument after a secret's flag, and what
// FromText finds in strings.
func FromJSON(value jsontext.Value) (jsontext.Value, error) {
	var out bytes.Buffer
	decoder := jsontext.NewDecoder(bytes.NewReader(value), jsontext.AllowInvalidUTF8(true))
	encoder := jsontext.NewEncoder(&out, jsontext.AllowInvalidUTF8(true))
	secretNext, headersNext := false, false
	flag := ""        // the element before this one, if it is one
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
		afterFlag := flag
		if secretNext, flag = false, ""; token.Kind() == '"' {
			text := token.String()
			container, length := decoder.StackIndex(decoder.StackDepth())
			if container == '{' && length%2 == 1 {
				secretNext, headersNext = isName(text) || decoder.StackDepth() == headersDepth, isHeaders(text)
				if In(text) { // its number keeps it apart from others
					token = jsontext.String(fmt.Sprintf("%s %d", FromText(text), length/2))
				}
			} else if afterFlag != "" && isSecretArgument(afterFlag, text) && !strings.HasPrefix(text, "-") ||
				looksRandom(text) && strings.HasSuffix(string(decoder.StackPointer()), "/params/key") {
				token = jsontext.String(removed)
			} else {
				if container == '[' && strings.HasPrefix(text, "-") && !strings.ContainsAny(text, "= ") {
					flag = strings.TrimLeft(text, "-")
					secretNext = strings.HasPrefix(text, "--") && isSecretArgument(flag, "")
				}
				token = jsontext.String(FromText(text))
			}
		}
		if err := encoder.WriteToken(token); err != nil {
			return nil, err
		}
	}
}
