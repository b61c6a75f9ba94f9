package table

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"evaldb/importers/intake"
	"evaldb/internal/fault"
	"evaldb/internal/metricname"
)

// nesting is how a JSON value holds rows.
type nesting int

const (
	inLines   nesting = iota // the whole file: JSON Lines, one array, or one object as the only row
	inList                   // an array of objects
	byKey                    // an object keyed by id, of objects or of lists of them
	inColumns                // an object that must be read whole and turned round
)

// everyMember stands in a path for each member of an object, or each element of a list.
const everyMember = "*"

// jsonRows is a place in a JSON file where rows are.
type jsonRows struct {
	path    []string
	nesting nesting
	first   outline // its first row, or its columns
	size    int
}

func (j jsonRows) String() string { return cmp.Or(strings.Join(j.path, "."), ".") }

// places lists where an outline holds rows.
func (o outline) places(path []string) (found []jsonRows) {
	row, isRow := o.row()
	switch {
	case o.kind == '[' && len(path) > 0 && row.isMessage():
	case o.kind == '[' && isRow:
		found = []jsonRows{{path, inList, row, o.size}}
	case o.isTurned():
		return []jsonRows{{path, inColumns, o, o.members[0].size}}
	case o.isKeyed():
		row, _ = o.members[0].row()
		found = []jsonRows{{path, byKey, row, o.size}}
	case o.kind == '{':
		for i, m := range o.members {
			found = append(found, m.places(append(slices.Clip(path), o.names[i]))...)
		}
		return found
	}
	// What is no item may hold a list of them, as each of several models does.
	if len(found) == 1 && !found[0].holdsItems() {
		for i, m := range row.members {
			if inner, isList := m.row(); isList && m.kind == '[' {
				found = append(found, jsonRows{slices.Concat(path, []string{everyMember, row.names[i]}), inList, inner, m.size})
			}
		}
	}
	return found
}

// holdsItems reports rows that have an id, a question, an answer or an outcome, or that lie under a name such as per_query.
func (j jsonRows) holdsItems() (holds bool) {
	j.first.eachPath("", false, func(path string, member outline) {
		c := &column{name: path, meaning: metricname.Of(path)}
		isOutcome := c.meaning.IsScore() && (member.kind == 't' || member.kind == 'f')
		holds = holds || strings.Count(path, ".") < 2 && (j.nesting != inColumns || !strings.Contains(path, ".")) &&
			(isAmong(path, idNames) || isQuestion(lastPart(path)) || isAmong(path, outputNames) || member.kind == '"' && isPrediction(c) && j.nesting == inList || isOutcome || !isNested(member.kind) && isTruth(c) && member.kind != '0' || isAmong(path, []string{"ytrue", "truelabel", "output"}))
	})
	return holds || len(j.path) > 0 && hasAnyWord(j.path[len(j.path)-1], itemWords) && hasAnyWord(j.path[len(j.path)-1], []string{"per", "by", "level", "results", "scores", "metrics"})
}

// isSelection reports a name such as failures, under which only some of the items are.
func (j jsonRows) isSelection() bool {
	return hasAnyWord(strings.Join(j.path, " "), strings.Fields("failures failed failure errors error wrong incorrect misclassified mistakes mismatches misses worst best top preview"))
}

func (j jsonRows) hasScores() bool {
	return j.nesting != inColumns && slices.ContainsFunc(j.first.paths(), func(path string) bool { return metricname.Of(path).IsScore() })
}

