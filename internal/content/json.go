package content

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type object = map[string]jsontext.Value

// parse reports whether stored JSON has the shape of into. Logs may hold repeated keys and lone surrogates.
func parse[T ~string | ~[]byte](value T, into any) bool {
	return len(value) > 0 && json.Unmarshal([]byte(value), into, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) == nil
}

func objectOf[T ~string | ~[]byte](value T) (members object) {
	parse(value, &members)
	return members
}

// encode returns JSON with its keys in order.
func encode(value any) jsontext.Value {
	encoded, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return encoded
}

// textOf returns a string's content, "" for null, and any other value as it is written.
func textOf(value jsontext.Value) string {
	switch value.Kind() {
	case '"':
		text, _ := jsontext.AppendUnquote(nil, value)
		return string(text)
	case 'n':
		return ""
	}
	return string(value)
}

// spelling is the same for a value in JSON and in a CSV cell, where a list may be written as Python or NumPy prints it.
func spelling(value jsontext.Value) string {
	text := strings.TrimSpace(strings.ReplaceAll(textOf(value), "\r\n", "\n"))
	switch {
	case strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]"):
		if list := jsontext.Value(text); list.Canonicalize(jsontext.CanonicalizeRawInts(false)) == nil {
			text = string(list)
		}
		words := strings.FieldsFunc(text[1:len(text)-1], func(r rune) bool { return strings.ContainsRune("\"',\\ \n", r) })
		return strings.Join(words, " ")
	case strings.EqualFold(text, "true") || strings.EqualFold(text, "false"):
		return strings.ToLower(text)
	case strings.Contains(text, ".") && strings.Trim(text, "-0123456789") == ".":
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

// ValuesIn gives the strings, numbers and booleans of a JSON object a line each, without their names. Any other text stays as it is.
func ValuesIn(text string) string {
	if !strings.HasPrefix(text, "{") {
		return text
	}
	var values strings.Builder
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return text
		} else if decoder.StackDepth() == 0 {
			return values.String()
		}
		within, read := decoder.StackIndex(decoder.StackDepth())
		if isName := within == '{' && read%2 == 1; !isName && strings.ContainsRune(`"0tf`, rune(token.Kind())) {
			values.WriteString(token.String() + "\n")
		}
	}
}
