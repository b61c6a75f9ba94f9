package shell

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"evaldb/cmd/evaldb/internal/render"
	"evaldb/db"
	"evaldb/internal/tabular"
	"evaldb/queries"
)

const keywords = `all and as asc between by case cast create cross desc distinct drop else end except exists explain filter from glob
	group having in intersect is join left like limit not null offset on or order over partition recursive select table temp then
	union using values view when where window with`

// patience bounds what a Tab waits for, such as a writer that holds the file.
const patience = 2 * time.Second

func inName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// complete offers endings for the word before the cursor, which counts runes.
func (s *Shell) complete(line string, cursor int) (head string, choices []string, tail string) {
	before, tail := string([]rune(line)[:cursor]), string([]rune(line)[cursor:])
	head = strings.TrimRightFunc(before, inName)
	statement := s.pending.String() + head
	quoted := strings.Count(statement, "'")%2 == 1
	if quoted && strings.Contains(before, "'") {
		head = before[:strings.LastIndexByte(before, '\'')+1]
	} else if strings.TrimSpace(head) == "." {
		head = strings.TrimSuffix(head, ".")
		return head, startingWith(before[len(head):], commandNames), tail
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	s.withFile(ctx, func(d *db.DB) error {
		if quoted {
			for _, name := range slices.Concat(queries.Choices(d, "step"), queries.Choices(d, "metric"), queries.Choices(d, "split")) {
				choices = append(choices, strings.ReplaceAll(name, "'", "''"))
			}
		} else {
			choices = s.namesAfter(ctx, d, statement, before[len(head):], tail)
		}
		return nil
	})
	return head, startingWith(before[len(head):], choices), tail
}

// namesAfter lists what can follow the start of a statement.
func (s *Shell) namesAfter(ctx context.Context, d *db.DB, start, typed, tail string) []string {
	wordsOf := func(text string) []string {
		return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !inName(r) })
	}
	all, _ := s.relations(ctx, d)
	mentioned := wordsOf(start + " " + tail)
	var relations, columns []string
	for _, r := range all {
		if !r.private {
			relations = append(relations, r.name)
		}
		if slices.Contains(mentioned, strings.ToLower(r.name)) {
			own, _ := s.session.Columns(ctx, d, `"`+strings.ReplaceAll(r.name, `"`, `""`)+`"`)
			columns = append(columns, own...)
		}
	}
	saved, _ := queries.AllNames(d)
	for _, name := range saved {
		if relations = append(relations, name+"("); strings.Contains(strings.ToLower(start+tail), name+"(") {
			own, _ := s.session.Columns(ctx, d, `"`+name+`"()`)
			columns = append(columns, own...)
		}
	}
	if previous := strings.Fields(strings.ToLower(start)); len(previous) > 0 {
		switch previous[len(previous)-1] {
		case ".format":
			return formatNames
		case "from", "join", ".schema", ".tables":
			return relations
		}
	}
	if columns == nil {
		_, columns, _ = d.SchemaNames()
	}
	if strings.HasSuffix(start, ".") {
		return columns
	}
	var functions tabular.Table
	d.Query(ctx, db.Query{Select: "SELECT name || '(' AS call FROM pragma_function_list WHERE name GLOB '[a-z]*'"}, &functions)
	words := keywords
	if typed != strings.ToLower(typed) {
		words = strings.ToUpper(words)
	}
	return slices.Concat(columns, functions.Distinct("call"), strings.Fields(words))
}

func startingWith(prefix string, names []string) []string {
	var matches []string
	for _, name := range names {
		// The line editor prints a choice as it is.
		if strings.HasPrefix(strings.ToLower(name), strings.ToLower(prefix)) && render.Plain(name) == name && !strings.Contains(name, "\n") {
			matches = append(matches, name)
		}
	}
	slices.Sort(matches)
	return slices.Compact(matches)
}
