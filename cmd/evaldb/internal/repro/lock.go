package repro

import (
	"bytes"
	"cmp"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/natefinch/atomic"

	"evaldb/cmd/evaldb/internal/config"
	"evaldb/cmd/evaldb/internal/lockfile"
	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/db"
	"evaldb/db/reader"
	"evaldb/internal/fault"
	"evaldb/queries"
)

func differsFromLock(how string) error {
	return fault.New("--locked: this differs from %s: %s", lockfile.Name, how).
		WithHint("If that is intended, run evaldb repro without --locked and commit the lock")
}

// sectionFor returns the part of a lock that holds imports of a kind.
func sectionFor(lock *lockfile.Lock, kind db.NameKind) *map[string]lockfile.Entry {
	switch kind {
	case db.DatasetName:
		return &lock.Datasets
	case db.ReviewName:
		return &lock.Reviews
	}
	return &lock.Runs
}

// lockEntry adds a stage's result to a section of the lock.
func (r *pass) lockEntry(section *map[string]lockfile.Entry, name stage.Name, report stage.Report) error {
	if report.State == stage.Stale {
		return nil
	}
	header, err := r.DB.LoadHeader(report.Result.ID)
	if err == nil { // whether or not it has been scored yet
		header, err = r.DB.LoadHeader(header.AsImported().ID)
	}
	if err != nil {
		return err
	}
	entry := lockfile.Entry{Key: header.Key.String(), Content: header.Digest.String()}
	if header.Kind == "run" {
		entry.Content = header.Content().String() // its digest covers scores, which may be measured times
	}
	if header.Run != nil {
		entry.Items, entry.Failed = header.Run.Items, header.Run.FailedItems
	} else if header.Dataset != nil {
		entry.Items = header.Dataset.Items
	} else if name.Kind == db.ReviewName {
		review, err := r.DB.LoadRows(header.ID)
		if err != nil {
			return err
		}
		entry.Items = int64(len(review.ReviewedItems()))
	}
	if *section == nil {
		*section = map[string]lockfile.Entry{}
	}
	(*section)[name.Name] = entry
	return nil
}

// lockFigures adds to each run the figures that this project measured, and no
// others that the file holds. It returns the metrics that it had to leave out.
func (r *pass) lockFigures() (leftOut []string, err error) {
	for name, entry := range r.lock.Runs {
		run, err := r.DB.Current(db.RunName, name)
		if err != nil {
			return nil, err
		}
		series, err := r.DB.SeriesOf(run.Ref)
		if err != nil {
			return nil, err
		}
		// A program's own score may be a time under any name, unless it is known or declared to be a quality.
		produced := slices.ContainsFunc(r.project.Runs, func(c config.Run) bool { return c.ID.Value == name })
		entry.Figures = map[string]lockfile.Figure{}
		for _, s := range series {
			own := s.Step == run.ID
			if !s.Value.Valid && !own && s.Current && reader.IsOfPart(s.Definition) {
				if s.Value, err = r.meanOf(s); err != nil {
					return nil, err
				}
			}
			switch {
			case s.Origin != db.Computed || !s.Value.Valid || !own && !(s.Current && r.measured(name, s)):
			case stage.DependsOnClock(s.Metric) || own && produced && s.Direction == db.Neither:
				leftOut = append(leftOut, s.Metric)
			case !own || entry.Figures[s.Metric].Definition == "":
				entry.Figures[s.Metric] = lockfile.Figure{Value: portable(s.Value.V), High: portable(s.High.V), Definition: s.Definition}
			}
		}
		r.lock.Runs[name] = entry
	}
	return leftOut, nil
}

// meanOf gives the figure of a chosen part, which the file does not hold. The definition beside it names the part.
func (r *pass) meanOf(s db.SeriesEntry) (mean db.Number, err error) {
	err = r.DB.ScanRow("SELECT avg(value) FROM measurements WHERE series_id = ?", []any{s.ID}, &mean)
	return mean, err
}

