package chatapi

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// object is a JSON object that is read a field at a time, so that an odd field spoils no other.
// A field that is missing, or is not of the kind asked for, reads as nothing.
type object map[string]jsontext.Value

// A server may cut a reply in the middle of a character, and a gateway may add a field that is there already.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

var stringOrNonNumber = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?Infinity|NaN`)

// parseBody is nil unless the body is an object. Python writes NaN and Infinity, which JSON lacks.
func parseBody(body []byte) object {
	if o := decode[object](body); o != nil {
		return o
	}
	return decode[object](stringOrNonNumber.ReplaceAllFunc(body, func(token []byte) []byte {
		if token[0] == '"' {
			return token
		}
		return []byte(`"NaN"`)
	}))
}

func decode[T any](value jsontext.Value) (nothing T) {
	var decoded T
	if json.Unmarshal(value, &decoded, lenient) != nil {
		return nothing
	}
	return decoded
}

func (o object) has(name string) bool              { return o[name] != nil && o[name].Kind() != 'n' }
func (o object) object(name string) object         { return decode[object](o[name]) }
func (o object) list(name string) []jsontext.Value { return decode[[]jsontext.Value](o[name]) }

// text also gives a number as it is written.
func (o object) text(name string) string {
	if o[name].Kind() == '0' {
		return string(o[name])
	}
	return decode[string](o[name])
}

// amount is a number that is not negative, also if it is written as a string.
func (o object) amount(name string) *float64 {
	x, err := strconv.ParseFloat(strings.TrimSpace(o.text(name)), 64)
	if err != nil || !(x >= 0) || math.IsInf(x, 0) {
		return nil
	}
	return &x
}

// count is a whole amount that is small enough to add up.
func (o object) count(name string) *int64 {
	if x := o.amount(name); x != nil && *x == math.Trunc(*x) && *x < 1<<40 {
		return new(int64(*x))
	}
	return nil
}
