package queries

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/db"
	"evaldb/internal/suggest"
	"evaldb/internal/tabular"
)

// Param is a parameter, declared by a line such as
//
//	-- param: limit  int=20  how many rows
//
// A type may be followed by =DEFAULT, or by ? if the parameter may be NULL.
type Param struct {
	Name, Type, Default, Description string
	Optional                         bool
}

// Args are the values given for parameters, as typed.
type Args map[string][]string

// Set gives a parameter its values, unless they are empty.
func (a Args) Set(name string, values ...string) Args {
	if len(values) > 1 || len(values) == 1 && values[0] != "" {
		a[name] = values
	}
	return a
}

// UsageError reports arguments that do not fit a query's parameters.
type UsageError struct{ error }

// converter turns what a user typed into the value that SQL sees.
type converter func(d *db.DB, typed string) (tabular.Cell, error)

// anyType is the type of a parameter that is not declared.
const anyType = "value"

func converterOf(typeName string) (convert converter, isList bool) {
	if typeName == "runs" || typeName == "metrics" {
		typeName, isList = strings.TrimSuffix(typeName, "s"), true
	}
	return map[string]converter{
		"run": label(db.RunName), "dataset": label(db.DatasetName), "metric": metricName, "split": splitName,
		"text": func(_ *db.DB, typed string) (tabular.Cell, error) { return tabular.TextCell(typed), nil },
		"int":  integer, "real": number, "rate": rate, "bool": boolean, "json": jsonText, anyType: numberOrText,
	}[typeName], isList
}

func (q *Query) headerLength() int {
	length := 0
	for line := range strings.Lines(q.script) {
		if trimmed := strings.TrimSpace(line); !strings.HasPrefix(trimmed, "--") && (trimmed != "" || length > 0) {
			break
		}
		length += len(line)
	}
	return length
}

func (q *Query) parseHeader() error {
	var description []string
	for line := range strings.Lines(q.script[:q.headerLength()]) {
		text := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), "--"))
		declaration, isParam := strings.CutPrefix(text, "param:")
		if !isParam {
			if !strings.HasPrefix(text, "name:") {
				description = append(description, text)
			}
			continue
		}
		fields := strings.Fields(declaration)
		if len(fields) == 0 {
			return fmt.Errorf("%s: a param line has no name\n  Write it as: -- param: NAME TYPE description", q.Name)
		}
		p := Param{Name: fields[0], Type: anyType, Description: strings.Join(fields[1:], " ")}
		if len(fields) > 1 {
			typeName, fallback, _ := strings.Cut(fields[1], "=")
			typeName, optional := strings.CutSuffix(typeName, "?")
			if convert, _ := converterOf(typeName); convert != nil {
				p = Param{p.Name, typeName, fallback, strings.Join(fields[2:], " "), optional || fallback != ""}
			}
		}
		q.Params = append(q.Params, p)
	}
	q.Description = strings.TrimSpace(strings.Join(description, " "))
	return nil
}

func (q *Query) paramNames() []string {
	var names []string
	for _, p := range q.Params {
		names = append(names, p.Name)
	}
	return names
}

// addUndeclaredParams makes a required parameter of each :name that a script
// without declarations reads.
func (q *Query) addUndeclaredParams() {
	for _, name := range parametersIn(q.script) {
		if name != "" && !slices.Contains(q.paramNames(), name) {
			q.Params = append(q.Params, Param{Name: name, Type: anyType, Optional: !strings.Contains(q.script, ":"+name)})
		}
	}
}

