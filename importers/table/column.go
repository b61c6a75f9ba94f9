package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"

	"evaldb/db"
	"evaldb/importers/intake"
	"evaldb/internal/content"
	"evaldb/internal/fault"
	"evaldb/internal/metricname"
)

// column is what a first reading found in one column.
type column struct {
	index int
	name  string
	// label names it as a metric, or as a key of metadata.
	label string

	counts     [formCount]int
	firstWords string
	manyWords  bool // other words than the first occur
	notWhole   bool // it holds something other than whole numbers
	fractions  bool // it holds a number that is not whole
	percents   bool
	structured bool
	small      bool // it holds a number too small to be a date
	notRecent  bool // it holds something other than a recent date, as a spreadsheet counts days
	marks      mark // the decimal marks that some value needs
	commas     bool // it has a value such as 1,234
	// decimal reads values such as 1,234. It is zero if nothing tells how.
	decimal mark

	first           string // its first value
	timesFirst      int    // the rows that have it
	varies          bool   // it has another
	respelt         bool   // as metadata, a value would lose spaces or be normalized
	withoutDigit    int    // its values that hold none
	outcomes        int    // its verdicts that are such as pass and fail
	unit            string // of its amounts
	mixedUnits      bool
	labels          []string // its words, until they are too many or too long
	manyLabels      bool
	lowest, highest float64   // of its numbers that are not in suspects
	ordinary        int       // those numbers
	suspects        []float64 // its numbers that are often codes for a missing value
	isLabelled      bool      // it is a score whose values are labels
	direction       db.Direction
	spelt           bool   // it has a number whose spelling may matter, such as version 3.10
	none            string // how it spells the word none, if it has it

	messages messageLists

	meaning           metricname.Meaning // of its label
	length            int                // of all its values
	last              float64
	ascents, descents int       // of its numbers, from row to row
	someNumbers       []float64 // those that differ, until they are too many
	manyNumbers       bool
	namesATotal       bool
	// Of its first words, these count the names of scores and of models, and the texts that differ from the first in more than digits.
	scoreNames, modelNames, otherStems int
}

func (c *column) observe(value cell) {
	r := read(value)
	c.counts[r.form]++
	if r.form == missing {
		if isNone(value) {
			c.none = strings.Clone(strings.TrimSpace(value.text))
		}
		return
	}
	c.spelt = c.spelt || r.form == number && value.kind != literal && content.SpellingMatters(value.text)
	if c.note(value, r); r.form == words {
		c.messages.note(value.text)
	}
	if !c.notWhole {
		_, whole := wholeNumber(strings.TrimSpace(value.text))
		c.notWhole = !whole
	}
	c.structured, c.small = c.structured || value.kind == structured, c.small || r.withPoint < firstDate
	c.notRecent = c.notRecent || r.withPoint < firstRecentDate || r.withPoint >= lastRecentDate
	if r.form == words && !c.manyWords {
		if c.firstWords == "" {
			c.firstWords = strings.Clone(value.text)
		}
		c.manyWords = value.text != c.firstWords
	}
	c.percents, c.fractions = c.percents || r.percent, c.fractions || r.withPoint != math.Trunc(r.withPoint) || r.marks == comma
	if r.marks != point|comma {
		c.marks |= r.marks
	} else if strings.Contains(value.text, ",") {
		c.commas = true
	}
}

// note keeps what tells ids, labels and codes from scores.
func (c *column) note(value cell, r reading) {
	if c.first == "" {
		c.first = strings.Clone(value.text)
	}
	if c.length += len(value.text); value.text == c.first {
		c.timesFirst++
	} else {
		c.varies = true
	}
	if r.form == number {
		c.noteNumber(r.withPoint)
	} else if r.form == words && c.counts[words] <= enoughNames && len(value.text) <= longestName && value.kind != structured {
		c.noteName(value.text)
	}
	switch {
	case r.form == number && slices.Contains(missingCodes, r.withPoint):
		if !slices.Contains(c.suspects, r.withPoint) {
			c.suspects = append(c.suspects, r.withPoint)
		}
	case r.form == number || r.form == truth:
		if c.ordinary++; c.ordinary == 1 {
			c.lowest, c.highest = r.value(point), r.value(point)
		}
		c.lowest, c.highest = min(c.lowest, r.value(point)), max(c.highest, r.value(point))
	case r.form == amount:
		c.unit, c.mixedUnits = r.unit, c.mixedUnits || c.unit != "" && c.unit != r.unit
	case r.form == verdict && isOutcome(value.text):
		c.outcomes++
	}
	if r.form != words && r.form != verdict {
		return
	}
	if !hasDigit(value.text) {
		c.withoutDigit++
		c.namesATotal = c.namesATotal || len(value.text) < 20 && value.text != c.first && !slices.Contains(c.labels, value.text) && hasWord(value.text, totalWords)
	}
	c.respelt = c.respelt || value.kind == structured || strings.TrimSpace(value.text) != value.text || !norm.NFC.IsNormalString(value.text)
	if !c.manyLabels {
		if label := intake.LabelOf(value.text); !slices.Contains(c.labels, label) {
			c.labels = append(c.labels, strings.Clone(label))
			c.manyLabels = label == "" || value.kind == structured || len(c.labels) > intake.MostLabels
		}
	}
}

