package web

import (
	"cmp"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/queries"
)

// formField is a query's parameter in a form.
type formField struct {
	queries.Param
	Given []string
	// Options is nil for a value that is typed. More is the address of those that take time to list.
	Options []option
	More    string
}

func (f formField) IsSwitch() bool { return f.Type == "bool" && f.Default == "false" }
func (f formField) Value() string  { return strings.Join(f.Given, ", ") }

// formFields of a long form are folded unless they are needed, given, or among the usual ones.
type formFields []formField

func (all formFields) Shown() formFields {
	return ask.Where(all, func(f formField) bool { return !all.folds(f) })
}

func (all formFields) Folded() formFields { return ask.Where(all, all.folds) }

func (all formFields) folds(f formField) bool {
	return len(all) > 4 && f.Optional && len(f.Given) == 0 && !slices.Contains([]string{"run", "metric", "where"}, f.Name)
}

func (v *visit) fieldsOf(a *ask.Asker, source ask.Source) (fields formFields, err error) {
	if source.Query.Params == nil {
		return nil, nil
	}
	all, err := a.OptionsFor(a.Choices("run"))
	for _, p := range source.Query.Params {
		f, choices := formField{Param: p, Given: source.Args[p.Name]}, a.Choices(p.Type)
		switch kind := strings.TrimSuffix(p.Type, "s"); {
		case kind == "suite":
			choices = slices.Concat(all.Suites, choices)
		case kind == "metric" && all.Suites != nil:
			choices = append(choices, queries.MainMetric)
		case kind == "split":
			choices = all.Splits
		case kind == "reduce":
			choices = append([]string{"mean"}, all.Reductions...)
		case kind == "text" && p.Name == "reference":
			choices = all.References
		case kind == "text" && p.Name == "experiment":
			choices = a.Experiments()
		case kind == "condition" || kind == "text" && p.Name == "by":
			f.More = v.With("fields", "sql", "", "-for", p.Name, "-type", p.Type)
		}
		if v.Query.Get(notToRun) != "" {
			f.Given = v.inHand(p)
		}
		// An optional name that the file has none of gets no field.
		isChosen := f.More != "" || choices != nil || slices.Contains([]string{"reference", "experiment", "split"}, p.Name)
		if isChosen {
			f.Options = []option{}
			for _, choice := range ask.Distinct(slices.Concat(choices, f.Given), func(choice string) string { return choice }) {
				f.Options = append(f.Options, option{Text: choice, Chosen: slices.Contains(f.Given, choice)})
			}
		}
		if !isChosen || len(f.Options) > 0 || f.More != "" || !p.Optional {
			fields = append(fields, f)
		}
	}
	return fields, err
}

// inHand is what the question that the reader came with says of a parameter, as far as the parameter can take it.
func (v *visit) inHand(p queries.Param) []string {
	values := v.Query[p.Name]
	if p.Name == "run" && values == nil && !p.Optional {
		values = []string{cmp.Or(v.Query.Get("candidate"), v.Query.Get("baseline"))}
	}
	takesOnlyRuns := p.Type == "run" || p.Type == "runs"
	values = ask.Where(values, func(value string) bool { return value != "" && !(takesOnlyRuns && isSuite(value)) })
	if !p.TakesSeveral() {
		return values[:min(1, len(values))]
	}
	return values
}

// fieldChoices are the fields of items, to group by or to make conditions of.
type fieldChoices struct {
	Name, Input string
	Fields      []menu
}

// showFieldChoices reads the items of the runs in the address, or else of the likeliest pair. It leaves out what the form already lists.
func showFieldChoices(v *visit, a *ask.Asker) error {
	p, runs := queries.Param{Name: v.Query.Get("-for"), Type: v.Query.Get("-type")}, slices.Concat(v.Query["baseline"], v.Query["candidate"], v.Query["run"])
	if runs == nil {
		baseline, _, err := a.LikeliestPair()
		if runs = []string{baseline}; baseline == "" {
			return err
		}
	}
	values, err := a.FieldValues(runs)
	choices := fieldChoices{Name: p.Name, Input: map[bool]string{true: "checkbox", false: "radio"}[p.TakesSeveral()]}
	for _, ofField := range ask.GroupBy(ask.Where(values, func(f ask.FieldValue) bool { return f.CanGroup }), func(f ask.FieldValue) string { return f.Field }) {
		field := menu{Options: []option{{Text: ofField[0].Field}}}
		if p.Type == "conditions" {
			field = menu{Label: ofField[0].Field}
			for _, f := range ofField {
				field.Options = append(field.Options, option{Text: f.Field + "=" + f.Value, Detail: commas(f.Items)})
			}
		}
		field.Options = ask.Where(field.Options, func(o option) bool { return !slices.Contains(v.Query[p.Name], o.Text) })
		choices.Fields = append(choices.Fields, field)
	}
	v.Body = choices
	return err
}
