package content

import (
	"bytes"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

// Facts are an item's type, split and metadata, under names such as subject or source.language.
type Facts map[string]string

// DiffersBetweenRuns is the value of a field on which two runs disagree: it describes their answers, not the item.
const DiffersBetweenRuns = "(differs between the runs)"

// NoValue stands for the value of an item that lacks a field.
const NoValue = "(none)"

// IsPassage reports a value that is too long for anyone to slice by.
func IsPassage(value string) bool { return len(value) > 200 }

// Gather joins what is known of an item. Its labels count first, then its dataset, its runs and last its input.
func Gather(labels, ofDataset, ofRun, ofOtherRun, ofInput Facts) Facts {
	facts := Facts{}
	maps.Copy(facts, ofInput)
	maps.Copy(facts, ofOtherRun)
	for name, value := range ofRun {
		if theirs, both := ofOtherRun[name]; both && theirs != value {
			value = DiffersBetweenRuns
		}
		facts[name] = value
	}
	maps.Copy(facts, ofDataset)
	maps.Copy(facts, labels)
	return facts
}

// Set adds a fact, unless it is empty or a passage.
func (f Facts) Set(name, value string) {
	if value != "" && !IsPassage(value) {
		f[name] = value
	}
}

// FactReader flattens JSON objects about items.
type FactReader struct {
	wanted  []string // plain names; nil for all
	root    path
	decoder jsontext.Decoder
}

// NewFactReader keeps only the facts that Get could find for some fields, or all if those are nil.
func NewFactReader(fields []string) *FactReader {
	r := &FactReader{}
	for _, field := range fields {
		r.wanted = append(r.wanted, plainName(field))
	}
	return r
}

// Read finds no fact in a text that is not an object.
func (r *FactReader) Read(object []byte) Facts {
	facts := Facts{}
	if !r.Each(object, func(name, value string) { facts.Set(name, value) }) {
		return nil
	}
	return facts
}

// Each visits an object's values, empty ones and passages too. It reports whether the text is an object.
func (r *FactReader) Each(object []byte, visit func(name, value string)) bool {
	r.decoder.Reset(bytes.NewBuffer(object), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return r.decoder.PeekKind() == '{' && r.readObject(&r.root, visit) == nil
}

// path is a name within an object. Objects mostly have the same names, so each is spelt and judged once.
type path struct {
	name     string
	isWanted bool
	inner    map[string]*path // by the name as it is quoted
}

func (r *FactReader) readObject(outer *path, visit func(name, value string)) error {
	_, err := r.decoder.ReadToken()
	for err == nil && r.decoder.PeekKind() == '"' {
		var value jsontext.Value
		if value, err = r.decoder.ReadValue(); err != nil {
			break
		}
		p := outer.inner[string(value)]
		if p == nil {
			if p = (&path{name: textOf(value)}); outer != &r.root {
				p.name = outer.name + "." + p.name
			}
			if outer.inner == nil {
				outer.inner = map[string]*path{}
			}
			p.isWanted, outer.inner[string(value)] = r.wanted == nil || slices.Contains(r.wanted, plainName(p.name)), p
		}
		if r.decoder.PeekKind() == '{' {
			err = r.readObject(p, visit)
		} else if value, err = r.decoder.ReadValue(); err == nil && p.isWanted {
			visit(p.name, textOf(value))
		}
	}
	if err == nil {
		_, err = r.decoder.ReadToken()
	}
	return err
}

// Get finds a field by its name as it is, or else in any letter case and with or without a wrapper such as "metadata." or "doc.".
func (f Facts) Get(field string) (value string, known bool) {
	if value, known = f[field]; known {
		return value, true
	}
	found, wanted := "", plainName(field)
	for name := range f {
		if plainName(name) == wanted && (found == "" || name < found) {
			found = name
		}
	}
	return f[found], found != ""
}

// Condition is a test of one field, such as subject=law.
type Condition struct{ Field, Operator, Value string }

// Conditions must all hold, except that several values given for one field with = are alternatives.
type Conditions []Condition

// ParseConditions reads KEY=VALUE, the same with !=, <, <=, > or >=, and KEY~WORD for a value that holds a word.
func ParseConditions(typed []string) (conditions Conditions, err error) {
	for _, text := range typed {
		at := strings.IndexAny(text, "=!<>~")
		if at < 1 {
			return nil, fmt.Errorf("%q is no condition: write KEY=VALUE, or use !=, <, <=, >, >= or ~", text)
		}
		c := Condition{Field: strings.TrimSpace(text[:at]), Operator: text[at : at+1]}
		if strings.HasPrefix(text[at+1:], "=") && c.Operator != "~" {
			c.Operator += "="
		}
		c.Value = strings.TrimSpace(text[at+len(c.Operator):])
		if _, scale := PlaceOf(c.Value); c.Operator == "!" || scale == Unordered && strings.ContainsAny(c.Operator, "<>") {
			return nil, fmt.Errorf("%q is no condition: < and > need a number or a date such as 2025-01-31, and ! needs =", text)
		}
		if c.Operator == "==" {
			c.Operator = "="
		}
		conditions = append(conditions, c)
	}
	return conditions, nil
}

// MetBy reports whether an item meets the conditions. One that lacks a field meets none about it but FIELD=(none).
func (all Conditions) MetBy(facts Facts) bool {
	for _, c := range all {
		if !c.metBy(facts) && !slices.ContainsFunc(all, func(other Condition) bool {
			return c.Operator == "=" && other.Operator == "=" && strings.EqualFold(other.Field, c.Field) && other.metBy(facts)
		}) {
			return false
		}
	}
	return true
}

func (c Condition) metBy(facts Facts) bool {
	value, known := facts.Get(c.Field)
	if !known {
		return c.Operator == "=" && c.Value == NoValue
	}
	equal := c.Operator != "~" && ValueKey(value) == ValueKey(c.Value)
	if !equal && IsStandIn(value) != IsStandIn(c.Value) {
		equal = StandIn(value) == c.Value || value == StandIn(c.Value)
	}
	switch c.Operator {
	case "=":
		return equal
	case "~":
		return strings.Contains(SpacedWords(value), SpacedWords(c.Value))
	case "!=":
		return !equal
	}
	x, scale := PlaceOf(value)
	bound, wanted := PlaceOf(c.Value)
	return scale == wanted && (x == bound && len(c.Operator) == 2 || c.Operator[0] == '<' && x < bound || c.Operator[0] == '>' && x > bound)
}

// ValueKey is the same for the spellings of a value that = takes for equal.
func ValueKey(value string) string {
	value = strings.TrimSpace(value)
	if x, isNumber := NumberOf(value); isNumber && !SpellingMatters(value) && math.Abs(x) < 1<<53 {
		return strconv.FormatFloat(x+0, 'f', -1, 64)
	}
	return strings.ToLower(value)
}

// WordsOf yields a text's words in lower case.
func WordsOf(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && (r <= unicode.MaxASCII || !unicode.IsMark(r))
	})
}