func (r *pass) measured(run string, s db.SeriesEntry) bool {
	return slices.ContainsFunc(r.scored, func(scored stage.Scored) bool {
		return scored.Run == run && slices.Contains(scored.Steps, s.Step) && slices.Contains(scored.Metrics(), s.Metric)
	})
}

// portable drops the last digits, which can vary by processor.
func portable(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 9, 64), 64)
	return rounded
}

// lockText adds the figures and recommendations to the lock, and spells it out.
// It has no recommendation if a rule reads a figure that it leaves out.
func (r *pass) lockText() ([]byte, error) {
	leftOut, err := r.lockFigures()
	if err != nil {
		return nil, err
	}
	if r.project.Scorecard == nil {
		return r.lock.Text()
	}
	r.lock.Scorecard = &lockfile.Scorecard{Key: db.KeyOf("rules", db.JSON(r.rules), nil).String(), Recommendations: map[string]string{}}
	if r.rules.ReadsAny(leftOut) {
		return r.lock.Text()
	}
	// If the rest of the lock is as it was, so are its recommendations.
	if !r.changed && !r.options.Locked && r.previous != nil && r.previous.Scorecard != nil {
		r.lock.Scorecard.Recommendations = r.previous.Scorecard.Recommendations
		if text, err := r.lock.Text(); err != nil || bytes.Equal(text, r.previousText) {
			return text, err
		}
		r.lock.Scorecard.Recommendations = map[string]string{}
	}
	scorecard, err := queries.Ask(r.Ctx, r.DB, "scorecard", nil)
	if err != nil {
		return nil, err
	}
	for _, row := range scorecard.Records() {
		r.lock.Scorecard.Recommendations[row.Text("candidate")] = row.Text("recommendation")
	}
	return r.lock.Text()
}

// writeLock brings the lock up to date or, under --locked or when only planning, checks that it is.
func (r *pass) writeLock() error {
	if r.Experiment != nil {
		return nil
	}
	report := stage.Report{Kind: stage.Lock, Name: lockfile.Name, State: stage.Cached}
	if r.onlyPlans() && r.changed {
		report.Because(stage.WaitsForAbove.About())
		r.report(report, stage.Name{})
		return nil
	}
	text, err := r.lockText()
	if err != nil {
		return err
	}
	switch differences := lockfile.Differences(r.previousText, text); {
	case bytes.Equal(text, r.previousText):
	case r.options.Locked:
		// Only what it says counts: not how it is spelt, nor which version of a built-in metric gave an equal figure.
		respelt, err := r.previous.Text()
		version := regexp.MustCompile(`built-in v\d+`)
		if respelt, text = version.ReplaceAll(respelt, []byte("built-in")), version.ReplaceAll(text, []byte("built-in")); err != nil || !bytes.Equal(text, respelt) {
			return cmp.Or(err, differsFromLock(stage.Abbreviate(lockfile.Differences(respelt, text))))
		}
	case r.previous == nil:
		report.Because(stage.NoLock.About())
	case len(differences) == 0:
		report.Because(stage.LockLayoutChanged.About())
	default:
		report.Because(stage.Changed.About(sectionsOf(differences)...))
	}
	if report.State == stage.Stale && !r.onlyPlans() {
		if err := writeShared(r.lockPath(), text); err != nil {
			return err
		}
		report.State = stage.Ran
	}
	r.report(report, stage.Name{})
	return nil
}

// sectionsOf shortens paths such as runs.mine.content to runs.mine.
func sectionsOf(paths []string) []string {
	for i, path := range paths {
		parts := strings.SplitN(path, ".", 3)
		paths[i] = strings.Join(parts[:min(2, len(parts))], ".")
	}
	return slices.Compact(paths)
}

// writeShared replaces a file in one step, and leaves a new one readable by others.
func writeShared(path string, content []byte) error {
	_, missing := os.Stat(path)
	if err := atomic.WriteFile(path, bytes.NewReader(content)); err != nil || missing == nil {
		return err
	}
	return os.Chmod(path, 0o644)
}
