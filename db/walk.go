package db

import (
	"database/sql"
	"fmt"
	"reflect"
	"strings"
)

// Share, merge, verify and forget know a record's tables only through these helpers.

// eachRecordRow visits a record's rows. item is "" for a row that belongs to no item.
func (r *Record) eachRecordRow(visit func(table, item string, cells []cell)) {
	for _, t := range recordTables {
		for _, row := range t.rows(r) {
			cells, item := row.cells(), ""
			for _, c := range cells {
				if c.use == itemKey {
					item = *c.field.(*string)
					break
				}
			}
			visit(t.name, item, cells)
		}
	}
}

// text returns the cell's field if it holds a text.
func (c cell) text() (**Text, bool) {
	field, isText := c.field.(**Text)
	return field, isText && *field != nil
}

func (c cell) value() reflect.Value { return reflect.ValueOf(c.field).Elem() }

// conceal empties a local cell or replaces a label that is prose, and reports whether that changed it.
func (c cell) conceal() bool {
	if standIn := c.standIn(); standIn != "" {
		*c.field.(*string) = standIn
		return true
	}
	if c.use != local || c.value().IsZero() {
		return false
	}
	c.value().SetZero()
	return true
}

// textColumn is a column of a record table that refers to texts.
type textColumn struct {
	table, name string
	item        string // the table's column of items, or NULL
	public      bool
}

func textColumns() (columns []textColumn) {
	for _, t := range recordTables {
		cells, item := t.blank().cells(), "NULL"
		for _, c := range cells {
			if c.use == itemKey && item == "NULL" {
				item = c.column
			}
		}
		for _, c := range cells {
			if _, isText := c.field.(**Text); isText {
				columns = append(columns, textColumn{t.name, c.column, item, c.use == publicHash})
			}
		}
	}
	return columns
}

// holding is a record's use of a text.
type holding struct {
	step, text int64
	item       string
	public     bool
}

// eachHolding visits every use of the given texts in a record.
func (d *DB) eachHolding(texts []int64, visit func(holding)) error {
	if len(texts) == 0 {
		return nil
	}
	ids := string(JSON(texts))
	for _, c := range textColumns() {
		query := fmt.Sprintf("SELECT step_id, %[1]s, coalesce((SELECT key FROM items WHERE id = %[2]s), '') FROM %[3]s WHERE %[1]s IN (SELECT value FROM json_each(?))",
			c.name, c.item, c.table)
		err := d.eachRow(query, []any{ids}, func(rows *sql.Rows) error {
			h := holding{public: c.public}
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

// selectUsed builds a query for every id in the columns that match, of records and of the cache.
func selectUsed(matches func(cell) bool) string {
	var selects []string
	add := func(table string, cells []cell) {
		for _, c := range cells {
			if matches(c) {
				selects = append(selects, fmt.Sprintf("SELECT %s FROM %s WHERE %[1]s IS NOT NULL", c.column, table))
			}
		}
	}
	for _, t := range recordTables {
		add(t.name, t.blank().cells())
	}
	add("answers", new(Answer).cells())
	return strings.Join(selects, " UNION ALL ")
}

func selectUsedTexts() string {
	return selectUsed(func(c cell) bool {
		_, isText := c.field.(**Text)
		return isText
	})
}

// idSet reads a query of one column of ids.
func (d *DB) idSet(query string, args ...any) (map[int64]bool, error) {
	ids, err := column[int64](d, query, args...)
	set := make(map[int64]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set, err
}

func (d *DB) forgottenTexts() (map[int64]bool, error) {
	return d.idSet("SELECT id FROM texts WHERE state = 'forgotten'")
}

// eachContent visits texts with their contents, in bounded memory.
func (d *DB) eachContent(texts []*Text, visit func(*Text, Content) error) error {
	for from, to := range TextBatches(len(texts), func(i int) []*Text { return texts[i : i+1] }) {
		contents, err := d.ReadTexts(texts[from:to])
		for i := 0; err == nil && i < len(contents); i++ {
			err = visit(texts[from+i], contents[i])
		}
		if err != nil {
			return err
		}
		if err := d.ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// textsWhere lists texts in the order that they are stored.
func (d *DB) textsWhere(condition string, args ...any) (texts []*Text, err error) {
	err = d.eachRow("SELECT id, sha256, coalesce(size, 0) FROM texts WHERE "+condition+" ORDER BY pack_id, start", args, func(rows *sql.Rows) error {
		text := &Text{}
		texts = append(texts, text)
		return rows.Scan(&text.ID, &text.Hash, &text.Size)
	})
	return texts, err
}

// node is a step without its rows. Steps are numbered after their inputs.
type node struct {
	Ref
	// kind is dataset, materialization or a run's role, else the kind of an import's name, else the step's own kind.
	kind, label         string
	isDataset, imported bool
	isRun, withheld     bool
	inputs              []int64
	dataset             int64 // that a run or materialization was made from
}

// graph lists every step in order, and by id. It reads no view.
func (d *DB) graph() (order []*node, byID map[int64]*node, err error) {
	byID = map[int64]*node{}
	err = d.eachRow(`SELECT s.id, s.key, s.text_digest, s.digest, s.name, s.withheld != 0,
			coalesce(r.role, iif(d.step_id, iif(d.source_id, 'materialization', 'dataset')),
			         iif(s.kind = 'import', (SELECT kind FROM names WHERE step_id = s.id)), s.kind),
			s.kind = 'import',
			d.step_id IS NOT NULL, r.step_id IS NOT NULL, coalesce(r.dataset_id, d.source_id, 0)
		FROM steps s LEFT JOIN runs r ON r.step_id = s.id LEFT JOIN datasets d ON d.step_id = s.id ORDER BY s.id`, nil, func(rows *sql.Rows) error {
		n := &node{}
		err := rows.Scan(append(n.fields(), &n.label, &n.withheld, &n.kind, &n.imported, &n.isDataset, &n.isRun, &n.dataset)...)
		order, byID[n.ID] = append(order, n), n
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	err = d.eachRow("SELECT step_id, input_id FROM step_inputs", nil, func(rows *sql.Rows) error {
		var step, input int64
		err := rows.Scan(&step, &input)
		if byID[step] != nil && byID[input] != nil && input < step {
			byID[step].inputs = append(byID[step].inputs, input)
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return order, byID, d.labelNodes(byID)
}

// labelNodes labels each named step with all its names, as NAME or NAME@N.
func (d *DB) labelNodes(byID map[int64]*node) error {
	return d.eachRow(`SELECT step_id, group_concat(label, ', ' ORDER BY label) FROM (
			SELECT step_id, iif(max(is_last), name, name || '@' || version) AS label
			FROM (SELECT *, recorded_at = max(recorded_at) OVER (PARTITION BY kind, name) AS is_last FROM names)
			GROUP BY kind, name, step_id)
		GROUP BY step_id`, nil, func(rows *sql.Rows) error {
		var step int64
		var label string
		err := rows.Scan(&step, &label)
		if n := byID[step]; n != nil {
			n.label = label
		}
		return err
	})
}

// addDescendants adds to steps all that depend on one of them.
func addDescendants(order []*node, steps map[int64]bool) {
	for _, n := range order {
		for _, input := range n.inputs {
			if steps[input] {
				steps[n.ID] = true
			}
		}
	}
}

// addAncestors adds to steps all that one of them depends on.
func addAncestors(order []*node, steps map[int64]bool) {
	for i := len(order) - 1; i >= 0; i-- {
		if steps[order[i].ID] {
			for _, input := range order[i].inputs {
				steps[input] = true
			}
		}
	}
}
