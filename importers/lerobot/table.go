package lerobot

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/parquet-go/parquet-go"

	"evaldb/importers/episodes"
)

// table is an open Parquet file.
type table struct {
	*parquet.File
	path string
	file *os.File
}

func openTable(path string) (*table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	t := &table{path: path, file: file}
	err = guarded(func() error {
		info, err := file.Stat()
		if err == nil {
			t.File, err = parquet.OpenFile(file, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
		}
		return err
	})
	if err == nil {
		return t, nil
	}
	defer t.close()
	head := make([]byte, 64)
	file.ReadAt(head, 0)
	return nil, cmp.Or(episodes.LFSPointer(path, string(head)), t.damaged(err))
}

func (t *table) close() { t.file.Close() }

func (t *table) damaged(cause error) error {
	return fmt.Errorf("%s: not a whole Parquet file (%w)\n  Download or write it again", t.path, cause)
}

// guarded turns into an error the panics with which the library meets some damaged files.
func guarded(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = errors.New(fmt.Sprint(cause))
		}
	}()
	return read()
}

// leaf finds the numbers of a column, inside any lists.
func (t *table) leaf(f field) (*parquet.Column, error) {
	column := t.Root().Column(f.name)
	if column == nil {
		var names []string
		for _, c := range t.Root().Columns() {
			names = append(names, c.Name())
		}
		return nil, episodes.UnknownColumn(t.path, f.role, f.name, names)
	}
	for len(column.Columns()) == 1 {
		column = column.Columns()[0]
	}
	if !column.Leaf() || !holdsPlainNumbers(column.Type()) {
		return nil, fmt.Errorf("%s: column %q holds %s, not numbers or lists of them\n  Name another with --%s-column", t.path, f.name, column.Type(), f.role)
	}
	return column, nil
}

// holdsPlainNumbers rules out dates, times and decimals, whose stored integers have another scale.
func holdsPlainNumbers(t parquet.Type) bool {
	switch t.Kind() {
	case parquet.Float, parquet.Double:
		return true
	case parquet.Int32, parquet.Int64:
		return strings.HasPrefix(t.String(), "INT")
	}
	return false
}

// eachNumber visits a row group's values of a column with one number a row.
func (t *table) eachNumber(group int, f field, visit func(float64) error) error {
	c, err := t.cursor(group, f)
	if err != nil {
		return err
	}
	defer c.close()
	var batch [512]float64
	for left := t.RowGroups()[group].NumRows(); left > 0; left -= int64(len(batch)) {
		numbers := batch[:min(left, int64(len(batch)))]
		if err := c.read(numbers); err != nil {
			return err
		}
		for _, number := range numbers {
			if err := visit(number); err != nil {
				return err
			}
		}
	}
	return nil
}
