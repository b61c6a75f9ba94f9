package transfer

import (
	"database/sql"
	"fmt"

	"evaldb/db"
)

// holding is a record's use of a text.
type holding struct {
	step, text int64
	item       string
	public     bool
	isPart     bool // of a conversation
}

// eachHolding visits every use of the given texts in a record.
func eachHolding(d *db.DB, texts []int64, visit func(holding)) error {
	if len(texts) == 0 {
		return nil
	}
	ids := string(db.JSON(texts))
	for _, c := range textColumns() {
		query := fmt.Sprintf("SELECT step_id, %[1]s, coalesce((SELECT key FROM items WHERE id = %[2]s), '') FROM %[3]s WHERE %[1]s IN (SELECT value FROM json_each(?))",
			c.Name, c.Item, c.Table)
		err := d.EachRow(query, []any{ids}, func(rows *sql.Rows) error {
			h := holding{public: c.Kind == db.PublicHash, isPart: c.Table == "parts"}
			err := rows.Scan(&h.step, &h.text, &h.item)
			visit(h)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// idSet reads a query of one column of ids.
func idSet(d *db.DB, query string, args ...any) (map[int64]bool, error) {
	ids, err := db.Column[int64](d, query, args...)
	set := make(map[int64]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set, err
}

func forgottenTexts(d *db.DB) (map[int64]bool, error) {
	return idSet(d, "SELECT id FROM texts WHERE state = 'forgotten'")
}

// eachContent visits texts with their contents, in bounded memory.
func eachContent(d *db.DB, texts []*db.Text, visit func(*db.Text, db.Content) error) error {
	for from, to := range db.TextBatches(len(texts), func(i int) []*db.Text { return texts[i : i+1] }) {
		contents, err := d.ReadTexts(texts[from:to])
		for i := 0; err == nil && i < len(contents); i++ {
			err = visit(texts[from+i], contents[i])
		}
		if err != nil {
			return err
		}
		if err := d.Context().Err(); err != nil {
			return err
		}
	}
	return nil
}

// textsWhere lists texts in the order that they are stored.
func textsWhere(d *db.DB, condition string, args ...any) (texts []*db.Text, err error) {
	err = d.EachRow("SELECT id, sha256, coalesce(size, 0) FROM texts WHERE "+condition+" ORDER BY pack_id, start", args, func(rows *sql.Rows) error {
		text := &db.Text{}
		texts = append(texts, text)
		return rows.Scan(&text.ID, &text.Hash, &text.Size)
	})
	return texts, err
}

func selectUsedTexts() string { return db.SelectUsed(db.PublicHash, db.PrivateText) }

func textColumns() []db.TableColumn { return db.RecordColumns(db.PublicHash, db.PrivateText) }
