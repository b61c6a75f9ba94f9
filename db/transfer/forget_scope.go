package transfer

import (
	"cmp"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"maps"
	"slices"

	"evaldb/db"
)

// everyItem stands for all of a record's items, and its rows that have none.
const everyItem = ""

// scope is the items whose text is forgotten: those with a tombstone, and what was made from them.
// A dataset's input is forgotten wherever it is used, so an item that has the same one is in the scope too.
type scope struct {
	order  []*node
	steps  map[int64]*node
	items  map[int64]map[string]bool // by step
	inputs map[int64]bool            // texts that are forgotten by their hash, wherever they are used
	common map[int64]bool            // inputs that stay, being short and another item's output
	// named has the steps with a tombstone, and made those too that were made from one.
	named, made map[int64]bool
	privateKeys map[string]db.Item // by their stand-ins
}

func (s *scope) covers(step int64, item string) bool {
	return s.items[step][everyItem] || s.items[step][item]
}

func (s *scope) add(step int64, item string) (added bool) {
	if s.covers(step, item) {
		return false
	}
	if s.items[step] == nil {
		s.items[step] = map[string]bool{}
	}
	s.items[step][item] = true
	return true
}

func (tx *change) forgottenScope() (*scope, error) {
	s := &scope{items: map[int64]map[string]bool{}, named: map[int64]bool{}}
	var graphErr, inputsErr, keysErr error
	s.order, s.steps, graphErr = graph(tx.DB)
	s.inputs, inputsErr = idSet(tx.DB, "SELECT id FROM texts WHERE state = 'forgotten' AND sha256 IS NOT NULL")
	s.privateKeys, keysErr = tx.PrivateKeys()
	if err := cmp.Or(graphErr, inputsErr, keysErr); err != nil {
		return nil, err
	}
	maps.Copy(s.inputs, tx.forgottenElsewhere)
	for _, text := range tx.revived {
		s.inputs[text] = true
	}
	var ofRuns []holding
	err := tx.EachRow("SELECT id, item FROM tombstones t JOIN steps USING (digest) WHERE t.kind = 'text'", nil, func(rows *sql.Rows) error {
		var h holding
		err := rows.Scan(&h.step, &h.item)
		h.item, s.named[h.step] = cmp.Or(s.privateKeys[h.item].Key, h.item), true
		if s.steps[h.step].isDataset {
			s.add(h.step, h.item)
		} else {
			ofRuns = append(ofRuns, h)
		}
		return err
	})
	s.made = maps.Clone(s.named)
	addDescendants(s.order, s.made)
	err = cmp.Or(err, tx.followInputs(s))
	// A run's inputs are not its own to take from others, so these are not followed.
	for _, h := range ofRuns {
		s.add(h.step, h.item)
	}
	s.addWhatWasMade()
	return s, tx.Fail(cmp.Or(err, tx.spareCommonInputs(s)))
}

func (s *scope) addWhatWasMade() {
	for _, n := range s.order {
		for _, source := range n.sources() {
			for item := range s.items[source] {
				s.add(n.ID, item)
			}
		}
	}
}

// followInputs widens the scope to every item that has one of its inputs, until it has them all.
func (tx *change) followInputs(s *scope) (err error) {
	for grew := true; grew && err == nil; {
		s.addWhatWasMade()
		for _, n := range s.order {
			if len(s.items[n.ID]) > 0 {
				tx.Fail(tx.addOwnInputs(s, n))
			}
		}
		if grew, err = tx.addUnlinkedReferences(s); err == nil {
			err = eachHolding(tx.DB, slices.Collect(maps.Keys(s.inputs)), func(h holding) {
				grew = h.public && h.item != "" && s.add(h.step, h.item) || grew
			})
		}
	}
	return err
}

// unlinkedRun is true of a run r whose items are known by their keys alone.
const unlinkedRun = "r.dataset_id IS NULL AND r.hashed_items = 0"

// addUnlinkedReferences adds references that name no dataset, but were used as the truth about one in the scope.
func (tx *change) addUnlinkedReferences(s *scope) (grew bool, err error) {
	err = tx.EachRow(`SELECT link.reference, link.dataset, i.key
		FROM (SELECT DISTINCT r.step_id AS reference, scored.dataset_id AS dataset
		      FROM series x JOIN metrics m ON m.id = x.metric_id JOIN runs r ON r.step_id = m.reference_id JOIN runs scored ON scored.step_id = x.run_id
		      WHERE `+unlinkedRun+` AND scored.dataset_id IN (SELECT value FROM json_each(?))) link
		CROSS JOIN members m ON m.step_id = link.dataset JOIN items i ON i.id = m.item_id`,
		[]any{string(db.JSON(slices.Collect(maps.Keys(s.items))))}, func(rows *sql.Rows) error {
			var reference, dataset int64
			var item string
			err := rows.Scan(&reference, &dataset, &item)
			if s.covers(dataset, item) && s.add(reference, item) {
				s.made[reference], grew = true, true
			}
			return err
		})
	return grew, err
}

// addOwnInputs adds a step's inputs in the scope, except those that it has from
// an earlier step, which decides their fate. The empty text tells nothing, and stays.
func (tx *change) addOwnInputs(s *scope, n *node) error {
	earlier := map[int64]bool{n.ID: true}
	addAncestors(s.order, earlier)
	delete(earlier, n.ID)
	empty := sha256.Sum256(nil)
	for _, c := range textColumns() {
		if c.Kind != db.PublicHash {
			continue
		}
		err := tx.EachRow(fmt.Sprintf(`SELECT t.%[1]s, coalesce((SELECT key FROM items WHERE id = t.item), '')
			FROM (SELECT %[1]s, %[2]s AS item FROM %[3]s WHERE step_id = ?1) t JOIN texts x ON x.id = t.%[1]s
			WHERE x.sha256 != ?2 AND NOT EXISTS (SELECT 1 FROM members m WHERE m.step_id IN (SELECT value FROM json_each(?3))
			                                     AND m.item_id = t.item AND m.input_id = t.%[1]s)`, c.Name, c.Item, c.Table),
			[]any{n.ID, empty[:], string(db.JSON(slices.Collect(maps.Keys(earlier))))}, func(rows *sql.Rows) error {
				var text int64
				var item string
				err := rows.Scan(&text, &item)
				if s.covers(n.ID, item) {
					s.inputs[text] = true
				}
				return err
			})
		if err != nil {
			return err
		}
	}
	return nil
}
