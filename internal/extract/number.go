package extract

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Number is a number as a reply wrote it, with its exact value.
type Number struct {
	Text  string
	value *big.Rat
}

// Equal compares values, so that 1,000 equals 1000.0, and 1/2 equals 0.5.
func (n Number) Equal(other Number) bool { return n.value.Cmp(other.value) == 0 }

var (
	numeral = pattern(`(-?)[$€£¥]?(-?)` +
		`(\d{1,3}(?:,\d{3})+\b(?:\.\d+)?|\d+,\d{1,2}\b|\d+(?:\.\d+)?|\.\d+)` + // with thousands, a decimal comma, or plain
		`([eE][-+]?\d{1,3}\b)?(?:/(\d+)\b)?`)
	latexFraction = pattern(`(\d?)\\[dt]?frac\s*\{\s*(-?\d+)\s*\}\s*\{\s*(\d+)\s*\}`)
	sentenceEnd   = pattern(`[.!?](?:\s|$)`)
	// These make a number only a part of the answer, as in 2^10 and 10\sqrt{2}, or deny it.
	partAfter   = pattern(`^\s*(?:\^\s*\{?-?\d|[*×+]\s*\d|\\(?:times|cdot|sqrt|pi)\b|[√π])`)
	partBefore  = pattern(`(?:\^\s*\{?|√\(?|sqrt\s*[{(]?)\s*$`)
	denied      = pattern(`(?:\bnot|n['’]t)\s+$`)
	unitPower   = pattern(`\b([kcmd]?m|ft|in|yd|mi|s|units?)(\}?)\^\{?[23]\}?`)
	mixed       = pattern(`(^|[^\d./])(\d{1,6}) (\d{1,3})/(\d{1,3})\b`)
	alternative = pattern(`^\s*(?:or|to)\s+\$?\d`)
)

// plainNumerals rewrites LaTeX, full-width digits and typographic signs, so that one pattern reads them all.
func plainNumerals(text string) string {
	text = latexFraction().ReplaceAllStringFunc(width.Fold.String(text), func(fraction string) string {
		return strings.TrimSpace(latexFraction().ReplaceAllString(fraction, "$1 $2/$3"))
	})
	text = mixed().ReplaceAllStringFunc(unitPower().ReplaceAllString(text, "$1$2"), improper)
	return typography.Replace(text)
}

// improper writes a mixed number such as 1 1/2 as 3/2.
func improper(number string) string {
	parts := mixed().FindStringSubmatch(number)
	whole, _ := strconv.Atoi(parts[2])
	above, _ := strconv.Atoi(parts[3])
	below, _ := strconv.Atoi(parts[4])
	if above >= below {
		return number
	}
	return fmt.Sprintf("%s%d/%d", parts[1], whole*below+above, below)
}

var typography = strings.NewReplacer("−", "-", "{,}", ",", `,\!`, ",", `\,`, "", `\$`, "$", "\u202f", "", "\u2009", "")

// FinalNumber returns the number that a reply announces as its answer, or else the last one in it.
func FinalNumber(reply string) (Number, bool) {
	reply = plainNumerals(WithoutThinking(reply))
	hasSteps := strings.Contains(reply, "\n2. ") || strings.Contains(reply, "\n2) ")
	for _, answer := range announced(reply) {
		if hasSteps && (strings.HasPrefix(answer, "1. ") || strings.HasPrefix(answer, "1) ")) {
			continue
		}
		if end := sentenceEnd().FindStringIndex(answer); end != nil {
			answer = answer[:end[0]]
		}
		answer, _, _ = strings.Cut(answer, " because ")
		if head, _, remarks := strings.Cut(answer, " ("); remarks && !strings.Contains(answer[strings.LastIndex(answer, ")")+1:], "=") && numeral().MatchString(head) {
			answer = head
		}
		answer = answer[strings.LastIndex(answer, "=")+1:] // the result of a sum
		if place := numeral().FindStringSubmatchIndex(answer); place != nil && !denied().MatchString(answer[:place[0]]) {
			if alternative().MatchString(answer[place[1]:]) {
				return Number{}, false
			}
			return numberAt(answer, place)
		}
	}
	places := numeral().FindAllStringSubmatchIndex(reply, -1)
	for _, place := range slices.Backward(places) {
		if !denied().MatchString(justBefore(reply, place)) {
			return numberAt(reply, place)
		}
	}
	return Number{}, false
}

func justBefore(text string, place []int) string {
	return text[max(0, place[0]-16):place[0]]
}

// IsNumber reports whether a reference is a number alone, or a worked solution that ends "#### NUMBER", as GSM8K's do.
func IsNumber(reference string) bool {
	if marker := strings.LastIndex(reference, "#### "); marker >= 0 {
		reference = reference[marker+len("#### "):]
	}
	const longest = 64
	if reference = strings.TrimSpace(reference); len(reference) > longest {
		return false
	}
	reference = strings.TrimSuffix(plainNumerals(reference), "%")
	return reference != "" && numeral().FindString(reference) == reference
}

// numberAt reads the match of numeral at a place in a text.
func numberAt(text string, place []int) (Number, bool) {
	const mostDigits = 1000 // exact arithmetic on more would be slow, and no answer is that long
	group := func(n int) string {
		if place[2*n] < 0 {
			return ""
		}
		return text[place[2*n]:place[2*n+1]]
	}
	sign, digits, written := group(1)+group(2), group(3), group(0)
	if len(written) > mostDigits || partBefore().MatchString(justBefore(text, place)) || partAfter().MatchString(text[place[1]:]) {
		return Number{}, false
	}
	// After a word, a number or a bracket, a hyphen is no sign and a full stop no decimal point.
	if before, _ := utf8.DecodeLastRuneInString(text[:place[0]]); before < utf8.RuneSelf && (unicode.IsLetter(before) || unicode.IsDigit(before) || before == ')' || before == '.') {
		if written[0] == '-' {
			sign, written = group(2), written[1:]
		} else if written[0] == '.' {
			digits, written = digits[1:], written[1:]
		}
	}
	if whole, decimals, hasComma := strings.Cut(digits, ","); hasComma && len(decimals) < 3 {
		digits = whole + "." + decimals
	}
	value, valid := new(big.Rat).SetString(sign + strings.ReplaceAll(digits, ",", "") + group(4))
	if valid && group(5) != "" {
		divisor, _ := new(big.Rat).SetString(group(5) + ".0") // with a point, a leading 0 is not read as octal
		if valid = divisor.Sign() != 0; valid {
			value.Quo(value, divisor)
		}
	}
	return Number{written, value}, valid
}
