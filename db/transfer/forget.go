package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"evaldb/db"
	"evaldb/internal/fault"
)

// Target is what to forget: runs or reviews as a whole, the text of datasets or runs, or a saved query.
type Target struct {
	Query    string // in place of Versions
	Versions []db.Version
	Text     bool
	Items    []string // with Text; none means every item
}

// Action is what forgetting does to one thing.
type Action string

const (
	Removed           Action = "removed"
	NameRemoved       Action = "name removed"
	SameRunStays      Action = "has the same results, which stay"
	TextForgotten     Action = "text forgotten"
	SameTextGone      Action = "holds the same text, which is forgotten too"
	SameTextStays     Action = "holds an equal output or metadata, which stays"
	SamePartStays     Action = "has an equal part in other conversations, which stays"
	SameInputStays    Action = "has the same inputs, which stay"
	KeysForgotten     Action = "private keys forgotten"
	LabelsForgotten   Action = "private ones forgotten"
	LabelsStay        Action = "private ones stay, as other items have them"
	CarriedLabelsStay Action = "keeps the labels on its equal outputs"
	UnlinkedStays     Action = "has the same item keys but names no dataset, so its text stays"
	SourceStays       Action = "is the source, and keeps its text"
	ParamsScrubbed    Action = "settings that quote it forgotten"
)

// Effect is one consequence of forgetting.
type Effect struct {
	Kind, Name string
	Action     Action
	Items      int // 0 where that does not apply

	step int64
}

// IsLoss reports whether something leaves the file.
func (e Effect) IsLoss() bool {
	return !slices.Contains([]Action{SameRunStays, SameTextStays, SamePartStays, SameInputStays, UnlinkedStays, SourceStays, LabelsStay, CarriedLabelsStay}, e.Action)
}

func (tx *change) affect(n *node, action Action, items int) {
	tx.effects = append(tx.effects, Effect{n.kind, n.label, action, items, n.ID})
}

var errOnlyPreview = errors.New("only a preview")

// PreviewForget returns what Forget would do, and changes nothing.
func PreviewForget(d *db.DB, target Target) ([]Effect, error) {
	effects, err := forget(d, target, errOnlyPreview)
	if errors.Is(err, errOnlyPreview) {
		err = nil
	}
	return effects, err
}

// Forget removes runs or erases text, and leaves none of their bytes in the file.
func Forget(d *db.DB, target Target) ([]Effect, error) {
	if err := d.EmptyLog(); err != nil {
		return nil, fault.At(d.Path, "nothing was forgotten: %w", err).WithHint("Close that program, and try again")
	}
	effects, err := forget(d, target, nil)
	if err != nil {
		return nil, err
	}
	return effects, vacuum(d)
}

func forget(d *db.DB, target Target, outcome error) (effects []Effect, err error) {
	err = d.Write(func(writing *db.Tx) error {
		tx := newChange(writing)
		if err := tx.bury(target); err != nil {
			return err
		}
		if err := tx.honourTombstones(nil); err != nil {
			return err
		}
		effects = tx.effects
		return outcome
	})
	return effects, err
}

