package lerobot

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/parquet-go/parquet-go"

	"evaldb/importers/episodes"
	"evaldb/internal/fault"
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
	return nil, cmp.Or(episodes.LFSPointer(path, string(head)), damaged(path, err))
}

func (t *table) close() { t.file.Close() }

func damaged(path string, cause error) error {
	return fault.At(path, "not a whole Parquet file (%w)", cause).WithHint("Download or write it again")
}

// guarded turns into an error the panics of an offset or index that damage has put out of range.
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
	if !column.Leaf() || numberType(column.Type()) == nil {
		return nil, fault.At(t.path, "column %q holds %s, not numbers or lists of them", f.name, column.Type()).
			WithHint("Name another with --%s-column", f.role)
	}
	return column, nil
}

// numberType returns how a column's numbers are stored, or nil if it has none.
// Dates, times and decimals are ruled out, since their integers have another scale.
func numberType(t parquet.Type) parquet.Type {
	isInteger := strings.HasPrefix(t.String(), "INT")
	switch kind := t.Kind(); {
	case kind == parquet.Float:
		return parquet.FloatType
	case kind == parquet.Double:
		return parquet.DoubleType
	case kind == parquet.Int32 && isInteger:
		return parquet.Int32Type
	case kind == parquet.Int64 && isInteger:
		return parquet.Int64Type
	}
	return nil
}

func (t *table) chunk(group int, f field) (chunk, error) {
	leaf, err := t.leaf(f)
	if err != nil {
		return chunk{}, err
	}
	stored := &t.Metadata().RowGroups[group].Columns[leaf.Index()].MetaData
	return chunk{field: f, offset: cmp.Or(stored.DictionaryPageOffset, stored.DataPageOffset), size: stored.TotalCompressedSize,
		total: stored.NumValues, kind: numberType(leaf.Type()), codec: parquet.LookupCompressionCodec(stored.Codec),
		maxRepetition: byte(leaf.MaxRepetitionLevel()), maxDefinition: byte(leaf.MaxDefinitionLevel())}, nil
}

// eachNumber visits a row group's values of a column with one number a row.
func (t *table) eachNumber(group int, f field, visit func(float64) error) error {
	chunk, err := t.chunk(group, f)
	if err != nil {
		return err
	}
	c := openCursor(t.file, chunk)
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
