package db

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"evaldb/internal/content"
)

// Format 2 had stand-ins only for keys that read as prose, and named a judge's model in its metric's definition.

// format2Key is PublicKey as format 2 had it.
func format2Key(key string) string {
	if content.IsProseKey(key) {
		return content.StandIn(key)
	}
	return key
}

// PublicDefinition takes the model's name out of a judge's definition of format 2. Its last hash still tells models apart.
func PublicDefinition(definition string) string {
	if !strings.HasPrefix(definition, "judge ") {
		return definition
	}
	return regexp.MustCompile(`(?s)^judge .*, (rubric [0-9a-f]{8}, in all [0-9a-f]{16})`).ReplaceAllString(definition, "judge $1")
}

// prepareForStandIns is a step of the upgrade to format 3. It gives what has private keys, labels or
// definitions the digests and checksums that can be checked without them. Damage stays visible.
func (tx *Tx) prepareForStandIns() error {
	steps, err := tx.stepsToReseal()
	for _, step := range steps {
		if r, err := tx.Load(step); err == nil { // verify reports one that cannot be read
			tx.reseal(r)
		}
	}
	definitions, definitionsErr := Column[string](tx.DB, "SELECT DISTINCT definition FROM metrics WHERE definition GLOB 'judge *'")
	for _, definition := range definitions {
		tx.Exec("UPDATE metrics SET definition = ? WHERE definition = ?", PublicDefinition(definition), definition)
	}
	stones, stonesErr := tx.Tombstones()
	for _, t := range stones {
		if content.IsPrivate(t.Item) && !t.Damaged {
			tx.Exec("DELETE FROM tombstones WHERE kind = ? AND digest = ? AND item = ?", t.Kind, t.Digest[:], t.Item)
			tx.AddTombstone(t)
		}
	}
	return cmp.Or(err, definitionsErr, stonesErr, tx.Err())
}

// stepsToReseal leaves out those that format 2 sealed as format 3 would, since every read of an old file upgrades it.
func (tx *Tx) stepsToReseal() ([]int64, error) {
	steps := map[int64]bool{}
	add := func(query string, args ...any) {
		ids, err := Column[int64](tx.DB, query, args...)
		for _, id := range ids {
			steps[id] = true
		}
		tx.Fail(err)
	}
	add("SELECT step_id FROM series JOIN metrics m ON m.id = metric_id WHERE definition GLOB 'judge *'")
	tx.Fail(tx.eachLabelWithTwoSpellings(func(step int64, _, _ string) { steps[step] = true }))
	keys, err := tx.PrivateKeys()
	var all, addresses []int64
	for _, item := range keys {
		if all = append(all, item.ID); format2Key(item.Key) != PublicKey(item.Key) {
			addresses = append(addresses, item.ID)
		}
	}
	for _, c := range RecordColumns(ItemKey) {
		using := fmt.Sprintf("SELECT DISTINCT step_id FROM %s WHERE %s IN (SELECT value FROM json_each(?))", c.Table, c.Name)
		for unsealedOnly, items := range map[bool][]int64{true: all, false: addresses} {
			if len(items) > 0 {
				add("WITH held AS (SELECT step_id FROM ("+using+") JOIN steps ON id = step_id WHERE rows_digest IS NULL OR NOT ?)"+
					" SELECT step_id FROM held UNION SELECT step_id FROM series WHERE run_id IN held", string(JSON(items)), unsealedOnly)
			}
		}
	}
	return slices.Sorted(maps.Keys(steps)), cmp.Or(err, tx.Err())
}

func (tx *Tx) reseal(r *Record) {
	for _, s := range r.Series {
		if s.computeDigest() != s.Digest && s.digestWithKeys(format2Key) != s.keylessDigest {
			continue
		}
		if public := PublicDefinition(s.Metric.Definition); public != s.Metric.Definition || !s.computeKeylessDigest().IsZero() {
			s.Metric.Definition = public
			tx.Exec("UPDATE series SET keyless_digest = ? WHERE id = ?", s.digestWithKeys(PublicKey).orNull(), s.ID)
		}
	}
	id := r.identify()
	if !id.hasPrivateKeys {
		return
	}
	checksumError := r.checksum ^ r.checksumBy(id, func() identity {
		defer r.respell(format2Key, func(_, label string) string { return label })()
		return r.identify()
	})
	r.rowsDigest = cmp.Or(r.rowsDigest, id.plain)
	tx.Exec("UPDATE steps SET rows_digest = ?, checksum = ? WHERE id = ?", r.rowsDigest[:], r.checksumOf(id)^checksumError, r.ID)
}
