package queries

import (
	"slices"
	"strings"
)

// scanned is one statement with its tokens.
type scanned struct {
	sql string
	all []token
}

func scan(sql string) scanned { return scanned{sql, slices.Collect(tokens(sql))} }

func (t token) lower() string { return strings.ToLower(t.text) }

// spelling returns a token as it is written, in lower case, or "" past either end.
func (s scanned) spelling(i int) string {
	if i < 0 || i >= len(s.all) {
		return ""
	}
	return strings.ToLower(s.sql[s.all[i].start:s.all[i].end])
}

// between returns the SQL between two tokens.
func (s scanned) between(from, to int) string { return s.sql[s.all[from].end:s.all[to].start] }

// arguments returns the places of an opening bracket, of the commas directly within it and of its closing one. It is nil if there is none.
func (s scanned) arguments(opening int) []int {
	bounds := []int{opening}
	for i, depth := opening+1, 0; s.spelling(opening) == "(" && i < len(s.all); i++ {
		switch first := s.sql[s.all[i].start]; {
		case first == '(':
			depth++
		case first == ')' && depth == 0:
			return append(bounds, i)
		case first == ')':
			depth--
		case first == ',' && depth == 0:
			bounds = append(bounds, i)
		}
	}
	return nil
}

// relations returns the places of the words that name a table to read, and apart from them those that name one of the statement's WITH clauses.
func (s scanned) relations() (others, ofWith []int) {
	var places []int
	local := map[string]bool{}
	inFrom := []bool{false} // for each depth of brackets
	var before, twoBefore string
	for i, t := range s.all {
		depth, spelling := len(inFrom)-1, s.spelling(i)
		expected := before == "from" && twoBefore != "distinct" || before == "join" || before == "in" || inFrom[depth] && (before == "," || before == "(")
		switch spelling {
		case "(":
			inFrom = append(inFrom, expected && before != "in")
		case ")":
			inFrom = inFrom[:max(depth, 1)]
		case "from":
			inFrom[depth] = before != "distinct"
		case "select", "with", "values", "where", "group", "having", "window", "order", "limit":
			inFrom[depth] = false
		default:
			if t.kind == word && (expected && s.spelling(i+1) != "." || before == "." && twoBefore == "temp") {
				places = append(places, i)
			} else if t.kind == word && (before == "with" || before == "recursive" || before == ",") && s.isWithName(i) {
				local[t.lower()] = true
			}
		}
		before, twoBefore = spelling, before
	}
	for _, i := range places {
		if local[s.all[i].lower()] && s.spelling(i+1) != "(" {
			ofWith = append(ofWith, i)
		} else {
			others = append(others, i)
		}
	}
	return others, ofWith
}

// isWithName reports whether a word is followed by AS (, with or without a list of columns and MATERIALIZED.
func (s scanned) isWithName(i int) bool {
	if columns := s.arguments(i + 1); columns != nil {
		i = columns[len(columns)-1]
	}
	return s.spelling(i+1) == "as" && slices.Contains([]string{"(", "materialized", "not"}, s.spelling(i+2))
}

// edit replaces some bytes of a statement.
type edit struct {
	start, end int
	text       string
}

// edited keeps every line where it was, so that an error can name it. An edit within another is dropped.
func (s scanned) edited(edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return a.start - b.start })
	var sql strings.Builder
	copied := 0
	for _, e := range edits {
		if e.start >= copied {
			sql.WriteString(s.sql[copied:e.start] + e.text + strings.Repeat("\n", strings.Count(s.sql[e.start:e.end], "\n")))
			copied = e.end
		}
	}
	return sql.String() + s.sql[copied:]
}

// rewritten is a statement as it was written, with the edits that were made to it, in order.
type rewritten struct {
	sql   string
	edits []edit
}

// offsetOf finds where a byte of the edited statement came from.
func (r rewritten) offsetOf(edited int) int {
	growth, copied := 0, 0
	for _, e := range r.edits {
		if e.start >= copied && edited >= e.start+growth {
			if growth += len(e.text) + strings.Count(r.sql[e.start:e.end], "\n") - (e.end - e.start); edited < e.end+growth {
				return e.start
			}
			copied = e.end
		}
	}
	return edited - growth
}

// adjustmentEdits turns each p_adjust(p, method) OVER w into p_adjust(p, method, _family(p) OVER w). See sqlfunc/adjust.go.
func (s scanned) adjustmentEdits() (edits []edit) {
	for i, t := range s.all {
		if t.kind != word || !strings.EqualFold(t.text, "p_adjust") {
			continue
		}
		if bounds := s.arguments(i + 1); len(bounds) == 3 && s.spelling(bounds[2]+1) == "over" && bounds[2]+2 < len(s.all) {
			closing, last := s.all[bounds[2]], bounds[2]+2
			if window := s.arguments(last); window != nil {
				last = window[len(window)-1]
			}
			edits = append(edits, edit{closing.start, closing.end, ", _family(" + OneLine(s.between(bounds[0], bounds[1])) + ") "},
				edit{s.all[last].end, s.all[last].end, ")"})
		}
	}
	return edits
}
