package ask

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/db"
	"evaldb/db/transfer"
)

// Setting is one of a step's params.
type Setting struct {
	Value   string
	Private bool // a default share leaves it out
	Unknown bool // Value only stands in for it
}

// Settings are those of some runs, under names such as params.max_words.
type Settings map[string]Setting

// Likeness says how a setting compares between two runs.
type Likeness int

const (
	SameSetting Likeness = iota
	DifferentSetting
	UnknownSetting
)

// otherSettings ends the name that a copy puts where it leaves out even a setting's name.
const otherSettings = "others"

// Names lists those of these settings and any others, in order.
func (s Settings) Names(others ...Settings) []string {
	names := slices.Collect(maps.Keys(s))
	for _, other := range others {
		names = slices.AppendSeq(names, maps.Keys(other))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Compare never calls a setting the same, or different, on the strength of a stand-in. The view setting_pairs has the same rule.
func (s Settings) Compare(other Settings, name string) Likeness {
	a, inA := s[name]
	b, inB := other[name]
	switch {
	case !inA && s.mayHide(name), !inB && other.mayHide(name), (a.Unknown || b.Unknown) && (inA && inB || strings.HasSuffix(name, otherSettings)):
		return UnknownSetting
	case inA == inB && a.Value == b.Value:
		return SameSetting
	}
	return DifferentSetting
}

// mayHide reports whether a name could be among those that a copy left out.
func (s Settings) mayHide(name string) bool {
	for held, setting := range s {
		if prefix, found := strings.CutSuffix(held, otherSettings); found && setting.Unknown && strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

// Settings returns those of some runs, and of the materializations behind them.
// One that the runs differ in, as a suite's tasks may, is unknown.
func (a *Asker) Settings(runs []int64) (shared Settings, err error) {
	for _, id := range runs {
		own, err := a.settingsOf(id)
		if err != nil {
			return nil, err
		}
		if shared == nil {
			shared = own
		}
		for _, name := range shared.Names(own) {
			if shared[name] != own[name] {
				shared[name] = Setting{Value: "(varies by task)", Private: shared[name].Private || own[name].Private, Unknown: true}
			}
		}
	}
	return shared, nil
}

func (a *Asker) settingsOf(id int64) (Settings, error) {
	own := Settings{}
	for prefix := ""; id != 0; prefix = "dataset." {
		header, err := a.db.LoadHeader(id)
		if err != nil {
			return nil, err
		}
		public := flatten(transfer.PublicParams(&header.Step))
		for name, value := range flatten(header.Params) {
			setting := Setting{Value: value, Private: public[name] != value, Unknown: standsIn(name, value)}
			if section, _, _ := strings.Cut(name, "."); !setting.Unknown && slices.Contains([]string{"producer", "fingerprint", "outside_programs"}, section) {
				setting.Value = "sha256:" + value
			}
			own[prefix+strings.TrimPrefix(name, "settings.")] = setting
		}
		if id = 0; header.Run != nil {
			id = header.Run.Dataset.ID
		}
	}
	return own, nil
}

// standsIn reports a value, or an array, of which some is withheld, forgotten or secret.
func standsIn(name, value string) bool {
	return strings.HasSuffix(name, "."+otherSettings) && value == "withheld" ||
		slices.ContainsFunc([]string{"(withheld)", "(forgotten)", "[secret]", `"others":"withheld"`}, func(mark string) bool { return strings.Contains(value, mark) })
}

// flatten gives each value in some JSON its path. An array stays one value.
func flatten(params jsontext.Value) map[string]string {
	var members map[string]jsontext.Value
	json.Unmarshal(params, &members)
	flat := map[string]string{}
	for name, value := range members {
		switch value.Kind() {
		case '{':
			for inner, text := range flatten(value) {
				flat[name+"."+inner] = text
			}
		case '"':
			text, _ := jsontext.AppendUnquote(nil, value)
			flat[name] = string(text)
		case 'n':
		default:
			flat[name] = string(value)
		}
	}
	return flat
}

// Pin returns NAME@N for a run's label, which names the same run however the file grows. A pattern stays as it is.
func (a *Asker) Pin(label string) string {
	version, err := a.db.Resolve(db.RunName, label)
	if err != nil {
		return label
	}
	return fmt.Sprintf("%s@%d", version.Name, version.Number)
}
