package secrets

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	// People choose these, so any value may be one.
	passwordName = pattern(`(?i)(?:passw(?:or)?d|passphrase|(?:^|[_-])(?:pwd|pass)|connection[_-]?string)s?$`)
	// These too mean nothing but a credential, unlike token, secret or key alone.
	keyName = pattern(`(?i)(?:(?:api|access|secret|private|master|auth)[_ -]?key|(?:api|access|auth|refresh)[_ -]?token|\w[_-]?secret)s?$`)
	// These hold a login, or a word such as oauth.
	loginName  = pattern(`(?i)(?:auth|authorization|credential|cookie)s?$`)
	cursorName = pattern(`(?i)(?:page|pagination|next|prev|previous|continuation|cursor|sync|resume|idempotency)[_-]?(?:token|key)$`)

	hidden      = pattern(`^\[secret(?::[0-9a-f]+)?\]\W*$`)
	placeholder = pattern(`^(?:\$[{(].*|\$[A-Z_][A-Z0-9_]*|<[\w -]+>?|\{\{.*|\{[\w.]+\}|%s|\*+|\.\.\.|)$`)
	// What a program assigns: a call, a lookup, an attribute, a constant or a variable of one or two letters.
	expression     = pattern(`^(?:[=(\[{].*|[A-Za-z_][\w.]*[(\[].*|(?:self|this|args|config|settings|process|os|request|user)\.[\w.]+|None|null|nil|[Tt]rue|[Ff]alse|await|[a-z]{1,2})[)\]}:]*$`)
	variable       = pattern(`^[A-Za-z_.]+[)\]}:]*$`)
	standardHeader = pattern(`(?i)^(?:content-|accept|user-agent|cache-|host|location|referer|origin|server|etag|vary)`)
	scheme         = pattern(`^(?i:Bearer|Basic|Token) `)
)

// FromMessage cleans a part of a conversation, which may be JSON, such as a call's arguments. Conversations are compared and judged,
// and are full of other tokens and of code, so a name alone hides nothing here. The rest of the text stays as it is.
func FromMessage(text string) string {
	if !mayHoldSecret(text) && !strings.Contains(text, `eaders"`) && !strings.Contains(text, `-u"`) && !strings.Contains(text, `-user"`) {
		return text
	}
	if (text[0] == '{' || text[0] == '[') && jsontext.Value(text).IsValid(lenient...) {
		return fromMessageJSON(text)
	}
	// Tools print a great deal, and few lines need the patterns.
	var cleaned strings.Builder
	for line := range strings.Lines(text) {
		cleaned.WriteString(replace(line, hideEvident))
	}
	return cleaned.String()
}

var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// fromMessageJSON judges each string and number by the nearest credential's name around it.
func fromMessageJSON(text string) string {
	var cleaned strings.Builder
	decoder := jsontext.NewDecoder(strings.NewReader(text), lenient...)
	copied := 0
	names := []string{""} // for each depth
	for {
		kind, depth := decoder.PeekKind(), decoder.StackDepth()
		if kind != '"' && kind != '0' {
			if _, err := decoder.ReadToken(); err != nil { // the end, since the text is valid
				return cleaned.String() + text[copied:]
			}
			names = append(names[:depth+1], names[depth])
			continue
		}
		raw, _ := decoder.ReadValue()
		value := string(raw)
		if kind == '"' {
			content, _ := jsontext.AppendUnquote(nil, raw)
			value = string(content)
		}
		var shown string
		if container, length := decoder.StackIndex(depth); container == '{' && length%2 == 1 {
			names[depth], shown = nameWithin(names[depth-1], value), FromMessage(value)
		} else {
			if shown = value; names[depth] != "" && names[depth] != "params" {
				shown = hideEvident(found{name: names[depth], value: value})
			}
			if shown == value {
				shown = FromMessage(value)
			}
			if container == '[' { // A command's flag names the next element.
				names[depth] = flagName(names[depth-1], value)
			}
		}
		if end := int(decoder.InputOffset()); shown != value {
			quoted, _ := jsontext.AppendQuote(nil, shown)
			cleaned.WriteString(text[copied:end-len(raw)] + string(quoted))
			copied = end
		}
	}
}

// nameWithin returns the name by which to judge a member. Within a credential or among headers, a key can go by any name.
func nameWithin(outer, name string) string {
	switch {
	case isName(name) || isHeaders(name) || outer != "" && passwordName().MatchString(name):
		return name
	case name == "params": // of a URL, where a key is one
		return name
	case outer == "" || outer == "params" && name != "key":
		return ""
	case isHeaders(outer) && standardHeader().MatchString(name):
		return ""
	case name == "value":
		return outer
	}
	return "key"
}

func flagName(outer, element string) string {
	if flag, isFlag := strings.CutPrefix(element, "-"); isFlag && isSecretArgument(strings.TrimLeft(flag, "-"), ":") {
		return strings.TrimLeft(flag, "-")
	}
	return outer
}

// hideEvident hides what is a credential by its form, or has a credential's name and a value that could be one.
// A digest keeps different values apart, unless it would let someone confirm a guess.
func hideEvident(f found) string {
	value := scheme().ReplaceAllString(f.value, "")
	switch {
	case hidden().MatchString(value) || f.name != "" && !f.couldBeCredential(value):
		return f.value
	case passwordName().MatchString(f.name) || strings.ContainsAny(value, ":@") || !isUnguessable(value):
		return removed
	}
	digest := sha256.Sum256([]byte(value))
	return fmt.Sprintf("[secret:%x]", digest[:6])
}

func (f found) couldBeCredential(value string) bool {
	switch {
	case placeholder().MatchString(value) || cursorName().MatchString(f.name):
		return false
	case isUnguessable(value) && !strings.ContainsAny(value, "(["):
		return true
	case f.mayBeCode && expression().MatchString(value):
		return false
	case passwordName().MatchString(f.name) || keyName().MatchString(f.name):
		// password=new_password passes a variable on, but DB_PASSWORD=my_password sets one.
		return !(f.mayBeCode && f.name != strings.ToUpper(f.name) && variable().MatchString(value) && mayHoldSecret(value))
	case f.name == "u" || f.name == "user":
		return strings.Contains(value, ":")
	case loginName().MatchString(f.name) && (value != f.value || strings.ContainsAny(value, ":=0123456789")):
		return true
	}
	return looksRandom(value) || len(value) >= 16 && !strings.Contains(value, " ") && !(f.mayBeCode && variable().MatchString(value) && strings.ContainsAny(value, "_."))
}

// isUnguessable reports a long value that switches between digits, small letters and capitals as no phrase does.
// Base64 of plain text does too, but is as weak as that text.
func isUnguessable(value string) bool {
	switches, before := 0, ' '
	for _, r := range value {
		if unicode.IsDigit(before) && unicode.IsLetter(r) || unicode.IsLetter(before) && unicode.IsDigit(r) || unicode.IsLower(before) && unicode.IsUpper(r) {
			switches++
		}
		before = r
	}
	if len(value) < 20 || switches < max(6, len(value)/10) {
		return false
	}
	plain, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(value, "="))
	return err != nil || strings.ContainsFunc(string(plain), func(r rune) bool { return r == unicode.ReplacementChar || !unicode.IsPrint(r) && !unicode.IsSpace(r) })
}
