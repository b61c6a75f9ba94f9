package extract

import (
	"math/big"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// Number is a number as a reply wrote it, with its exact value.
type Number struct {
	Text  string
	value *big.Rat
}

// Equal compares values, so that 1,000 equals 1000.0, and 1/2 equals 0.5.
func (n Number) Equal(other Number) bool { return n.value.Cmp(other.value) == 0 }

// Exact spells the value in one way, so that equal numbers have equal texts.
func (n Number) Exact() string { return n.value.RatString() }

// bold stands for the marks of emphasis, since an asterisk also multiplies.
const bold = "\x01"

var (
	latexText     = pattern(`\\(?:text|textrm|mathrm|mbox)\s*\{([^{}]*)\}`)
	latexBold     = pattern(`\\(?:boxed|fbox|textbf|mathbf)\s*\{([^{}]*)\}`)
	latexFraction = pattern(`\\[dt]?frac\s*(?:\{\s*(-?\d+)\s*\}|(\d))\s*(?:\{\s*(\d+)\s*\}|(\d))`)
	unitPower     = pattern(`\b([kcmd]?m|ft|in|yd|mi|s|units?|meters|feet|inches) ?\^\{?[23]\}?`)
	starPower     = pattern(`(\d)\*\*(\d)`)
	typography    = strings.NewReplacer(`\\`, `\`, "−", "-", "–", "-", "{,}", ",", `,\!`, ",", `\!`, "", `\,`, "", `\;`, " ", `\ `, " ", "\u202f", "", "\u2009", "", "\u00a0", " ",
		`\$`, "$", "€", "$", "£", "$", "¥", "$", "₹", "$", `\%`, "%", `^\circ`, "°", `^{\circ}`, "°", `\(`, "", `\)`, "", `\[`, "", `\]`, "", `\left`, "", `\right`, "",
		`\displaystyle`, "", `\quad`, " ", `\approx`, "=", "≈", "=", "²", "^2", "³", "^3", "⁄", "/")
)

// plainNumerals rewrites LaTeX, full-width digits and typographic signs in lower case, so that one scanner reads them all.
func plainNumerals(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || r == '\\' || r == '^' || r == '{' }) {
		text = typography.Replace(strings.ReplaceAll(spellOutFractions(width.Fold.String(text)), `\\`, `\`))
		if strings.Contains(text, `\`) {
			text = latexText().ReplaceAllString(text, " $1")
			text = strings.ReplaceAll(latexFraction().ReplaceAllString(text, " $1$2/$3$4"), "  ", " ")
			text = latexBold().ReplaceAllString(text, bold+"$1"+bold)
		}
		if strings.Contains(text, "^") {
			text = unitPower().ReplaceAllString(text, "$1")
		}
	}
	if strings.Contains(text, "**") {
		text = strings.ReplaceAll(starPower().ReplaceAllString(text, "$1^$2"), "**", bold)
	}
	return lowerASCII(strings.ReplaceAll(text, "#### ", ""))
}

// spellOutFractions writes ½ as " 1⁄2", and marks any other raised or lowered digit as a power.
func spellOutFractions(text string) string {
	var spelt strings.Builder
	for _, r := range text {
		if r <= unicode.MaxASCII || !unicode.Is(unicode.No, r) {
			spelt.WriteRune(r)
		} else if plain := norm.NFKC.String(string(r)); strings.Contains(plain, "⁄") {
			spelt.WriteString(" " + plain)
		} else {
			spelt.WriteString("^" + plain)
		}
	}
	return strings.ReplaceAll(spelt.String(), "⁻^", "^-")
}

// quantity is a numeral in a text. Its value is nil if it is not a whole answer, as in 2^10, "more than 5" or 1/0.
type quantity struct {
	Number
	span
}

// quantities scans a plain text. The digits of a name, such as CO2, are no quantity.
func quantities(text string) (found []quantity) {
	depth := 0 // within braces, a number is the argument of something
	for at := 0; at < len(text); at++ {
		previous := byteAt(text, at-1)
		switch {
		case text[at] == '{' && (isLetter(previous) || strings.IndexByte("}]^_", previous) >= 0 || depth > 0):
			depth++
		case text[at] == '}':
			depth = max(0, depth-1)
		case isDigit(text[at]) && isLetter(previous) && !functions.close(text[:at]) && !isDigit(byteAt(text, at-2)):
			at = digitsEnd(text, at) - 1
		case isDigit(text[at]), text[at] == '.' && isDigit(byteAt(text, at+1)) && !isLetter(previous) && !isDigit(previous) && previous != '.' && previous != ')':
			q := numeralAt(text, at)
			if depth > 0 || continuesLeft(text[:q.start]) || continuesRight(text[q.end:]) {
				q.value = nil
			}
			found, at = append(found, q), q.end-1
		}
	}
	return found
}

func digitsEnd(text string, at int) int {
	for isDigit(byteAt(text, at)) {
		at++
	}
	return at
}

var (
	magnitudes = []struct {
		word  phrases
		times int64
	}{{oneOf("hundred"), 1e2}, {oneOf("thousand"), 1e3}, {oneOf("万"), 1e4}, {oneOf("million"), 1e6}, {oneOf("亿"), 1e8}, {oneOf("billion"), 1e9}, {oneOf("trillion"), 1e12}}
	beforeSigns = oneOf("=|is")
)

// numeralAt reads the numeral whose digits start at a place: its sign, its digits, a fraction, and a word such as "million".
func numeralAt(text string, start int) quantity {
	value, end := decimalAt(text, start)
	if above := digitsEnd(text, end+1); value != nil && value.IsInt() && byteAt(text, end) == ' ' && above > end+1 && byteAt(text, above) == '/' {
		if part := numeralAt(text[end+1:min(len(text), digitsEnd(text, above+1))], 0); part.value != nil && part.value.Cmp(big.NewRat(1, 1)) < 0 {
			value, end = value.Add(value, part.value), end+1+part.end
		}
	} else if byteAt(text, end) == '/' && isDigit(byteAt(text, end+1)) {
		var divisor *big.Rat
		if divisor, end = decimalAt(text, end+1); value == nil || divisor == nil || divisor.Sign() == 0 {
			value = nil
		} else {
			value.Quo(value, divisor)
		}
	}
	for _, magnitude := range magnitudes {
		if rest, found := magnitude.word.cut(strings.TrimPrefix(text[end:], " ")); found && value != nil {
			value, end = value.Mul(value, big.NewRat(magnitude.times, 1)), len(text)-len(rest)
		}
	}
	// After a word, a number or a bracket, a hyphen is no sign. Set apart by a space, it is one only where a value must follow.
	before := strings.TrimSuffix(text[:start], "$")
	if head, hasHyphen := strings.CutSuffix(strings.TrimRight(before, " "), "-"); hasHyphen {
		last, opening := byteAt(head, len(head)-1), strings.TrimRight(head, " $"+bold)
		touches := len(head)+1 == len(before) && !isLetter(last) && !isDigit(last) && last != ')' && last != '%' && last != '-'
		if touches || opening == "" || beforeSigns.close(opening) {
			if before = head; value != nil {
				value.Neg(value)
			}
		}
	}
	return quantity{Number{text[len(before):end], value}, span{len(before), end}}
}

// decimalAt reads digits with thousands, decimals after a point or comma, and an exponent.
func decimalAt(text string, start int) (value *big.Rat, end int) {
	const mostDigits = 200 // no answer is that long
	end = digitsEnd(text, start)
	digits, separator := text[start:end], byteAt(text, end)
	if len(digits) <= 3 && digits != "0" && (separator == ',' || separator == ' ') {
		for byteAt(text, end) == separator && digitsEnd(text, end+1) == end+4 && (separator == ',' || byteAt(text, end+4) != '/') {
			digits, end = digits+text[end+1:end+4], end+4
		}
	}
	decimalComma := byteAt(text, end) == ',' && len(digits) == end-start && (digitsEnd(text, end+1) <= end+3 || digits == "0")
	if (byteAt(text, end) == '.' || decimalComma) && isDigit(byteAt(text, end+1)) {
		digits, end = digits+"."+text[end+1:digitsEnd(text, end+1)], digitsEnd(text, end+1)
	}
	if power := end + 1; byteAt(text, end) == 'e' {
		if sign := byteAt(text, power); sign == '-' || sign == '+' {
			power++
		}
		if last := digitsEnd(text, power); last > power && last <= power+3 {
			digits, end = digits+text[end:last], last
		}
	}
	if len(digits) <= mostDigits {
		value, _ = new(big.Rat).SetString(digits)
	}
	return value, end
}

var (
	functions = oneOf("sqrt|root of|log|ln|sin|cos|tan|exp|power of|frac")
	operators = oneOf(`^|+|×|÷|·|⋅|√|∛|±|<|>|≤|≥|≠|\times|\cdot|\div|\pm|\le|\leq|\ge|\geq|\neq|\sqrt|plus|minus|divided by|multiplied by`)
	bounds    = oneOf("more than|less than|greater than|fewer than|between|negative")
	// A factor makes the number before it a coefficient or a base.
	factors = oneOf(`π|pi|sqrt|squared|cubed|factorial|to the power|and a half|or more|or less|or so|\|.\|_{`)
)

// continuesLeft reports whether the text before a numeral makes it a part of something.
func continuesLeft(before string) bool {
	last := byteAt(before, len(before)-1)
	if (last == ':' || last == ',' || last == '.') && isDigit(byteAt(before, len(before)-2)) || last == '_' && isLetter(byteAt(before, len(before)-2)) {
		return true
	}
	before = strings.TrimRight(before, " $(")
	if operand := strings.TrimRight(before, "*-/x"); len(operand) == len(before)-1 {
		operand = strings.TrimRight(operand, " ")
		if strings.HasSuffix(before, "/") || strings.HasSuffix(before, " *") || operand != "" && isOperand(operand, len(operand)-1) {
			return true
		}
	}
	isTag := strings.HasSuffix(before, ">") && (isLetter(byteAt(before, len(before)-2)) && strings.Contains(before, "<") || phrases{">>", "->", "=>", "|>"}.close(before))
	isSign := strings.HasSuffix(before, "+") && strings.Trim(before, " +$"+bold) == ""
	return !isTag && !isSign && operators.close(before) || functions.close(before) || bounds.close(before) || isTimes(before)
}

// continuesRight reports whether the text after a numeral makes it a part of something.
func continuesRight(after string) bool {
	first, second := byteAt(after, 0), byteAt(after, 1)
	isVariable := isLetter(first) && !isLetter(second) && strings.IndexByte("mgshlcf", first) < 0 // those are units
	if isVariable || first == '(' || (first == ':' || first == ',' || first == '.') && isDigit(second) {
		return true
	}
	after = strings.TrimLeft(after, " )%")
	if operand := strings.TrimLeft(after, "*-/x:"); len(operand) == len(after)-1 {
		operand = strings.TrimLeft(operand, " $(")
		if isUnit := after[0] == '/' && strings.IndexByte("hsl", byteAt(operand, 0)) >= 0; operand != "" && !isUnit && (isOperand(operand, 0) || factors.open(operand)) {
			return true
		}
	}
	isTag := phrases{"</", "<|", ">>"}.open(after)
	return !isTag && operators.open(after) || factors.open(after)
}

// isTimes tells "7 times" in a product from "3 times a week", where no number follows.
func isTimes(before string) bool {
	factor, found := strings.CutSuffix(before, " times")
	return found && isDigit(byteAt(factor, len(factor)-1))
}

// isOperand reports whether a digit, a bracket or a one-letter variable stands at a place.
func isOperand(text string, at int) bool {
	b := text[at]
	return isDigit(b) || b == ')' || b == '}' || b == '%' || strings.HasSuffix(text[:at+1], "π") ||
		isLetter(b) && b != 'a' && b != 'i' && !withinWord(text, at) && !withinWord(text, at+1)
}
