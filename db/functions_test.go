package db

import "testing"

func TestUnpackRefusesAnImpossibleSize(t *testing.T) {
	const statement = "SELECT _unpack(1, 0, 5, 1e12, x'28b52ffd')"
	wantError(t, openNew(t).Query(t.Context(), Query{Select: statement}, discard()), "damaged")
}
