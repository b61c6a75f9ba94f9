package db

import (
	"database/sql"
	"fmt"
	"slices"

	"evaldb/internal/content"
)

// An item's key can be a question or an e-mail address. That is private text, so a
// copy without text has a stand-in for it. Both spellings name one row of items, which
// holds the key whenever the file is given it. Copies therefore still pair and merge.

// PublicKey returns a stand-in for a private key, and any other key as it is.
func PublicKey(key string) string { return content.PublicKey(key) }

func isPrivateKey(key string) bool {
	return content.IsPrivate(key) || content.IsStandIn(key)
}

// mayBePrivate is an SQL condition that spares Go most of a column's values. It holds for every private key and stand-in.
func mayBePrivate(column string) string {
	return fmt.Sprintf("(%[1]s GLOB '*[^!-9;-?A-~]*' OR %[1]s GLOB '/*' OR %[1]s GLOB 'www.*' OR %[1]s GLOB '*[+(]*' OR %[1]s GLOB '*[0-9][-.][0-9]*[-.][0-9]*')", column)
}

// Item is a row of items.
type Item struct {
	ID  int64
	Key string
}

// PrivateKeys lists the items whose keys are private or stand in for one, by their stand-ins.
func (d *DB) PrivateKeys() (map[string]Item, error) {
	items := map[string]Item{}
	return items, d.EachRow("SELECT id, key FROM items WHERE "+mayBePrivate("key"), nil, func(rows *sql.Rows) error {
		var item Item
		err := rows.Scan(&item.ID, &item.Key)
		if isPrivateKey(item.Key) {
			items[PublicKey(item.Key)] = item
		}
		return err
	})
}

// internPrivateKeys gives private keys the ids that the file has for either spelling, or new ones.
func (tx *Tx) internPrivateKeys(keys []string) {
	var held map[string]Item
	for _, key := range keys {
		if tx.itemIDs[key] != 0 || !isPrivateKey(key) {
			continue
		}
		if held == nil {
			var err error
			if held, err = tx.PrivateKeys(); tx.Fail(err) != nil {
				return
			}
		}
		standIn := PublicKey(key)
		item, known := held[standIn]
		if !known {
			item.ID, _ = tx.insert("INSERT INTO items (key) VALUES (?)", key)
		} else if item.Key == standIn && key != standIn {
			tx.Exec("UPDATE items SET key = ? WHERE id = ?", key, item.ID)
		}
		held[standIn], tx.itemIDs[key] = Item{item.ID, key}, item.ID
	}
}

// RevealKeys gives the file those private keys of a record that it has only stand-ins for.
func (tx *Tx) RevealKeys(r *Record) { tx.internPrivateKeys(tx.unknownItems(r)) }

// ConcealKey replaces an item's key with its stand-in, in every record.
func (tx *Tx) ConcealKey(item Item) {
	delete(tx.itemIDs, item.Key)
	tx.Exec("UPDATE items SET key = ? WHERE id = ?", PublicKey(item.Key), item.ID)
}

// ConcealKeys replaces the private keys and labels of a loaded record with their stand-ins,
// except the labels that keep, if given, accepts. reveal undoes that.
func (r *Record) ConcealKeys(keep func(column, label string) bool) (reveal func()) {
	return r.respell(PublicKey, func(column, label string) string {
		if keep != nil && keep(column, label) {
			return label
		}
		return PublicLabel(column, label)
	})
}

func (r *Record) respell(keyOf func(string) string, labelOf func(column, label string) string) (undo func()) {
	type replacement struct {
		field *string
		was   string
	}
	var replaced []replacement
	replace := func(field *string, spelling string) {
		if spelling != *field {
			replaced, *field = append(replaced, replacement{field, *field}), spelling
		}
	}
	r.EachCell(func(c Cell) {
		if field, _ := c.field.(*string); isKey(c) {
			replace(field, keyOf(*field))
		} else if c.use == freeLabel {
			replace(field, labelOf(c.column, *field))
		}
	})
	for _, s := range r.Series {
		for _, values := range [][]Measurement{s.Values, s.Repeats} {
			for i := range values {
				replace(&values[i].Item, keyOf(values[i].Item))
			}
		}
	}
	return func() {
		for _, r := range replaced {
			*r.field = r.was
		}
	}
}

// identifyWithoutKeys is the same in every copy of a record, however its keys and labels are spelt.
func (r *Record) identifyWithoutKeys() identity {
	defer r.respell(PublicKey, PublicLabel)()
	return r.identify()
}

// computeKeylessDigest is the same in every copy of a series. It is zero if the series' own digest serves for that.
func (s *Series) computeKeylessDigest() Digest {
	if s.keylessDigest.IsZero() && !slices.ContainsFunc(s.Values, func(m Measurement) bool { return isPrivateKey(m.Item) }) {
		return Digest{}
	}
	return s.digestWithKeys(PublicKey)
}

func (s *Series) digestWithKeys(keyOf func(string) string) Digest {
	respelt := *s
	respelt.Values, respelt.Repeats = slices.Clone(s.Values), slices.Clone(s.Repeats)
	(&Record{Series: []*Series{&respelt}}).respell(keyOf, nil)
	slices.SortFunc(respelt.Values, byItemAndRepeat)
	slices.SortFunc(respelt.Repeats, byItemAndRepeat)
	return HashOf(s.Digest.String(), respelt.computeDigest().String())
}
