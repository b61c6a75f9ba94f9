package transcript

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxLabelBytes = 240
	maxNameWords  = 8
	// Scripts without spaces have no capitals either, so only length tells a name from a clause.
	maxUnspacedName = 6
)

// A turn is a labelled line: "[00:12] Maya (host): Hello".
type turn struct {
	timestamp string // with the space after it
	name      string
	role      string // with its brackets
	speech    string
}

// knownLabels spares parsing the same few labels on every line of a text.
type knownLabels map[string]turn

// learn takes a name for a label even if it does not read as one.
func (known knownLabels) learn(label string) {
	t, ok := parseTurn(label + ":")
	if !ok || t.timestamp != "" {
		t = turn{name: label}
	}
	known[label] = t
}

// plainLabel takes the marks off a label that opens a text: **Maya:**, **Maya**:, [Maya]: or [SPEAKER_00].
func plainLabel(text string) string {
	item := text
	if len(text) > 4 && strings.Contains("-*>", text[:1]) && text[1:4] == " **" { // in a list or a quotation
		item = text[2:]
	}
	for _, marks := range [][2]string{{"**", "**"}, {"__", "__"}, {"*", "*"}, {"[", "]"}} {
		inside, marked := strings.CutPrefix(item, marks[0])
		if !marked {
			continue
		}
		label, rest, closed := strings.Cut(inside, marks[1])
		switch {
		case !closed || !unicode.IsLetter(firstRune(label)):
		case strings.HasPrefix(rest, ":") || len(marks[0]) == 2 || marks[0] == "*" && strings.HasSuffix(label, ":"):
			return label + rest
		case marks[0] == "[" && isNumberedRole(label):
			return label + ":" + rest
		}
	}
	return text
}

func (known knownLabels) parse(text string) (turn, bool) {
	label, speech, _ := strings.Cut(plainLabel(text), ": ")
	speech = strings.TrimSpace(speech)
	if t, ok := known[label]; ok {
		t.speech = speech
		return t, len(label) < len(plainLabel(text))
	}
	t, ok := parseTurn(text)
	if ok && t.timestamp == "" && speech != "" && t.speech == speech {
		known[label] = t
	}
	return t, ok
}

func parseTurn(text string) (turn, bool) {
	text = strings.TrimSpace(text)
	rest := skipTimestamp(text)
	t := turn{timestamp: text[:len(text)-len(rest)]}
	rest = plainLabel(rest)
	depth, roleStart := 0, -1
	for i, r := range rest[:min(len(rest), maxLabelBytes)] {
		switch {
		case r == '(' || r == '[':
			if roleStart < 0 {
				roleStart = i
			}
			depth++
		case r == ')' || r == ']':
			depth--
		case depth > 0:
		case r == ':' || r == '：':
			after := rest[i+utf8.RuneLen(r):]
			if next := firstRune(after); r == ':' && after != "" && !unicode.IsSpace(next) && !unicode.IsUpper(next) {
				return turn{}, false // a time, a URL or a path
			}
			if roleStart < 0 {
				roleStart = i
			}
			t.name, t.role = singleSpaced(rest[:roleStart]), strings.TrimSpace(rest[roleStart:i])
			t.speech = trimLeft(after)
			return t, depth == 0 && (isName(t.name) || isNumberedRole(t.name))
		case roleStart >= 0 && !unicode.IsSpace(r):
			return turn{}, false
		}
	}
	return turn{}, false
}

// isName reports whether s reads as a name or title and not as the start of a sentence.
func isName(s string) bool {
	words, endsInParticle, afterInitial := 0, false, false
	for word := range strings.FieldsSeq(s) {
		words++
		if words == 1 && (!unicode.IsLetter(firstRune(word)) || opensSpeech(word, word == s)) {
			return false
		}
		endsInParticle = isParticle(word)
		if words > maxNameWords || !endsInParticle && !isNameWord(word) && !(afterInitial && strings.TrimFunc(word, unicode.IsLetter) == "") {
			return false
		}
		afterInitial = utf8.RuneCountInString(word) == 2 && word[len(word)-1] == '.'
	}
	return words > 0 && !endsInParticle
}

