package queries

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"evaldb/db"
	"evaldb/internal/fault"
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

func (e UsageError) Unwrap() error { return e.error }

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
		key, rest, found := strings.Cut(text, ":")
		switch {
		case found && strings.EqualFold(key, "param"):
			if err := q.declare(strings.Fields(rest)); err != nil {
				return fault.At(q.Name, "%w", err).WithHint("Write it as: -- param: NAME TYPE description")
			}
		case found && key == "heading":
			q.Heading = strings.Fields(strings.ReplaceAll(rest, ",", " "))
		case found && key == "detail":
			q.Detail = strings.Fields(strings.ReplaceAll(rest, ",", " "))
		case found && key == "data":
			q.Data = strings.Fields(strings.ReplaceAll(rest, ",", " "))
		case found && key == "lists":
			q.Lists = strings.Fields(strings.ReplaceAll(rest, ",", " "))
		case text == "internal":
			q.Internal = true
		case !found || key != "name":
			description = append(description, text)
		}
	}
	q.Description = strings.TrimSpace(strings.Join(description, " "))
	return nil
}

func (q *Query) declare(fields []string) error {
	if len(fields) == 0 {
		return errors.New("a param line has no name")
	}
	p := Param{Name: strings.TrimPrefix(fields[0], ":"), Type: anyType, Description: strings.Join(fields[1:], " ")}
	if slices.Contains(q.paramNames(), p.Name) {
		return fmt.Errorf("the parameter %s is declared twice", p.Name)
	}
	if len(fields) > 1 {
		typeName, fallback, _ := strings.Cut(fields[1], "=")
		typeName, optional := strings.CutSuffix(strings.ToLower(typeName), "?")
		if convert, _ := converterOf(typeName); convert != nil {
			p = Param{p.Name, typeName, fallback, strings.Join(fields[2:], " "), optional || fallback != ""}
		} else if optional || fallback != "" {
			return fmt.Errorf("the parameter %s has the unknown type %q", p.Name, typeName)
		}
	}
	q.Params = append(q.Params, p)
	return nil
}

// Summary is the first sentence of the description.
func (q *Query) Summary() string {
	for i := 1; i < len(q.Description); i++ {
		if q.Description[i] == ' ' && strings.ContainsRune(".?", rune(q.Description[i-1])) {
			return q.Description[:i]
		}
	}
	return q.Description
}

func (q *Query) paramNames() []string {
	var names []string
	for _, p := range q.Params {
		names = append(names, p.Name)
	}
	return names
}

// addUndeclaredParams makes a parameter of each name that the script reads and does not declare.
func (q *Query) addUndeclaredParams() {
	declared := len(q.Params)
	for name, required := range parametersIn(q.script) {
		if i := slices.Index(q.paramNames(), name); i < 0 {
			q.Params = append(q.Params, Param{Name: name, Type: anyType, Optional: !required})
		} else if i >= declared && required {
			q.Params[i].Optional = false
		}
	}
}

// Reads reports a parameter that the query's SQL uses.
func (q *Query) Reads(param string) bool {
	for name := range parametersIn(q.script) {
		if name == param {
			return true
		}
	}
	return false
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

// Needs lists the parameters that must be given.
func (q *Query) Needs() string {
	var names []string
	for _, p := range q.Params {
		if !p.Optional {
			names = append(names, p.Name)
		}
	}
	return strings.Join(names, " ")
}

func (q *Query) misuse(format string, args ...any) error {
	if q.depth > 0 {
		return UsageError{fault.New(format, args...).WithHint("%s", q.signature())}
	}
	return UsageError{fault.New(format, args...).WithHint("Usage: evaldb query %s %s", q.Name, q.Usage())}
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
		case p.Type == conditionsType:
			bound[p.Name], err = conditions(typed)
		case isList:
			bound[p.Name], err = list(d, convert, typed)
		case len(typed) > 1:
			err = q.misuse("%s is given %d times, and takes one value", p.Name, len(typed))
		default:
			bound[p.Name], err = convert(d, typed[0])
		}
		if wanted, wrongType := err.(wrongTypeError); wrongType {
			err = UsageError{fmt.Errorf("%s is %q, and must be %s", p.Name, strings.Join(typed, ","), string(wanted))}
		}
		if err != nil {
			return nil, err
		}
	}
	return bound, nil
}
