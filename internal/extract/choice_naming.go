package extract

import (
	"strconv"
	"strings"
)

// Naming is how references name their items' choices. All of a set are read in one way,
// since "2" can be both a position and the text of another choice.
type Naming string

const (
	ByLetter Naming = "letter"
	ByText   Naming = "text"
	FromZero Naming = "position from 0"
	FromOne  Naming = "position from 1"
	// ByUnclearPosition has numbers that are positions, with nothing to show where they start.
	ByUnclearPosition Naming = "unclear position"
	InAnyWay          Naming = ""
)

// Index returns the choice that a reference names.
func (n Naming) Index(reference string, choices []string) (index int, known bool) {
	position, isPosition := positionOf(reference)
	switch {
	case n == ByLetter:
		return letterOf(reference, choices)
	case n == ByText:
		return TextIndex(reference, choices)
	case n == InAnyWay || !isPosition:
		return Choice(Reply{Text: reference}, choices)
	case n == FromOne:
		position--
	}
	return position, n != ByUnclearPosition && position >= 0 && position < len(choices)
}

// NamingOf finds how one reference is read. It calls ofAll only where the others of its set can change that.
func NamingOf(reference string, choices []string, ofAll func() Naming) Naming {
	var alone NamingTally
	alone.Add(reference, choices)
	if _, isNumber := positionOf(reference); len(choices) > 0 && (isNumber || alone.letters > 0 && alone.texts > 0) {
		return ofAll()
	}
	return alone.Naming()
}

// NamingTally finds the Naming of a set of references.
type NamingTally struct {
	count, letters, texts, positions int
	// A position of 0 shows that they count from 0, and one past the last choice that they count from 1.
	hasZero, hasLast bool
}

// Add takes in one item's reference, and its choices if it has any.
func (t *NamingTally) Add(reference string, choices []string) {
	t.count++
	if _, isLetter := letterOf(reference, choices); isLetter {
		t.letters++
	}
	if _, spelled := TextIndex(reference, choices); spelled {
		t.texts++
	}
	if position, isNumber := positionOf(reference); isNumber && len(choices) > 0 && position >= 0 && position <= len(choices) {
		t.positions++
		t.hasZero, t.hasLast = t.hasZero || position == 0, t.hasLast || position == len(choices)
	}
}

// AreChoices reports whether all the references name a choice in one way.
func (t NamingTally) AreChoices() bool {
	return t.count > 0 && max(t.letters, t.texts, t.positions) == t.count
}

// Naming is the way that fits all the references.
func (t NamingTally) Naming() Naming {
	switch {
	case t.count == 0:
		return InAnyWay
	case t.letters == t.count:
		return ByLetter
	case t.texts == t.count:
		return ByText
	case t.positions == t.count && t.hasZero && !t.hasLast:
		return FromZero
	case t.positions == t.count && t.hasLast && !t.hasZero:
		return FromOne
	case t.positions > t.texts:
		return ByUnclearPosition
	}
	return InAnyWay
}

func positionOf(reference string) (int, bool) {
	position, err := strconv.Atoi(strings.TrimSpace(reference))
	return position, err == nil
}

func letterOf(reference string, choices []string) (int, bool) {
	return LetterIndex(strings.Trim(reference, " \t\r\n()."), len(choices))
}
