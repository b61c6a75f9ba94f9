package stage

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/db"
	"evaldb/internal/secrets"
)

// ItemChanges says which items of a dataset or run differ between two versions.
func ItemChanges(before, after *db.Record) []Reason {
	old, current := itemContents(before), itemContents(after)
	items := map[Code][]string{}
	for _, item := range keysOfBoth(old, current) {
		code := changeOf(old, current, item)
		items[code] = append(items[code], item)
	}
	var changes []Reason
	for _, code := range []Code{Changed, Added, Removed} {
		if len(items[code]) > 0 {
			changes = append(changes, code.About(items[code]...))
		}
	}
	return changes
}

// FingerprintChanges names each label that differs.
func FingerprintChanges(before, after map[string]string) (changes []Reason) {
	asStored := map[string]string{}
	for label, hash := range after {
		if label = secrets.FromText(label); secrets.SameHash(before[label], hash) {
			hash = before[label]
		}
		asStored[label] = hash
	}
	for _, label := range keysOfBoth(before, asStored) {
		if code := changeOf(before, asStored, label); code != 0 {
			changes = append(changes, code.About(label))
		}
	}
	return changes
}

// changeOf returns 0 for a key whose value is the same.
func changeOf(before, after map[string]string, key string) Code {
	old, had := before[key]
	current, has := after[key]
	switch {
	case !had:
		return Added
	case !has:
		return Removed
	case old != current:
		return Changed
	}
	return 0
}

func keysOfBoth[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

func itemContents(r *db.Record) map[string]string {
	hash := func(text *db.Text) string {
		if text == nil {
			return ""
		}
		return string(text.Hash[:])
	}
	contents := make(map[string]string, len(r.Members))
	for _, m := range r.Members {
		contents[m.Item] = hash(m.Input) + hash(m.Metadata) + m.Type + m.Cluster + m.Revision
	}
	for _, o := range r.Outputs {
		contents[o.Item] += hash(o.Text) + hash(o.Error)
	}
	for _, parts := range r.Conversations() {
		var said strings.Builder
		for _, p := range parts {
			said.WriteString(hash(p.Tool) + hash(p.Text))
		}
		contents[parts[0].Item] += said.String()
	}
	for _, a := range r.Attachments {
		contents[a.Item] += hash(a.Text)
	}
	return contents
}

// InputChanges says how a stage's dataset differs from the one that its last result was made from.
func (e *Env) InputChanges(before db.Ref, after *db.Record) ([]Reason, error) {
	if before.ID == after.ID || before.IsZero() {
		return nil, nil
	}
	old, err := e.DB.LoadRows(before.ID)
	if err != nil {
		return nil, err
	}
	return OrElse(ItemChanges(old, after), InputHasSameTexts), nil
}

// ChangedParams names the top-level parameters that differ, leaving out some.
func ChangedParams(before, after jsontext.Value, ignored ...string) []string {
	var old, current map[string]jsontext.Value
	json.Unmarshal(before, &old)
	json.Unmarshal(after, &current)
	return slices.DeleteFunc(keysOfBoth(old, current), func(name string) bool {
		return slices.Contains(ignored, name) || string(old[name]) == string(current[name])
	})
}

// ParamChanges is ChangedParams as reasons.
func ParamChanges(before, after jsontext.Value, ignored ...string) (changes []Reason) {
	for _, name := range ChangedParams(before, after, ignored...) {
		changes = append(changes, Changed.About(name))
	}
	return changes
}

// OrElse returns the reasons or, if there are none, a general one.
func OrElse(reasons []Reason, general Code) []Reason {
	if len(reasons) == 0 {
		return []Reason{{Code: general}}
	}
	return reasons
}