// bury checks a target and writes its tombstones.
func (tx *change) bury(target Target) error {
	if target.Query != "" {
		return tx.buryQuery(target.Query)
	}
	order, byID, err := graph(tx.DB)
	if err != nil {
		return err
	}
	chosen, found := map[int64]bool{}, map[string]bool{}
	for _, v := range target.Versions {
		if n := byID[v.ID]; n == nil || n.Digest != v.Digest {
			return fmt.Errorf("%s was removed by another process", v.Label())
		}
		t := db.Tombstone{Kind: db.TextTombstone, Digest: v.Digest, Name: v.Name, Version: v.Number, ForgottenAt: db.Now()}
		if !target.Text {
			t = tx.narrowedToName(t, v)
		}
		if !t.IsOfName() {
			chosen[v.ID] = true
		}
		if len(target.Items) == 0 {
			tx.AddTombstone(t)
		}
		for _, t.Item = range target.Items {
			if tx.Find("SELECT 1 FROM members JOIN items ON id = item_id WHERE step_id = ? AND key = ?", []any{v.ID, t.Item}, new(int)) {
				found[t.Item] = true
				tx.AddTombstone(t)
			}
		}
	}
	name := target.Versions[0].Name
	for _, item := range target.Items {
		if !found[item] {
			return cmp.Or(tx.Err(), fault.New("%s has no item %q; nothing was forgotten", name, item).
				WithHint("Item keys are in the views inputs and run_items"))
		}
	}
	if target.Text {
		for _, v := range target.Versions {
			if source := byID[byID[v.ID].dataset]; source != nil {
				tx.affect(source, SourceStays, 0)
			}
		}
		tx.effects = slices.Compact(tx.effects)
		return tx.Err()
	}
	dependents := maps.Clone(chosen)
	addDescendants(order, dependents)
	var runs []string
	for _, n := range order {
		if dependents[n.ID] && !chosen[n.ID] && (n.isRun || n.isDataset) {
			runs = append(runs, n.label)
		}
	}
	if len(runs) > 0 {
		return fault.New("%s cannot be removed, since these were recorded from it: %s", name, strings.Join(runs, ", ")).
			WithHint("Forget them first, or forget only its text with --text")
	}
	return tx.Err()
}

// honourTombstones takes out of the file whatever a tombstone covers. If only
// is not nil, no other step can have come to hold forgotten text.
func (tx *change) honourTombstones(only map[int64]bool) error {
	tx.FlushTexts()
	tx.FlushPack()
	if err := cmp.Or(tx.removeNames(), tx.removeRuns(), tx.removeQueries()); err != nil {
		return err
	}
	if err := tx.forgetTexts(only); err != nil {
		return err
	}
	clear(tx.touched)
	clear(tx.quoting)
	clear(tx.quotingAnswers)
	clear(tx.forgottenElsewhere)
	tx.refused = nil
	return tx.Err()
}

// removeRuns deletes each run or review that has a tombstone, with the steps that depend on it and its cached answers.
func (tx *change) removeRuns() error {
	doomed, err := idSet(tx.DB, `SELECT id FROM tombstones t JOIN steps USING (digest)
		WHERE t.kind = 'run' AND (t.item = '' OR id NOT IN (SELECT step_id FROM names))`)
	if err != nil || len(doomed) == 0 {
		return err
	}
	order, byID, err := graph(tx.DB)
	if err != nil {
		return err
	}
	addDescendants(order, doomed)
	if _, err := tx.keepCarriedLabels(byID, func(given, reached int64, _ string) bool { return doomed[given] && !doomed[reached] }); err != nil {
		return err
	}
	answered, err := answeredByRuns(tx.DB, doomed)
	if err != nil {
		return err
	}
	for _, n := range order {
		if doomed[n.ID] {
			var items int
			tx.Find("SELECT count(*) FROM members WHERE step_id = ?", []any{n.ID}, &items)
			tx.affect(n, Removed, items)
		}
	}
	tx.TidyAfterwards()
	tx.DeleteSteps(doomed)
	return tx.dropAnswers(answered.holds)
}

// vacuum clears the bytes that a committed forget left in the file.
func vacuum(d *db.DB) error {
	if err := d.Vacuum(); err != nil {
		return fault.At(d.Path, "it is forgotten, but the file could not be rebuilt to clear its unused bytes: %s", fault.Headline(err)).
			WithHint("Free as much space as the file takes, and run: sqlite3 %s VACUUM", d.Path)
	}
	if err := d.EmptyLog(); err != nil {
		return fault.At(d.Path, "the forgotten bytes are still on disk: %w", err).
			WithHint("Close that program, and run: sqlite3 %s 'PRAGMA wal_checkpoint(TRUNCATE)'", d.Path)
	}
	return nil
}
