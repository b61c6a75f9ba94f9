package render

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"evaldb/internal/tabular"
)

// actsOnTerminal reports control characters and those that reorder text.
func actsOnTerminal(r rune) bool {
	return r != '\n' && (unicode.IsControl(r) || r >= 0x202a && r <= 0x202e || r >= 0x2066 && r <= 0x2069)
}

// Plain makes text safe for a terminal by spelling out what could act on one.
func Plain(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if !strings.ContainsFunc(text, actsOnTerminal) {
		return text
	}
	var plain strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		switch {
		case r == '\t':
			plain.WriteString("  ")
		case actsOnTerminal(r):
			plain.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			plain.WriteRune(r)
		}
	}
	return plain.String()
}

// withoutEscapes spells out control characters for a pipe, which may end in a terminal. Tabs and line ends are data.
func withoutEscapes(text string) string {
	isEscape := func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r) }
	var safe strings.Builder
	for at := strings.IndexFunc(text, isEscape); at >= 0; at = strings.IndexFunc(text, isEscape) {
		_, size := utf8.DecodeRuneInString(text[at:])
		safe.WriteString(text[:at] + Plain(text[at:at+size]))
		text = text[at+size:]
	}
	return safe.String() + text
}

// readable is a cell as a table shows it.
func readable(c tabular.Cell) string { return Plain(Figure(c, 6)) }

// width counts a line's columns on a terminal, where a colour code takes none.
func width(line string) int {
	for i := range len(line) {
		if line[i] >= utf8.RuneSelf || line[i] == '\x1b' {
			return twwidth.WidthNoCache(line)
		}
	}
	return len(line)
}

// Message lays out a note or error for a terminal of some columns. Words stay whole, and so do
// indented lines, since they hold paths and commands to copy.
func Message(text string, columns int) string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(line, " ") {
			lines = append(lines, line)
			continue
		}
		words := strings.Split(line, " ")
		line = words[0]
		for _, word := range words[1:] {
			if width(line)+1+width(word) > min(columns, Width) {
				lines, line = append(lines, line), "   "
			}
			line += " " + word
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// wrap breaks text into lines of at most limit columns: at a space if it can,
// else after a separator within a name, else anywhere. Nothing is cut.
func wrap(text string, limit int) []string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		for len(line) > limit { // no character is wider than its bytes
			used, end, space, separator := 0, len(line), 0, 0
			for i, r := range line {
				if r == ' ' {
					space = i
				}
				if used += width(string(r)); used > limit && i > 0 {
					end = i
					break
				}
				if strings.ContainsRune("_/,", r) || r == '-' && i > 0 {
					separator = i + 1
				}
			}
			if end == len(line) {
				break
			}
			if space > 0 {
				end = space
			} else if separator > 0 {
				end = separator
			}
			lines, line = append(lines, strings.TrimRight(line[:end], " ")), strings.TrimLeft(line[end:], " ")
		}
		lines = append(lines, line)
	}
	return lines
}