// findRows finds the rows of a JSON file: its items if it has them, else a table of figures, else the whole of it as one row.
func (o outline) findRows(m intake.Mapping, isKey func(string) bool) (jsonRows, error) {
	if m.Rows != "" {
		return o.at(m.Rows)
	}
	hasFigures, stated := o.hasFigures(), 0
	o.eachPath("", false, func(path string, member outline) {
		if isAmong(lastPart(path), countNames) && strings.Count(path, ".") < 2 && stated == 0 {
			stated = int(member.number)
		}
	})
	places := o.places(nil)
	only := func(passes func(jsonRows) bool) []jsonRows {
		return slices.DeleteFunc(slices.Clone(places), func(j jsonRows) bool { return !passes(j) })
	}
	items := only(func(j jsonRows) bool { return toolOf(j.first.paths(), false) != nil })
	if len(items) == 0 {
		items = only(func(j jsonRows) bool {
			return (j.holdsItems() || slices.ContainsFunc(j.first.keys(), isKey)) && !(j.isSelection() && len(places) > 1 && !hasFigures)
		})
	}
	if whole := slices.DeleteFunc(slices.Clone(items), jsonRows.isSelection); len(whole) > 0 {
		items = whole
	}
	isOneItem := slices.ContainsFunc(o.keys(), isQuestion) && o.kind == '{' && !o.isTurned()
	switch tables := only(func(j jsonRows) bool {
		return len(j.path) == 0 || j.nesting == inList && !j.isSelection() && (j.hasScores() || len(j.path) == 1)
	}); {
	case len(items) > 0 && m.As == intake.AsSummary && hasFigures && len(items[0].path) > 0:
	case len(items) > 1:
		return jsonRows{}, askWhichRows(items)
	case len(items) == 1 && len(items[0].path) > 0 && hasFigures && (items[0].isSelection() || items[0].nesting == inList && stated > 2*items[0].size && !slices.Contains(items[0].path, everyMember)):
		return jsonRows{}, intake.Ask(fault.New("the %d rows under %q seem to be only some of the items behind its figures", items[0].size, items[0]),
			intake.Answer{If: "its figures are wanted", Mapping: intake.Mapping{As: intake.AsSummary}}, items[0].answer("those rows are all the items"))
	case len(items) == 1 && !(isOneItem && !items[0].hasScores()):
		return items[0], nil
	case len(tables) > 0 && len(tables[0].path) == 0:
		return tables[0], nil
	case len(tables) == 1 && !isOneItem && (!hasFigures || tables[0].hasScores() && tables[0].size > 1 && m.As != intake.AsSummary && !slices.ContainsFunc(tables[0].first.keys(), func(name string) bool { return isAmong(name, stepNames) })):
		return tables[0], nil
	}
	return jsonRows{}, nil
}

func (j jsonRows) answer(condition string) intake.Answer {
	return intake.Answer{If: condition, Mapping: intake.Mapping{Rows: j.String()}}
}

// askWhichRows offers the longest list, and all together if they lie side by side. Lists of one length are likely to be runs.
func askWhichRows(places []jsonRows) error {
	longest := slices.MaxFunc(places, func(a, b jsonRows) int { return a.size - b.size })
	answers := []intake.Answer{longest.answer("the items are those under " + longest.String())}
	all, differing := jsonRows{path: slices.Clone(longest.path)}, 0
	for i := range all.path {
		if slices.ContainsFunc(places, func(j jsonRows) bool { return len(j.path) != len(all.path) || j.path[i] != all.path[i] }) {
			all.path[i], differing = everyMember, differing+1
		}
	}
	if differing == 1 && !slices.ContainsFunc(places, func(j jsonRows) bool { return len(j.path) != len(all.path) || j.nesting != inList }) {
		runs := all.answer("each list is a run")
		runs.Columns.Run = intake.Names{keyColumn}
		if answers = append(answers, all.answer("all are items of one run")); !slices.ContainsFunc(places, func(j jsonRows) bool { return j.size != longest.size }) {
			answers = []intake.Answer{runs, answers[1], answers[0]}
		}
	}
	return intake.Ask(fault.New("it holds several lists of rows: %s", listPlaces(places)), answers...)
}

func listPlaces(places []jsonRows) string {
	var paths []string
	for _, place := range places {
		paths = append(paths, place.String())
	}
	return intake.Some(paths)
}

