package db

import (
	"context"
	"database/sql/driver"
	"slices"
	"sync"

	"modernc.org/sqlite"

	"evaldb/db/reader"
	"evaldb/db/sqlfunc"
)

// FunctionNames lists the public SQL functions that evaldb adds.
func FunctionNames() []string { return sqlfunc.Names() }

// IsTableFunction reports one of evaldb's own, whether public or private.
func IsTableFunction(name string) bool { return slices.Contains(tableFunctions(), name) }

var tableFunctions = sync.OnceValue(sqlfunc.TableNames)

func (d *DB) registerFunctions(into *sqlite.Driver) error {
	d.functions = &sqlfunc.Connection{Context: d.queryContext, Param: d.param,
		Source: func(query string, args []any, visit func(reader.Row)) error {
			return d.explain(d.nested.each(query, args, visit))
		}}
	if err := d.functions.Register(into); err != nil {
		return err
	}
	return into.RegisterFunction("_unpack", &sqlite.FunctionImpl{NArgs: 5, Scalar: d.unpack})
}

func (d *DB) queryContext() context.Context {
	if d.query != nil {
		return d.query.ctx
	}
	return d.ctx
}

func (d *DB) param(name string) driver.Value {
	if d.query == nil {
		return nil
	}
	return driverValue(d.query.params[name])
}

// unpack(pack_id, start, size, pack_size, pack_data) returns a text. Without
// pack_data it answers from the cache or with NULL, so that a view passes a
// pack to Go only once.
func (d *DB) unpack(_ *sqlite.FunctionContext, args []driver.Value) (_ driver.Value, err error) {
	id, _ := args[0].(int64)
	start, _ := args[1].(int64)
	size, _ := args[2].(int64)
	packSize, _ := args[3].(int64)
	content, cached := d.packs.content[id]
	if data, given := args[4].([]byte); given {
		if content, err = d.packs.decode(id, packSize, data); err != nil {
			return nil, err
		}
	} else if !cached {
		return nil, nil
	}
	return slicePack(content, id, start, size)
}
