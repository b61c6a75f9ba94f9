package queries

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"evaldb/db"
	"evaldb/internal/tabular"
)

func TestACallGivesTheRowsOfItsArguments(t *testing.T) {
	b := newBench(t)
	echo, _ := Parse("select", "-- param: one text\n-- param: where conditions?\n-- param: many texts?\nSELECT :one, :where, :many")
	if _, err := echo.Save(t.Context(), b.DB, "select"); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"it's", "a,b", `["a"]`, "null", "007", "two\r\nlines\t\u202e", "-- ); :x", strings.Repeat("long ", 30)} {
		for _, args := range []Args{{"one": {text}, "many": {text}}, {"one": {"a"}, "many": {text, "b"}, "where": {"a=" + text, "b~c"}}} {
			var want, got tabular.Table
			call, err := ParseStatement(echo.Call(args))
			if err == nil {
				err = errors.Join(echo.Run(t.Context(), b.DB, args, &want), call.Run(t.Context(), b.DB, nil, &got))
			}
			if err != nil || !reflect.DeepEqual(got.Rows, want.Rows) {
				t.Errorf("%s: got %v, want %v, %v", echo.Call(args), got.Rows, want.Rows, err)
			}
		}
	}
}

func TestAMistakeIsPlacedInTheSQLAsItWasTyped(t *testing.T) {
	b := newBench(t)
	b.write(func(tx *db.Tx) error {
		return tx.WriteQuery(db.SavedQuery{Name: "broken", SQL: "SELECT 1, 2, 3, 4, 5, 6, 7, nope"})
	})
	for _, marked := range []string{
		"select «nope»",
		"-- nope\nselect name from ls(\n  match => 'nope', all => true) where «nope»",
		"select p_adjust(0.5, 'bh') over (), «nope»",
		"create temp view v as select nope from (select 1 as nope);\nselect * from v, «scorse»",
		"create temp view v as select nope from (select 1 as nope);\nselect «nope»",
		"select * from broken()",
	} {
		sql := strings.NewReplacer("«", "", "»", "").Replace(marked)
		q, _ := ParseStatement(sql)
		err := q.Run(t.Context(), b.DB, nil, &tabular.Table{})
		if at, isPlaced := errors.AsType[*Mistake](err); isPlaced {
			sql = sql[:at.Start] + "«" + sql[at.Start:at.End] + "»" + sql[at.End:]
		}
		if sql != marked || err == nil || q.check(t.Context(), b.DB) == nil {
			t.Errorf("got %s, want %s: %v", sql, marked, err)
		}
	}
}
