package label

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/cmd/evaldb/internal/stage/importing"
	"evaldb/db"
	"evaldb/importers/intake"
	"evaldb/importers/table"
	"evaldb/internal/fault"
	"evaldb/internal/suggest"
)

// The names of the columns that say who gave a label, and what they said in words.
var (
	labellerColumns = []string{"labeller", "labeler", "annotator", "rater", "reviewer"}
	noteColumns     = []string{"note", "notes", "comment", "comments"}
	tagColumns      = []string{"tags", "tag"}
)

// sheetID matches the id of a row of `export labels`, which names its sample and hides its run.
var sheetID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\blabel-([0-9a-f]{12})-\d+-[0-9a-f]{8}\b`) })

// File is a table of labels. It is read as a run would be, so that it may be spelt in any of the same ways.
type File struct {
	Path string
	// Onto is the run whose items the rows are about. It is empty for a sheet from `export labels`.
	Onto     string
	Labeller string // for rows that name none
	Options  intake.Options
}

var errSeen = errors.New("the first row was read")

// firstRow shows look the first row under a header that fits.
func firstRow(path string, fits func(table.Header) bool, look func(table.Row)) {
	// Importing the file explains whatever is wrong with it.
	if source, err := intake.NewSource(path); err == nil {
		table.EachRow(source, fits, "", func(row table.Row) error {
			look(row)
			return errSeen
		})
	}
}

// sampleOf returns the start of the digest of the sample that a sheet was drawn from, or "" for any other file.
func sampleOf(path string) (digest string) {
	if source, err := intake.NewSource(path); err != nil || !strings.HasPrefix(source.Head, "PK") && !sheetID().MatchString(source.Head) {
		return ""
	}
	firstRow(path, func(h table.Header) bool { return h.Has("id") }, func(row table.Row) {
		if found := sheetID().FindStringSubmatch(row.Get("id")); found != nil {
			digest = found[1]
		}
	})
	return digest
}

// IsSheet recognises what `export labels` wrote.
func IsSheet(path string) bool { return sampleOf(path) != "" }

// target is an output that a row's labels go on.
type target struct {
	run    db.Ref
	item   string
	repeat int64
}

// locate finds what a row of the file is about.
type locate func(key string, repeat int64) ([]target, error)

// Read turns the file into labels. Texts are stored when they are saved.
func (f File) Read(env *stage.Env) (*Reading, error) {
	options, sample := f.Options, sampleOf(f.Path)
	options.Labels, options.Words = true, slices.Concat(noteColumns, tagColumns)
	var find locate
	var onto *db.Record
	var err error
	if sample != "" {
		options.Metrics = intake.Names{""}
		options.Metrics[0], find, err = sampledOutputs(env, sample)
	} else {
		onto, find, err = itemsOf(env, f.Onto)
	}
	if err != nil {
		return nil, fault.At(f.Path, "%w", err)
	}
	for _, name := range labellerColumns {
		if options.Columns.Run == nil {
			firstRow(f.Path, func(h table.Header) bool { return h.Has(name) }, func(table.Row) { options.Columns.Run = intake.Names{name} })
		}
	}
	rehearsal := env.DB.Rehearse()
	rehearsal.KeepTexts()
	job, err := importing.Rehearse(env, rehearsal, []string{f.Path}, options)
	if err != nil {
		return nil, err
	}
	if options.Columns.Run == nil && len(job.Entries) > 1 {
		return nil, fault.At(f.Path, "has rows of several runs, and labels go onto one").
			WithHint("Import each run's rows apart, with its own --onto. If a column says who gave the labels, name it labeller")
	}
	r := &Reading{source: f.Path, directions: map[string]db.Direction{}, worst: map[string]float64{}, places: map[place]int{}}
	err = rehearsal.Write(func(tx *db.Tx) error {
		for _, entry := range job.Entries {
			rows, err := tx.LoadRows(entry.ID)
			labeller := f.Labeller
			if options.Columns.Run != nil {
				labeller = cmp.Or(entry.RunCell, labeller)
			}
			if err == nil {
				err = cmp.Or(checkOutputs(rows, onto), r.addScores(rows, labeller, find), r.addWords(tx, rows, labeller, find))
			}
			if err != nil {
				return fault.At(f.Path, "%w", err)
			}
		}
		return nil
	})
	if metric := cmp.Or(options.Metrics...); err == nil && sample != "" {
		if _, filled := r.directions[metric]; !filled && len(r.directions) > 0 {
			return nil, fault.At(f.Path, "the column %s must hold pass or fail, or a number, and has other words", metric).WithHint("Correct them, and put remarks in a column named note")
		}
		// Labels that check a judge run the way that it does, whatever their name suggests.
		var judge string
		if judge, err = env.DB.JudgeCheckedBy(metric); err == nil && judge != "" {
			r.directions[metric], err = UsualDirection(env.DB, metric)
		} else if r.directions[metric] == db.Neither {
			r.directions[metric] = db.Higher
		}
	}
	if err == nil && len(r.said) == 0 {
		err = fault.At(f.Path, "holds no label").WithHint("Fill in a column with pass or fail or a number, or one named note or tags")
	}
	return r, err
}

// sampledOutputs finds the outputs behind the ids of a sheet.
func sampledOutputs(env *stage.Env, digest string) (metric string, find locate, err error) {
	sample, err := ask.New(env.Ctx, env.DB).Sample(digest, "")
	if err != nil {
		return "", nil, err
	}
	targets := map[string][]target{}
	for _, output := range sample.Outputs {
		for _, in := range output {
			run, err := env.DB.RefOf(in.CandidateID)
			if targets[in.ID] = append(targets[in.ID], target{run, in.Item, in.Repeat}); err != nil {
				return "", nil, err
			}
		}
	}
	return sample.Metric, func(id string, _ int64) ([]target, error) {
		if targets[id] == nil {
			return nil, fault.New("the id %q is not in the sample that this sheet was drawn from", id).WithHint("Keep the ids as they were exported, and one sample in a sheet")
		}
		return targets[id], nil
	}, nil
}

// itemsOf finds the items of a run by their keys.
func itemsOf(env *stage.Env, label string) (*db.Record, locate, error) {
	version, err := env.DB.Resolve(db.RunName, label)
	if err != nil {
		return nil, nil, err
	}
	run, err := env.DB.LoadRows(version.ID)
	if err != nil {
		return nil, nil, err
	}
	members, repeats := run.MembersByItem(), map[string][]int64{}
	for _, o := range run.Outputs {
		repeats[o.Item] = append(repeats[o.Item], o.Repeat)
	}
	return run, func(key string, repeat int64) ([]target, error) {
		if members[key] == nil { // a shared copy has a stand-in for a key that is a sentence
			key = db.PublicKey(key)
		}
		switch own := repeats[key]; {
		case members[key] == nil:
			return nil, fault.New("%s has no item %q", label, key).WithHint("Its items are %s", suggest.List(slices.Sorted(maps.Keys(members)), 5))
		case len(own) == 1:
			repeat = own[0]
		case len(own) > 1 && !slices.Contains(own, repeat):
			return nil, fault.New("item %q has %d outputs in %s, and the file does not say which is meant", key, len(own), label).WithHint("Number them in a column named repeat")
		}
		return []target{{run.Ref, key, repeat}}, nil
	}, nil
}

// checkOutputs refuses labels that were made for other outputs than the run's.
func checkOutputs(rows, onto *db.Record) error {
	if onto == nil {
		return nil
	}
	held := map[string][]db.Digest{}
	for _, o := range onto.Outputs {
		if o.Text != nil && !o.Text.Hash.IsZero() {
			held[o.Item] = append(held[o.Item], o.Text.Hash)
		}
	}
	for _, o := range rows.Outputs {
		if o.Text != nil && held[o.Item] != nil && !slices.Contains(held[o.Item], o.Text.Hash) {
			return fault.New("its output for item %q is not the one that %s gave", o.Item, onto.Name).
				WithHint("Name the run that was labelled. If only the file's copy of the text was altered, add --metadata-column with that column's name")
		}
	}
	return nil
}