// enoughNames and enoughRows are how many are looked at, where each look is costly.
const enoughNames, enoughRows, longestName = 20, 1000, 100

func (c *column) noteNumber(x float64) {
	if c.counts[number] > 1 && x > c.last {
		c.ascents++
	} else if c.counts[number] > 1 && x < c.last {
		c.descents++
	}
	if c.last = x; !c.manyNumbers && !slices.Contains(c.someNumbers, x) {
		c.someNumbers = append(c.someNumbers, x)
		c.manyNumbers = len(c.someNumbers) > intake.MostLabels
	}
}

func (c *column) noteName(text string) {
	if lettersOf(text) != lettersOf(c.first) {
		c.otherStems++
	}
	if strings.Count(strings.TrimSpace(text), " ") > 3 {
		return
	}
	if metricname.Of(text).IsScore() {
		c.scoreNames++
	}
	if modelName().MatchString(text) {
		c.modelNames++
	}
}

func (c *column) namesModels() bool {
	return 3*c.modelNames >= min(c.counts[words], enoughNames) && c.modelNames > 0
}

// isSerial reports values such as q1 and q2, but not those that number folds or steps.
func (c *column) isSerial() bool {
	stem := lettersOf(c.first)
	return c.otherStems == 0 && hasDigit(c.first) && c.varies && !hasAnyWord(stem, slices.Concat(runNames, repeatNames, stepNames, []string{"fold", "class", "k", "top", "v", "exp"}))
}

// holdsMeasurements tells an error's size from a mark or a status code.
func (c *column) holdsMeasurements() bool {
	return c.others() == 0 && (c.fractions || c.manyNumbers || slices.ContainsFunc(c.someNumbers, func(x float64) bool { return x < 0 || x > 1 && x < 100 }))
}

// isProse reports sentences, as against names and lists.
func (c *column) isProse() bool {
	return !c.structured && c.length > 30*c.others() && c.others() > 0 && strings.Count(c.firstWords, " ") > 2
}

// holdsClasses reports a column of a few words, or of whole numbers.
func (c *column) holdsClasses() bool {
	return c.others() == 0 && !c.fractions || c.others() > 0 && !c.manyLabels
}

func (c *column) namesOutcomes() bool {
	return c.holdsLabels() && hasAnyWord(strings.Join(c.labels, " "), []string{"correct", "incorrect"})
}

func (c *column) sharesLabelsWith(other *column) bool {
	return slices.ContainsFunc(c.labels, func(label string) bool { return label != "" && slices.Contains(other.labels, label) })
}

// isQuality tells a score from what an answer took.
func (c *column) isQuality() bool {
	return !namesAnAmount().MatchString(c.name) && !hasAnyWord(c.name, []string{"tokens"})
}

func inFileOrder(columns []*column) []*column {
	return slices.SortedFunc(slices.Values(columns), func(a, b *column) int { return a.index - b.index })
}

func (c *column) numbers() int { return c.counts[number] + c.counts[truth] }
func (c *column) others() int {
	return c.counts[verdict] + c.counts[amount] + c.counts[code] + c.counts[words]
}
func (c *column) empty() bool { return c.numbers()+c.others() == 0 }

var namesAnAmount = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`latency|duration|elapsed|took|runtime|[_ ]time$|^time[_ ]|cost|price|spend`)
})

// holdsLabels reports a column of a few short words, and no numbers.
func (c *column) holdsLabels() bool {
	return c.numbers()+c.counts[amount]+c.counts[code] == 0 && c.counts[words] > 0 && !c.manyLabels && !hasDigit(c.firstWords)
}

func isNone(value cell) bool { return strings.EqualFold(strings.TrimSpace(value.text), "none") }

// takeAsLabels makes a column a score in words. The word none is one of them, as among none, minor
// and major, unless its capital shows it to be Python's word for no value.
func (c *column) takeAsLabels() {
	if c.isLabelled = true; c.none == "None" && c.firstWords == strings.ToLower(c.firstWords) {
		c.none = ""
	} else if c.none != "" {
		c.labels = append(c.labels, "none")
	}
}