// Usage shows how to give the query's parameters.
func (q *Query) Usage() string {
	var parts []string
	for _, p := range q.Params {
		part := p.Name + "=" + strings.ToUpper(p.Type)
		if p.Optional {
			part = "[" + part + "]"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

func (q *Query) misuse(format string, args ...any) error {
	return UsageError{fmt.Errorf("%s\n  Usage: evaldb query %s %s", fmt.Sprintf(format, args...), q.Name, q.Usage())}
}

func (q *Query) bind(d *db.DB, args Args) (map[string]tabular.Cell, error) {
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if !slices.Contains(q.paramNames(), name) {
			return nil, q.misuse("%s has no parameter %q%s", q.Name, name, suggest.Hint(name, q.paramNames()))
		}
	}
	bound := map[string]tabular.Cell{}
	for _, p := range q.Params {
		typed := args[p.Name]
		if len(typed) == 0 && p.Default != "" {
			typed = []string{p.Default}
		}
		convert, isList := converterOf(p.Type)
		var err error
		switch {
		case len(typed) == 0 && p.Optional:
			bound[p.Name] = tabular.Cell{}
		case len(typed) == 0:
			err = q.misuse("%s needs the parameter %s", q.Name, p.Name)
		case isList:
			bound[p.Name], err = list(d, convert, typed)
		case len(typed) > 1:
			err = q.misuse("%s is given %d times, and takes one value", p.Name, len(typed))
		default:
			bound[p.Name], err = convert(d, typed[0])
		}
		if wanted, wrongType := err.(wrongTypeError); wrongType {
			err = UsageError{fmt.Errorf("%s is %q, and must be %s", p.Name, typed[0], string(wanted))}
		}
		if err != nil {
			return nil, err
		}
	}
	return bound, nil
}

// wrongTypeError says what a value should have been.
type wrongTypeError string

func (e wrongTypeError) Error() string { return "must be " + string(e) }

// list returns distinct names as a JSON array. Commas separate them, unless a name itself holds one.
func list(d *db.DB, convert converter, typed []string) (tabular.Cell, error) {
	var names []string
	for _, whole := range typed {
		parts := []string{whole}
		if _, err := convert(d, whole); err != nil {
			parts = strings.Split(whole, ",")
		}
		for _, part := range parts {
			name, err := convert(d, strings.TrimSpace(part))
			if err != nil {
				return name, err
			}
			if !slices.Contains(names, name.Text) {
				names = append(names, name.Text)
			}
		}
	}
	return tabular.TextCell(string(db.JSON(names))), nil
}

// label resolves a name to the form in which views show it.
func label(kind db.NameKind) converter {
	return func(d *db.DB, typed string) (tabular.Cell, error) {
		version, err := d.Resolve(kind, typed)
		return tabular.TextCell(version.Label()), err
	}
}

func metricName(d *db.DB, typed string) (tabular.Cell, error) {
	known, err := d.MetricNames()
	if err == nil && !slices.Contains(known, typed) {
		err = fmt.Errorf("no metric named %q in %s%s\n  List a run's metrics with: evaldb trace RUN", typed, d.Path, suggest.Hint(typed, known))
	}
	return tabular.TextCell(typed), err
}

func splitName(d *db.DB, typed string) (tabular.Cell, error) {
	if typed = strings.ToLower(typed); !slices.Contains([]string{"train", "development", "holdout"}, typed) {
		return tabular.Cell{}, wrongTypeError("train, development or holdout")
	}
	cohorts, err := d.Versions(db.CohortName)
	if err == nil && len(cohorts) == 0 {
		err = fmt.Errorf("%s has no cohort, so no item has a split\n  Add a cohort section to evaldb.yaml and run: evaldb repro", d.Path)
	}
	return tabular.TextCell(typed), err
}

func integer(_ *db.DB, typed string) (tabular.Cell, error) {
	n, err := strconv.ParseInt(typed, 10, 64)
	if err != nil {
		return tabular.Cell{}, wrongTypeError("a whole number")
	}
	return tabular.IntegerCell(n), nil
}

func number(_ *db.DB, typed string) (tabular.Cell, error) {
	x, err := strconv.ParseFloat(typed, 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return tabular.Cell{}, wrongTypeError("a number")
	}
	return tabular.RealCell(x), nil
}

func rate(d *db.DB, typed string) (tabular.Cell, error) {
	x, err := number(d, typed)
	if err != nil || x.Real <= 0 || x.Real >= 1 {
		return x, wrongTypeError("a number between 0 and 1")
	}
	return x, nil
}

func boolean(_ *db.DB, typed string) (tabular.Cell, error) {
	switch strings.ToLower(typed) {
	case "true", "yes", "1":
		return tabular.IntegerCell(1), nil
	case "false", "no", "0":
		return tabular.IntegerCell(0), nil
	}
	return tabular.Cell{}, wrongTypeError("true or false")
}

func jsonText(_ *db.DB, typed string) (tabular.Cell, error) {
	if !jsontext.Value(typed).IsValid() {
		return tabular.Cell{}, wrongTypeError("JSON")
	}
	return tabular.TextCell(typed), nil
}

// numberOrText binds a number as one, since 5 > '3' is false in SQL. A key such as 007 stays text.
func numberOrText(d *db.DB, typed string) (tabular.Cell, error) {
	if n, err := integer(d, typed); err == nil {
		if n.String() == typed {
			return n, nil
		}
	} else if x, err := number(d, typed); err == nil {
		return x, nil
	}
	return tabular.TextCell(typed), nil
}
