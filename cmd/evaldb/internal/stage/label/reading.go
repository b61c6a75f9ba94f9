package label

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/db"
	"evaldb/internal/fault"
)

// Reading is the labels in a file.
type Reading struct {
	source     string
	said       []said
	places     map[place]int // in said
	directions map[string]db.Direction
	worst      map[string]float64
}

// place has room for one label.
type place struct {
	target
	metric, labeller string
}

type said struct {
	place
	note  string
	value db.Number
}

func (r *Reading) add(find locate, key string, repeat int64, s said) error {
	targets, err := find(key, repeat)
	for _, s.target = range targets {
		switch at, filled := r.places[s.place]; {
		case !filled:
			r.places[s.place], r.said = len(r.said), append(r.said, s)
		case r.said[at].value != s.value:
			return fault.New("%s gives item %q two values of %s", s.labeller, key, s.metric).WithHint("Keep one, or say who gave each in a column named labeller")
		case r.said[at].note != s.note:
			r.said[at].note += "\n" + s.note
		}
	}
	return err
}

func (r *Reading) addScores(rows *db.Record, labeller string, find locate) error {
	for _, s := range rows.Series {
		if s.Metric.Worst.Valid {
			r.worst[s.Metric.Name] = s.Metric.Worst.V
		}
		for _, m := range s.ByRepeat() {
			r.directions[s.Metric.Name] = s.Metric.Direction
			if err := r.add(find, m.Item, m.Repeat, said{place: place{metric: s.Metric.Name, labeller: labeller}, value: db.Known(m.Value)}); err != nil {
				return err
			}
		}
	}
	return nil
}

// addWords takes notes and tags from the columns that the importer kept as metadata.
func (r *Reading) addWords(tx *db.Tx, rows *db.Record, labeller string, find locate) error {
	members := rows.MembersByItem()
	for _, o := range rows.OutputsOfEveryItem() {
		metadata, err := tx.ReadText(cmp.Or(o.Metadata, members[o.Item].Metadata))
		var fields map[string]jsontext.Value
		json.Unmarshal([]byte(metadata.Text), &fields) // an item may have none
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			var words string
			var tags []string
			if fields[name].Kind() == '0' {
				words = fields[name].String()
			} else if json.Unmarshal(fields[name], &words) != nil {
				json.Unmarshal(fields[name], &tags) // a JSON file may list them
			}
			if name = strings.ToLower(name); slices.Contains(noteColumns, name) && strings.TrimSpace(words) != "" {
				err = cmp.Or(err, r.add(find, o.Item, o.Repeat, said{place: place{metric: Note, labeller: labeller}, note: words}))
			} else if slices.Contains(tagColumns, name) {
				for _, tag := range Tags(strings.Join(append(tags, words), ",")) {
					err = cmp.Or(err, r.add(find, o.Item, o.Repeat, said{place: place{metric: tag, labeller: labeller}, value: db.Known(1)}))
				}
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Tags returns the metrics of some tags that have commas or semicolons between them.
func Tags(typed string) (metrics []string) {
	for tag := range strings.FieldsFuncSeq(typed, func(r rune) bool { return r == ',' || r == ';' }) {
		if tag = strings.TrimSpace(tag); tag != "" && !slices.Contains(metrics, TagPrefix+tag) {
			metrics = append(metrics, TagPrefix+tag)
		}
	}
	return metrics
}

// Metrics names what the file's labels are about.
func (r *Reading) Metrics() []string {
	return ask.Distinct(r.said, func(s said) string { return s.metric })
}

// Count is how many labels the file gives.
func (r *Reading) Count() int { return len(r.said) }

// Save records the labels. Files that are imported together do not correct each other.
func (r *Reading) Save(tx *db.Tx, imported []string) (Saved, error) {
	beside := ask.Where(imported, func(path string) bool { return path != r.source })
	var all []Given
	for _, ofRun := range ask.GroupBy(r.said, func(s said) int64 { return s.run.ID }) {
		given := Given{Run: ofRun[0].run, Directions: r.directions, Worst: r.worst, Source: r.source, Beside: beside}
		for _, s := range ofRun {
			l := db.Label{Item: s.item, Repeat: s.repeat, Metric: s.metric, Value: s.value, Labeller: s.labeller}
			if s.note != "" {
				l.Note = tx.StoreText(s.note)
			}
			given.Labels = append(given.Labels, l)
		}
		all = append(all, given)
	}
	return Save(tx, all...)
}
