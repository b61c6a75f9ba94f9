package extract

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CategoryVersion is raised whenever a change to this file can alter what Categories.Read returns.
const CategoryVersion = "1"

var (
	categoryNoun = pattern(`(?i)\bcategor(?:y|ies)\b`)
	announcement = pattern(`(?i)\b(?:verdict|label|answer|result)\b[\s*"_]*(?::|is\b|are\b)`)
	// listing matches what stands between two entries of a list.
	listing = pattern(`(?i)^(?:[\s,;/&+|*"'()\[\]` + "`" + `-]|\d+[.)]|and|or|also|plus|both|as well as|maybe|perhaps|possibly)*$`)
)

// Categories finds the one category that a judge's reply names.
type Categories struct {
	names, spelt []string // spelt is how Label sees each name
	mention      *regexp.Regexp
}

// FoldCategory makes equal the spellings that differ in letter case, or in a space, a hyphen or an underscore.
func FoldCategory(name string) string {
	return strings.NewReplacer("_", " ", "-", " ").Replace(strings.ToLower(name))
}

func asVerdict(text string) string { return categoryNoun().ReplaceAllString(text, "verdict") }

// NewCategories takes names that differ once they are folded.
func NewCategories(names []string) *Categories {
	c := &Categories{names: names}
	var patterns []string
	for _, name := range names {
		c.spelt = append(c.spelt, asVerdict(FoldCategory(name)))
		patterns = append(patterns, strings.ReplaceAll(regexp.QuoteMeta(FoldCategory(name)), " ", "[ _-]"))
	}
	slices.SortFunc(patterns, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	c.mention = regexp.MustCompile("(?i)" + strings.Join(patterns, "|"))
	return c
}

// Read finds a category as Label finds a verdict. One that is listed beside another is no verdict.
func (c *Categories) Read(reply string) (string, error) {
	reply = c.mention.ReplaceAllStringFunc(reply, FoldCategory)
	label, err := Label(asVerdict(reply), c.spelt)
	if err != nil {
		return "", err
	}
	name := c.names[slices.Index(c.spelt, label)]
	// What comes before the announcement may well list the categories on offer.
	lines := strings.Split(reply, "\n")
	for i, line := range slices.Backward(lines) {
		if announcement().MatchString(asVerdict(line)) {
			reply = strings.Join(lines[i:], "\n")
			break
		}
	}
	isWord := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	mentions := slices.DeleteFunc(c.mention.FindAllStringIndex(reply, -1), func(at []int) bool {
		return isWord(utf8.DecodeLastRuneInString(reply[:at[0]])) || isWord(utf8.DecodeRuneInString(reply[at[1]:]))
	})
	for i := 1; i < len(mentions); i++ {
		a, b := mentions[i-1], mentions[i]
		if first, second, own := reply[a[0]:a[1]], reply[b[0]:b[1]], FoldCategory(name); (first == own) != (second == own) && listing().MatchString(reply[a[1]:b[0]]) {
			return "", ErrTwoVerdicts
		}
	}
	return name, nil
}