// at follows the path that --rows gives. A name may itself hold a dot.
func (o outline) at(typed string) (jsonRows, error) {
	var path []string
	within := o
	for rest := strings.Trim(typed, "./"); rest != ""; {
		name := rest[:strings.IndexAny(rest+".", "./")]
		for _, known := range within.names {
			if len(known) > len(name) && strings.HasPrefix(rest+".", known+".") {
				name = known
			}
		}
		if path, rest = append(path, name), strings.TrimLeft(rest[len(name):], "./"); name != everyMember {
			within = within.member(name)
		} else {
			next, _, _ := strings.Cut(rest, ".")
			at := slices.IndexFunc(within.members, func(m outline) bool { return m.member(next).size > 0 || next == "" && m.kind == '[' })
			within = append([]outline{{}}, within.members...)[at+1]
		}
	}
	switch {
	case len(path) == 0:
		return jsonRows{}, nil
	case within.kind == '[':
		return jsonRows{path: path, nesting: inList}, nil
	case within.isTurned():
		return jsonRows{path: path, nesting: inColumns}, nil
	case within.kind == '{':
		return jsonRows{path: path, nesting: byKey}, nil
	}
	return jsonRows{}, fault.New("it has no rows at --rows %s", typed).WithHint("It has rows at: %s", cmp.Or(listPlaces(o.places(nil)), "no place"))
}

// grid streams the rows. An object in one of the named columns stays in one cell.
func (j jsonRows) grid(file string, named []string) *grid {
	g := &grid{place: file, keyed: j.nesting >= byKey && !j.holdsItems() && !slices.Contains(j.first.keys(), "id")}
	flat := newFlattener(g, named)
	g.scan = func(visit func(row) error) error {
		return intake.ReadJSON(file, func(r *intake.JSONReader) error { return j.read(r, j.path, flat, visit) })
	}
	return g
}

// filesGrid has the rows of several files. Its lines count the rows.
func filesGrid(place string, files, named []string) *grid {
	g := &grid{place: place, files: new([]string)}
	flat := newFlattener(g, named)
	g.scan = func(visit func(row) error) error {
		*g.files = nil
		for _, file := range files {
			if err := intake.ReadJSON(file, func(r *intake.JSONReader) error {
				return r.Rows(func() error {
					*g.files = append(*g.files, filepath.Clean(file))
					return flat.visit(r, int64(len(*g.files)), "", visit)
				})
			}); err != nil {
				return err
			}
		}
		return nil
	}
	return g
}

// keyColumn holds the name of the member that a * in a path stood for.
const keyColumn = "key"

func (j jsonRows) read(r *intake.JSONReader, path []string, flat *flattener, visit func(row) error) error {
	readRow := func() error { return flat.visit(r, r.Line, "", visit) }
	isWithinMany := slices.Contains(j.path[:len(j.path)-len(path)], everyMember)
	switch {
	case len(j.path) > 0 && !isNested(r.Peek()), len(path) > 0 && path[0] != everyMember && r.Peek() != '{':
		return r.Skip()
	case len(path) > 0 && r.Peek() == '[':
		return r.Elements(func() error {
			flat.outer = map[string]cell{}
			return j.read(r, path[1:], flat, visit)
		})
	case len(path) > 0:
		return r.Members(func(name string) error {
			switch {
			case path[0] == everyMember:
				flat.outer = map[string]cell{keyColumn: {text: name, kind: quoted}}
			case name != path[0] && isWithinMany && r.Peek() == '"': // such as the model's name, before its rows
				c, err := readCell(r)
				flat.outer[columnName(name)] = c
				return err
			case name != path[0]:
				return r.Skip()
			}
			return j.read(r, path[1:], flat, visit)
		})
	case j.nesting == inLines:
		return r.Rows(readRow)
	case j.nesting == inList && r.Peek() == '[':
		return r.Elements(readRow)
	case j.nesting == inList:
		return r.Skip()
	case j.nesting == inColumns:
		return readTurned(r, flat, visit)
	}
	return r.Members(func(key string) error {
		readKeyed := func() error { return flat.visit(r, r.Line, key, visit) }
		if r.Peek() == '[' {
			return r.Elements(readKeyed)
		} else if r.Peek() != '{' && len(j.path) > 0 {
			return r.Skip()
		}
		return r.Row(readKeyed)
	})
}