// isMetric decides from the whole column, so the order of rows does not matter.
// Words in a metric's column are then an error, never a reason to drop it.
func (c *column) isMetric(expected bool) bool {
	switch {
	case c.counts[amount] > 0 && c.others() == c.counts[amount]:
		return expected || namesAnAmount().MatchString(c.name) && !strings.HasPrefix(c.name, "start") && !strings.HasPrefix(c.name, "end")
	case expected:
		return c.numbers() > 0 || c.counts[words] == 0 || hasDigit(c.firstWords[:1]) || c.counts[verdict] > c.counts[words]
	case c.numbers() == 0 || c.counts[code] > 0:
		return false
	}
	// One word over and over among numbers, such as "timeout", stands for a lost value.
	return c.numbers() >= c.others() || len(c.labels) == 1 && !c.manyWords && c.counts[verdict] == c.outcomes && c.numbers() > 1
}

// settleMark chooses the decimal mark: the column's own, else the table's.
func (c *column) settleMark(ofTable mark, semicolons bool) {
	switch {
	case c.marks != 0:
		c.decimal = c.marks
	case c.commas || semicolons:
		c.decimal = ofTable
	default: // 1.234 is what it seems, unless the table has decimal commas
		c.decimal = ofTable | point
	}
	if c.decimal == point|comma {
		c.decimal = 0
	}
}

// score reads a metric's cell. oneScale says that the column holds a single metric.
func (c *column) score(value cell, oneScale bool) (db.Number, error) {
	r := read(value)
	refuse := func(cause, wayOut string, answers ...intake.Answer) (db.Number, error) {
		return db.Number{}, intake.Ask(fault.New("column %q: %.40q %s", c.name, strings.TrimSpace(value.text), cause).WithHint("%s", wayOut), answers...)
	}
	x := r.value(c.decimal)
	switch {
	case r.form == missing:
		return db.Number{}, nil
	case value.merged:
		return refuse("is merged with the cell above, so one value would count several times", "Give each row its own value; if the column is no metric, name it with --metadata-column")
	case r.form == amount && (c.mixedUnits && oneScale || r.unit == "s" && oneScale && c.numbers() > 0):
		return refuse("is in another unit than other values", "Write all of them in one unit")
	// Among numbers, "failed" says that there is no score, and not that it is 0.
	case r.form == words, r.form == verdict && oneScale && c.counts[number] > 0 && (c.fractions || c.highest > 1 || strings.HasPrefix(strings.ToLower(value.text), "failed")):
		return refuse("is not a number", "Correct it, or leave it empty",
			intake.Answer{If: "it stands for no value", Mapping: intake.Mapping{Missing: intake.Names{strings.Clone(strings.TrimSpace(value.text))}}}, c.asField("the column is no metric"))
	case math.IsInf(x, 0):
		return refuse("is infinite", "Give a finite value, or leave it empty")
	case r.marks == point|comma && c.decimal == 0:
		return refuse(fmt.Sprintf("could be %v or %v", r.withPoint, r.withComma), "Save numbers without thousands separators, and not with exactly three decimals")
	case oneScale && c.percents && !r.percent && math.Abs(x) > 1:
		return refuse("has no % sign, and other values have", "Write all of them as percentages, or none")
	}
	if r.unit == "s" && strings.HasSuffix(c.name, "ms") {
		x *= 1000
	}
	return db.Known(x), nil
}

// asField is the answer that keeps a column from being a metric or having a role.
func (c *column) asField(condition string) intake.Answer {
	return intake.Answer{If: condition, Mapping: intake.Mapping{Columns: intake.Columns{Metadata: intake.Names{c.name}}}}
}

// key reads a cell that names something, such as an id. The numbers 1 and 1.0
// are one key; "007" and, among other decimals, "1.0" stay as they are.
func (c *column) key(value cell) string {
	text := strings.TrimSpace(value.text)
	if text == "" {
		return ""
	}
	digits, whole := wholeNumber(text)
	switch {
	case whole && (value.kind == literal || value.kind == untyped && !c.notWhole):
		text = digits
	case value.kind == literal:
		if x, ok := parsePlain(text); ok {
			text = strconv.FormatFloat(x, 'f', -1, 64)
		}
	}
	// A copy, or the key would keep its whole line in memory.
	return strings.Clone(norm.NFC.String(text))
}

// asJSON gives a cell of metadata the same type in every spelling of a table.
func (c *column) asJSON(value cell) jsontext.Value {
	if value.kind == structured {
		return jsontext.Value(value.text)
	}
	text := strings.TrimSpace(value.text)
	if c.others() == 0 {
		switch r := read(value); {
		case r.form == missing && c.numbers() > 0:
			return nil
		case r.form == truth:
			return db.JSON(r.withPoint == 1)
		case r.form != number || math.IsInf(r.withPoint, 0) || r.marks == point|comma && c.decimal == 0:
		case c.spelt && !content.IsField(c.name):
		case digitsOnly(text):
			return jsontext.Value(text) // may be too long for a float
		default:
			return db.JSON(r.value(c.decimal))
		}
	}
	return db.JSON(norm.NFC.String(text))
}

func isUnnamed(name string) bool {
	return strings.HasPrefix(name, "unnamed: ") || strings.HasPrefix(name, "__index_level_")
}
