package table

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// form is what a cell holds, as far as numbers go.
type form uint8

const (
	missing form = iota
	number
	truth   // true or false
	verdict // yes, no, pass or fail: a value only where a metric is expected
	amount  // a duration or a sum of money: likewise
	code    // digits with a leading zero, such as 007: likewise
	words
	formCount
)

// mark is a decimal mark, or as a set of bits both of them.
type mark uint8

const (
	point mark = 1 << iota
	comma
)

// reading is a cell taken as a number.
type reading struct {
	form form
	// marks has the decimal marks under which the text is a number: both for
	// 1,234, and none where it makes no difference.
	marks                mark
	withPoint, withComma float64
	percent              bool
	unit                 string // of an amount: "s" or a currency
}

func (r reading) value(m mark) float64 {
	if r.marks == comma || r.marks == point|comma && m == comma {
		return r.withComma
	}
	return r.withPoint
}

func digitsOnly(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}

func isCode(text string) bool { return len(text) > 1 && text[0] == '0' && digitsOnly(text) }

// longestNumber spares long texts every further test.
const longestNumber = 64

func read(c cell) reading {
	text := strings.TrimSpace(c.text)
	switch {
	case text == "":
		return reading{form: missing}
	case c.kind == structured || len(text) > longestNumber && c.kind != literal:
		return reading{form: words}
	}
	if x, ok := parsePlain(text); ok {
		r := reading{form: number, withPoint: x}
		whole, fraction, hasPoint := strings.Cut(strings.TrimLeft(text, "+-"), ".")
		switch {
		case c.kind == literal:
		case isCode(text):
			r.form = code
		case len(fraction) == 3 && digitsOnly(fraction) && len(whole) >= 1 && len(whole) <= 3 && whole[0] != '0':
			r.marks, r.withComma = point|comma, math.Round(x*1000)
		case hasPoint:
			r.marks = point
		}
		return r
	}
	switch strings.ToLower(text) {
	case "nan", "na", "n/a", "#n/a", "<na>", "null", "none":
		return reading{form: missing}
	case "inf", "+inf", "-inf", "infinity", "+infinity", "-infinity", "∞", "-∞":
		return reading{form: number, withPoint: math.Inf(1)}
	case "true":
		return reading{form: truth, withPoint: 1}
	case "false":
		return reading{form: truth}
	case "yes", "y", "t", "wahr", "vrai", "ja", "oui", "pass", "passed", "correct", "right", "success", "✓", "✔", "✅":
		return reading{form: verdict, withPoint: 1}
	case "no", "n", "f", "falsch", "faux", "nein", "non", "fail", "failed", "incorrect", "wrong", "failure", "✗", "✘", "❌":
		return reading{form: verdict}
	}
	if r := readFormatted(text); r.form != words || !hasDigit(text) {
		return r
	}
	return readAmount(text)
}

var outcomeWords = strings.Fields("pass passed fail failed correct incorrect right wrong success failure")

// isOutcome reports a verdict that says by itself which way is better, as yes and no do not.
func isOutcome(word string) bool {
	return slices.Contains(outcomeWords, strings.ToLower(strings.TrimSpace(word)))
}

var clockTime = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:(\d+) days?,? )?(\d+):(\d\d):(\d\d(?:\.\d+)?)$`) })

var currencySigns = map[string]string{"US$": "$", "USD": "$", "EUR": "€", "GBP": "£"}

// readAmount takes a sum such as $0.01, or a duration such as 120 ms or 0 days 00:00:01.5, which it gives in seconds.
func readAmount(text string) reading {
	for _, currency := range []string{"US$", "$", "USD", "€", "EUR", "£", "GBP", "¥"} {
		if bare := strings.TrimSuffix(strings.TrimPrefix(text, currency), currency); bare != text {
			r := read(cell{text: bare})
			if r.form == number {
				r.form, r.unit = amount, cmp.Or(currencySigns[currency], currency)
				return r
			}
		}
	}
	if parts := clockTime().FindStringSubmatch(text); parts != nil {
		days, _ := strconv.Atoi(parts[1])
		text = fmt.Sprintf("%dh%sh%sm%ss", 24*days, parts[2], parts[3], parts[4])
	}
	if text[0] < '0' || text[0] > '9' {
		return reading{form: words}
	}
	if span, err := time.ParseDuration(durationUnits().Replace(text)); err == nil {
		return reading{form: amount, unit: "s", withPoint: span.Seconds()}
	}
	return reading{form: words}
}

var durationUnits = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(" ", "", "seconds", "s", "secs", "s", "sec", "s", "min", "m")
})

// parsePlain takes decimal notation alone, and gives an infinity where that overflows.
func parsePlain(text string) (float64, bool) {
	for i := range len(text) {
		if c := text[i]; (c < '0' || c > '9') && c != '.' && c != '-' && c != '+' && c != 'e' && c != 'E' {
			return 0, false
		}
	}
	x, err := strconv.ParseFloat(text, 64)
	if math.Abs(x) == math.MaxFloat64 { // which is how canonical JSON writes an overflow
		x *= 2
	}
	return x, err == nil || math.IsInf(x, 0)
}

// notation is how numbers are written with one decimal mark.
type notation struct {
	pattern *regexp.Regexp
	plain   *strings.Replacer
}

var notations = sync.OnceValue(func() map[mark]notation {
	with := func(decimal, thousands string) notation {
		return notation{
			regexp.MustCompile(`^[-+−]?(\d+|[1-9]\d{0,2}([` + thousands + ` '’\x{a0}\x{202f}]\d{3})+)?([` + decimal + `]\d+)?([eE][-+]?\d+)?$`),
			strings.NewReplacer(decimal, ".", thousands, "", " ", "", "'", "", "’", "", "\u00a0", "", "\u202f", "", "−", "-"),
		}
	}
	return map[mark]notation{point: with(".", ","), comma: with(",", ".")}
})

// readFormatted takes a number as a spreadsheet shows it: 12,5 or 1,234.5 or 80%.
func readFormatted(text string) reading {
	text, percent := strings.CutSuffix(text, "%")
	if text = strings.TrimSpace(text); text == "" || !digitsOnly(text[len(text)-1:]) {
		return reading{form: words}
	}
	r := reading{form: number, percent: percent}
	parse := func(m mark) float64 {
		n := notations()[m]
		if !n.pattern.MatchString(text) {
			return 0
		}
		plain := n.plain.Replace(text)
		if percent {
			plain += "e-2" // exact, where dividing would round twice
		}
		x, ok := parsePlain(plain)
		if ok {
			r.marks |= m
		}
		return x
	}
	r.withPoint, r.withComma = parse(point), parse(comma)
	switch {
	case r.marks == 0:
		return reading{form: words}
	case r.marks == point|comma && r.withPoint == r.withComma:
		r.marks = 0
	}
	return r
}

// wholeNumber returns the digits of text such as 12 or 12.0.
func wholeNumber(text string) (digits string, ok bool) {
	digits, fraction, hasPoint := strings.Cut(text, ".")
	return digits, digitsOnly(strings.TrimPrefix(digits, "-")) && (!hasPoint || fraction != "" && strings.Trim(fraction, "0") == "")
}
