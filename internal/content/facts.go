package content

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Facts are an item's type, split and metadata, under names such as subject or source.language.
type Facts map[string]string

// DiffersBetweenRuns is the value of a field on which two runs disagree: it describes their answers, not the item.
const DiffersBetweenRuns = "(differs between the runs)"

// longestFact keeps whole passages out. No one slices by them.
const longestFact = 200

// Gather flattens JSON objects about an item. Its labels count first, then its dataset, its runs and last its input.
func Gather(labels, ofDataset, ofRun, ofOtherRun, input string) Facts {
	facts, own, other := Facts{}, Facts{}, Facts{}
	facts.add("", objectOf(input))
	own.add("", objectOf(ofRun))
	other.add("", objectOf(ofOtherRun))
	maps.Copy(facts, other)
	for name, value := range own {
		if theirs, both := other[name]; both && theirs != value {
			value = DiffersBetweenRuns
		}
		facts[name] = value
	}
	facts.add("", objectOf(ofDataset))
	facts.add("", objectOf(labels))
	return facts
}

func (f Facts) add(prefix string, members object) {
	for name, value := range members {
		if value.Kind() == '{' {
			f.add(prefix+name+".", objectOf(value))
		} else if text := textOf(value); text != "" && len(text) <= longestFact {
			f[prefix+name] = text
		}
	}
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

// ParseConditions reads KEY=VALUE, and the same with !=, <, <=, > or >=.
func ParseConditions(typed []string) (conditions Conditions, err error) {
	for _, text := range typed {
		at := strings.IndexAny(text, "=!<>")
		if at < 1 {
			return nil, fmt.Errorf("%q is no condition: write KEY=VALUE, or use !=, <, <=, > or >=", text)
		}
		c := Condition{Field: strings.TrimSpace(text[:at]), Operator: text[at : at+1]}
		if strings.HasPrefix(text[at+1:], "=") {
			c.Operator += "="
		}
		c.Value = strings.TrimSpace(text[at+len(c.Operator):])
		if _, isNumber := numberOf(c.Value); c.Operator == "!" || !isNumber && strings.ContainsAny(c.Operator, "<>") {
			return nil, fmt.Errorf("%q is no condition: < and > need a number, and ! needs =", text)
		}
		if c.Operator == "==" {
			c.Operator = "="
		}
		conditions = append(conditions, c)
	}
	return conditions, nil
}

// MetBy reports whether an item meets the conditions. One that lacks a field meets none about it.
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
	x, isNumber := numberOf(value)
	bound, numeric := numberOf(c.Value)
	numeric = numeric && isNumber
	equal := strings.EqualFold(value, c.Value) || numeric && x == bound && !SpellingMatters(value) && !SpellingMatters(c.Value)
	if !equal && IsStandIn(value) != IsStandIn(c.Value) {
		equal = StandIn(value) == c.Value || value == StandIn(c.Value)
	}
	switch c.Operator {
	case "=":
		return known && equal
	case "!=":
		return known && !equal
	}
	return numeric && (x == bound && len(c.Operator) == 2 || c.Operator[0] == '<' && x < bound || c.Operator[0] == '>' && x > bound)
}

// SpellingMatters reports a number that no program would write so, and that may be a name: version 3.10 is not 3.1, nor code 1e3 1000.
func SpellingMatters(number string) bool {
	point, exponent := strings.IndexByte(number, '.'), strings.IndexByte(number, 'e')
	if exponent >= 0 {
		return !strings.ContainsAny(number[exponent:], "+-")
	}
	return point >= 0 && len(number)-point > 2 && strings.HasSuffix(number, "0")
}

func numberOf(text string) (float64, bool) {
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}

// Bins are the lowest and highest value in each bin, in order.
type Bins [][2]float64

// BinsOf splits numbers into quartiles, keeping equal ones together.
// It returns nil if a value is no number, or if there are few enough to be slices themselves.
func BinsOf(values []string) (bins Bins) {
	const mostUnbinned, parts = 10, 4
	var numbers []float64
	for _, value := range values {
		x, isNumber := numberOf(value)
		if !isNumber {
			return nil
		}
		numbers = append(numbers, x)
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
	x, _ := numberOf(value)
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