// SpacedWords has a space on each side of every word, so that one such text contains another if it has those words in a row.
func SpacedWords(text string) string {
	return " " + strings.Join(slices.Collect(WordsOf(text)), " ") + " "
}

// Order is the kind of values that < and > can compare.
type Order int

const (
	Unordered Order = iota
	Numbers
	Dates
)

// PlaceOf puts a number, or a date with any time in ISO's form, in order among its kind.
func PlaceOf(text string) (float64, Order) {
	if x, isNumber := NumberOf(text); isNumber {
		return x, Numbers
	}
	for _, layout := range []string{time.DateOnly, time.DateTime, "2006-01-02T15:04:05", time.RFC3339} {
		if len(text) < len(time.DateOnly) || text[4] != '-' {
			break
		} else if at, err := time.Parse(layout, text); err == nil {
			return float64(at.UnixMicro()), Dates
		}
	}
	return 0, Unordered
}

// SpellingMatters reports a number that no program would write so, and that may be a name: version 3.10 is not 3.1, nor code 1e3 1000.
func SpellingMatters(number string) bool {
	point, exponent := strings.IndexByte(number, '.'), strings.IndexByte(number, 'e')
	if exponent >= 0 {
		return !strings.ContainsAny(number[exponent:], "+-")
	}
	return point >= 0 && len(number)-point > 2 && strings.HasSuffix(number, "0")
}

// NumberOf reads a finite number.
func NumberOf(text string) (float64, bool) {
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}

// Bins are the lowest and highest value in each bin, in order.
type Bins [][2]float64

// BinsOf splits numbers, each with how often it occurs, into quartiles, keeping equal ones together.
// It returns nil if a value is no number, or if there are few enough to be slices themselves.
func BinsOf(values map[string]int) (bins Bins) {
	const mostUnbinned, parts = 10, 4
	var numbers []float64
	for value, count := range values {
		x, isNumber := NumberOf(value)
		if !isNumber {
			return nil
		}
		numbers = append(numbers, slices.Repeat([]float64{x}, count)...)
	}
	if slices.Sort(numbers); len(slices.Compact(slices.Clone(numbers))) <= mostUnbinned {
		return nil
	}
	for part, from := 1, 0; from < len(numbers); part++ {
		to := max(len(numbers)*part/parts, from+1)
		for to < len(numbers) && numbers[to] == numbers[to-1] {
			to++
		}
		bins, from = append(bins, [2]float64{numbers[from], numbers[to-1]}), to
	}
	return bins
}

// Name names the bin that holds a value.
func (bins Bins) Name(value string) string {
	x, _ := NumberOf(value)
	for _, bin := range bins {
		if x <= bin[1] && bin[0] < bin[1] {
			return strconv.FormatFloat(bin[0], 'f', -1, 64) + " to " + strconv.FormatFloat(bin[1], 'f', -1, 64)
		} else if x <= bin[1] {
			break
		}
	}
	return value
}

// TaskOf returns the part of a run's name that the * of a pattern such as old.* stands for.
func TaskOf(name, pattern string) (task string, matches bool) {
	prefix, suffix, isPattern := strings.Cut(pattern, "*")
	rest, starts := strings.CutPrefix(name, prefix)
	task, ends := strings.CutSuffix(rest, suffix)
	return task, isPattern && starts && ends && task != "" && name != pattern
}
