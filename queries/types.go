package queries

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/db"
	"evaldb/internal/content"
	"evaldb/internal/fault"
	"evaldb/internal/statistic"
	"evaldb/internal/suggest"
	"evaldb/internal/tabular"
)

// converter turns what a user typed into the value that SQL sees.
type converter func(d *db.DB, typed string) (tabular.Cell, error)

// anyType is the type of a parameter that is not declared.
const anyType = "value"

func converterOf(typeName string) (convert converter, isList bool) {
	if typeName == "runs" || typeName == "metrics" || typeName == "measures" || typeName == "suites" || typeName == "texts" {
		typeName, isList = strings.TrimSuffix(typeName, "s"), true
	}
	return map[string]converter{
		"run": label(db.RunName), "dataset": label(db.DatasetName), "metric": metricName, "measure": measureName, "split": splitName, "step": stepID,
		"suite": runOrPattern, "reduce": reduction, conditionsType: jsonText,
		"text": func(_ *db.DB, typed string) (tabular.Cell, error) { return tabular.TextCell(typed), nil },
		"int":  integer, "count": positive, "real": number, "rate": rate, "bool": boolean, "json": jsonText, "numbers": byMetric(math.Inf(-1)), "margins": byMetric(0),
		anyType: numberOrText,
	}[typeName], isList
}