func isNameWord(word string) bool {
	unspaced, capital := 0, !unicode.IsLower(firstRune(word))
	for _, r := range word {
		if !isWordRune(r) && !unicode.IsMark(r) && !strings.ContainsRune(".'’-‑_#", r) {
			return false
		}
		capital = capital || unicode.IsUpper(r) // d'Entremont, al-Sayed
		if r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Thai) {
			unspaced++
		}
	}
	return capital && unspaced <= maxUnspacedName
}

func isParticle(word string) bool {
	switch word {
	case "&", "al", "and", "ap", "bin", "da", "de", "del", "den", "der", "di", "dos", "du", "la", "le", "of", "van", "von":
		return true
	}
	return false
}

// opensSpeech lists words that are capitalised only because a sentence starts with them.
func opensSpeech(word string, alone bool) bool {
	switch strings.ToLower(strings.TrimSuffix(word, ".")) {
	case "first", "right", "second", "so", "third": // First Minister, Right Hon., So Yeon
		return alone
	case "absolutely", "actually", "again", "alright", "also", "and", "anyway", "because", "but", "cheers",
		"correct", "definitely", "exactly", "example", "finally", "good", "great", "greetings", "hello",
		"hey", "hi", "hmm", "i'm", "i’m", "it's", "it’s", "listen", "look", "morning", "no", "note", "now", "oh",
		"ok", "okay", "one", "remember", "sorry", "step", "sure", "thank", "thanks",
		"three", "two", "um", "warning", "welcome", "well", "wow", "yeah", "yep", "yes":
		return true
	}
	return false
}

func isRoleWord(word string) bool {
	switch strings.ToLower(word) {
	case "agent", "caller", "chair", "co-host", "customer", "guest", "host", "interviewee", "interviewer",
		"moderator", "narrator", "participant", "speaker", "spk":
		return true
	}
	return false
}

// isNumberedRole accepts labels that tools write in lower case: "host", "speaker 2", "spk_0".
func isNumberedRole(name string) bool {
	return isRoleWord(strings.TrimRight(name, "0123456789_- "))
}

// speakers numbers people by first appearance.
type speakers struct {
	numbers map[string]int  // by lower-case name; an office points at its latest holder
	held    map[string]bool // offices whose holder has been named
	count   int
}

func newSpeakers() *speakers {
	return &speakers{numbers: map[string]int{}, held: map[string]bool{}}
}

// number identifies the speaker of t. Brackets after a name give a role and are
// ignored; after an office, as in "Guest (Liam)", they say who holds it.
func (s *speakers) number(t turn) int {
	name := strings.ToLower(t.name)
	holder := t.holder()
	if holder == "" {
		return s.lookup(name)
	}
	_, holderKnown := s.numbers[holder]
	if number, ok := s.numbers[name]; ok && !holderKnown && !s.held[name] {
		s.numbers[holder] = number
	}
	s.held[name] = true
	s.numbers[name] = s.lookup(holder)
	return s.numbers[name]
}

func (s *speakers) lookup(key string) int {
	number, ok := s.numbers[key]
	if !ok {
		number = s.count
		s.numbers[key] = number
		s.count++
	}
	return number
}

func (t turn) holder() string {
	if t.role == "" || !isRoleWord(t.name[strings.LastIndexByte(t.name, ' ')+1:]) {
		return ""
	}
	holder := singleSpaced(t.role[1 : 1+strings.IndexAny(t.role[1:], "([,])")])
	switch {
	case isName(holder) && !isRoleWord(holder):
		return strings.ToLower(holder)
	case holder != "" && strings.Trim(holder, "0123456789") == "":
		return strings.ToLower(t.name) + " " + holder
	}
	return ""
}