// TakesSeveral reports a parameter that may be given more than once.
func (p Param) TakesSeveral() bool {
	_, isList := converterOf(p.Type)
	return isList || p.Type == conditionsType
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

// runOrPattern takes a run, or a pattern with one * that stands for the tasks of a suite.
func runOrPattern(d *db.DB, typed string) (tabular.Cell, error) {
	run, err := label(db.RunName)(d, typed)
	if err == nil || !strings.Contains(typed, "*") {
		return run, err
	}
	if strings.Count(typed, "*") > 1 || strings.Contains(typed, "@") {
		return run, wrongTypeError("a run, or a pattern with one * and no @, such as 'old.*'")
	}
	names := slices.DeleteFunc(Choices(d, "run"), func(label string) bool { return strings.Contains(label, "@") })
	if !slices.ContainsFunc(names, func(name string) bool { _, matches := content.TaskOf(name, typed); return matches }) {
		return run, fault.New("no run in %s matches %s", d.Path, typed).WithHint("Its runs are: %s", cmp.Or(suggest.List(names, 12), "none"))
	}
	return tabular.TextCell(typed), nil
}

// reduction says how an item's repeats become one value. The mean is NULL.
func reduction(_ *db.DB, typed string) (tabular.Cell, error) {
	if typed = strings.ToLower(typed); typed == "mean" {
		return tabular.Cell{}, nil
	}
	if !regexp.MustCompile(`^pass[@^][1-9]\d{0,5}$`).MatchString(typed) {
		return tabular.Cell{}, wrongTypeError("mean, pass@K or pass^K, such as pass@3")
	}
	return tabular.TextCell(typed), nil
}

// conditionsType may be given several times, and its values may hold commas.
const conditionsType = "conditions"

func conditions(typed []string) (tabular.Cell, error) {
	if _, err := content.ParseConditions(typed); err != nil {
		return tabular.Cell{}, UsageError{err}
	}
	return tabular.TextCell(string(db.JSON(typed))), nil
}

// MainMetric stands for each task's own main metric.
const MainMetric = "main"

// stepID takes the name of a dataset or run, or else the number of a step.
func stepID(d *db.DB, typed string) (tabular.Cell, error) {
	dataset, noDataset := d.Resolve(db.DatasetName, typed)
	run, noRun := d.Resolve(db.RunName, typed)
	switch {
	case noDataset == nil && noRun == nil:
		return tabular.Cell{}, fault.New("%q names a dataset and a run", typed).
			WithHint("Give its step instead: %d for the dataset, %d for the run", dataset.ID, run.ID)
	case noDataset == nil:
		return tabular.IntegerCell(dataset.ID), nil
	case noRun == nil:
		return tabular.IntegerCell(run.ID), nil
	}
	if _, servesSeveral := d.Current(db.DatasetName, typed); servesSeveral != nil {
		return tabular.Cell{}, servesSeveral
	}
	id, err := integer(d, typed)
	if err != nil {
		names := append(Choices(d, "dataset"), Choices(d, "run")...)
		return id, fault.New("no dataset or run named %q in %s%s", typed, d.Path, suggest.Hint(typed, names)).
			WithHint("List what it holds with: evaldb ls --all")
	}
	known, err := d.HasStep(id.Integer)
	if err == nil && !known {
		err = fault.New("%s has no step %s", d.Path, typed).
			WithHint("List its steps with: evaldb sql \"select step, kind, name from provenance\"")
	}
	return id, err
}

var splits = []string{"train", "development", "holdout"}

// Choices lists the values that a type of parameter can take, for completion.
// It lacks those that need the file if d is nil or cannot be read.
func Choices(d *db.DB, typeName string) (choices []string) {
	labels := func(kind db.NameKind) (labels []string) {
		versions, _ := d.Versions(kind)
		for _, v := range versions {
			labels = append(labels, v.Label())
		}
		return labels
	}
	switch typeName = strings.TrimSuffix(typeName, "s"); {
	case typeName == "split":
		return slices.Clone(splits)
	case typeName == "bool":
		return []string{"true", "false"}
	case d == nil:
	case typeName == "run" || typeName == "suite":
		return labels(db.RunName)
	case typeName == "dataset":
		return labels(db.DatasetName)
	case typeName == "step":
		return append(labels(db.DatasetName), labels(db.RunName)...)
	case typeName == "metric" || typeName == "measure":
		choices, _ = d.MetricNames()
	}
	return choices
}

func metricName(d *db.DB, typed string) (tabular.Cell, error) {
	known, err := d.MetricNames()
	// A table's headers are read in any letter case, so its metrics can be named in any.
	if at := slices.IndexFunc(known, func(name string) bool { return strings.EqualFold(name, typed) }); at >= 0 && !slices.Contains(known, typed) {
		typed = known[at]
	}
	if derived, is := statistic.Derive(typed, known); is {
		typed = derived.Name
	} else if err == nil && !slices.Contains(known, typed) && typed != MainMetric {
		err = fault.New("no metric named %q in %s%s", typed, d.Path, suggest.Hint(typed, known)).
			WithHint("List a run's metrics with: evaldb trace RUN%s", map[bool]string{true: "\nOf those you can ask for median(M), p95(M) or M/N"}[strings.ContainsAny(typed, "(/")])
	}
	return tabular.TextCell(typed), err
}

// measureName takes only a metric that is stored, for a query that reads its items' values.
func measureName(d *db.DB, typed string) (tabular.Cell, error) {
	known, _ := d.MetricNames() // metricName reports a failure
	if derived, is := statistic.Derive(typed, known); is {
		return tabular.Cell{}, fault.New("%s is worked out when it is asked for, and has no values of its own", derived.Name).
			WithHint("Here, name what it is made of: %s", strings.Join(derived.Sources, " or "))
	}
	return metricName(d, typed)
}

func splitName(d *db.DB, typed string) (tabular.Cell, error) {
	if typed = strings.ToLower(typed); !slices.Contains(splits, typed) {
		return tabular.Cell{}, wrongTypeError("train, development or holdout")
	}
	cohorts, err := d.Versions(db.CohortName)
	if err == nil && len(cohorts) == 0 {
		err = fault.New("%s has no cohort, so no item has a split", d.Path).
			WithHint("Add a cohort section to evaldb.yaml and run: evaldb repro")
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

func positive(d *db.DB, typed string) (tabular.Cell, error) {
	n, err := integer(d, typed)
	if err != nil || n.Integer < 1 {
		return n, wrongTypeError("a whole number of 1 or more")
	}
	return n, nil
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

// byMetric takes a JSON object with a number for some metrics, or one number, whose key is then "".
func byMetric(least float64) converter {
	return func(d *db.DB, typed string) (tabular.Cell, error) {
		var numbers map[string]*float64
		if x, err := number(d, typed); err == nil {
			typed = string(db.JSON(map[string]float64{"": x.Real}))
		}
		wrong := wrongTypeError(`a number for each metric, such as {"accuracy": 0.01}`)
		if json.Unmarshal([]byte(typed), &numbers) != nil || len(numbers) == 0 {
			return tabular.Cell{}, wrong
		}
		for _, metric := range slices.Sorted(maps.Keys(numbers)) {
			if x := numbers[metric]; x == nil || *x < least {
				return tabular.Cell{}, wrong
			} else if _, err := metricName(d, metric); err != nil && metric != "" {
				return tabular.Cell{}, err
			}
		}
		return tabular.TextCell(typed), nil
	}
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
