package db

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestNamesAreVersionedByContent(t *testing.T) {
	d := openNew(t)
	first, second := sampleItem{key: "1", output: "x", score: 0.25}, sampleItem{key: "1", output: "x", score: 0.5}
	for i, step := range []struct {
		item           sampleItem
		status, scores string
	}{
		{first, "new", "a|0.25"},
		{first, "unchanged", "a|0.25"},
		{second, "new version 2", "a|0.5 a@1|0.25"},
		{first, "known content, now version 1", "a|0.25 a@2|0.5"},
	} {
		if got := saveRun(t, d, "a", step.item).Status(); got != step.status {
			t.Errorf("save %d: %s, want %s", i, got, step.status)
		}
		wantRows(t, d, "SELECT run, value FROM scores ORDER BY run", step.scores)
	}
	wantRows(t, d, "SELECT (SELECT count(*) FROM steps), (SELECT count(*) FROM texts), (SELECT count(*) FROM names)", "2|2|3")
	if label := must(d.Resolve(RunName, "a@1")).Label(); label != "a" {
		t.Errorf("a@1 is labelled %s", label)
	}
	_, err := d.Resolve(RunName, "a@3")
	wantError(t, err, "Its versions are @1, @2")
}

func TestUnknownNameSuggestsANearOne(t *testing.T) {
	d := openNew(t)
	saveRun(t, d, "baseline", sampleItem{key: "1"})
	_, err := d.Resolve(RunName, "basline")
	wantError(t, err, `did you mean "baseline"?`)
}

func TestIdentityIgnoresRowOrderAndRowIDs(t *testing.T) {
	here, there := openNew(t), openNew(t)
	saveRun(t, there, "other", manyItems(7)...)
	rapid.Check(t, func(rt *rapid.T) {
		items := rapid.SliceOfNDistinct(rapid.Custom(func(rt *rapid.T) sampleItem {
			return sampleItem{
				key: rapid.StringMatching(`[a-c]{1,2}`).Draw(rt, "key"), repeat: rapid.Int64Range(0, 2).Draw(rt, "repeat"),
				output: rapid.StringN(0, 5, -1).Draw(rt, "output"), score: rapid.Float64Range(-9, 9).Draw(rt, "score"),
			}
		}), 1, 12, func(item sampleItem) string { return fmt.Sprint(item.key, item.repeat) }).Draw(rt, "items")
		saved := saveRun(t, here, "a", items...)
		if shuffled := saveRun(t, there, "b", rapid.Permutation(items).Draw(rt, "order")...); shuffled.Digest != saved.Digest {
			rt.Fatal("the same content has two digests")
		}
		loaded := must(here.Load(saved.ID))
		id := loaded.identify()
		if id.textDigest != saved.TextDigest || loaded.digestOf(id.plain) != saved.Digest || loaded.Series[0].computeDigest() != loaded.Series[0].Digest {
			rt.Fatal("what was loaded is not what was recorded")
		}
	})
}

func TestRepeatsAreKeptAndAveraged(t *testing.T) {
	d := openNew(t)
	saveRun(t, d, "a", sampleItem{key: "x", repeat: 1, score: 1}, sampleItem{key: "x", repeat: 2, score: 0},
		sampleItem{key: "x", repeat: 3, score: 0.5}, sampleItem{key: "y", repeat: 1, score: 1})
	wantRows(t, d, "SELECT item, value, weight FROM scores", "x|0.5|1 y|1|1")
	wantRows(t, d, "SELECT item, repeat, value FROM repeat_scores", "x|1|1 x|2|0 x|3|0.5 y|1|1")
	wantRows(t, d, "SELECT value, n FROM summaries", "0.75|2")
}

func TestRepeatedItemsAreRefused(t *testing.T) {
	for message, items := range map[string][]sampleItem{
		`id "x" is repeated`:        {{key: "x"}, {key: "y"}, {key: "x"}},
		`id "x" has repeat 2 twice`: {{key: "x", repeat: 2}, {key: "x", repeat: 1}, {key: "x", repeat: 2}},
		`id "x" has repeat 0 twice`: {{key: "x"}, {key: "x", repeat: 1}, {key: "x"}},
	} {
		wantError(t, openNew(t).Write(func(tx *Tx) error {
			_, err := buildRun(tx, "a", items)
			return err
		}), message)
	}
}

func TestAValueNeedsAnItemOfItsRun(t *testing.T) {
	d := openNew(t)
	run := saveRun(t, d, "a", sampleItem{key: "1"}, sampleItem{key: "3"}).Ref
	saveRun(t, d, "b", sampleItem{key: "2"})
	wantError(t, d.Write(func(tx *Tx) error {
		s := &Series{Run: run, Metric: Metric{Name: "m", Direction: Higher}, Origin: Computed, PerItem: true}
		s.Add("2", 0, 1)
		_, err := tx.Record(&Record{Step: Step{Kind: "score", Name: "a", Inputs: []Input{{"run", run}}}, Series: []*Series{s}})
		return err
	}), `metric "m" has a value for item "2", which its run lacks`)
}

func TestAHeaderFollowsChangesToTheFile(t *testing.T) {
	d := openNew(t)
	id := saveRun(t, d, "a", sampleItem{key: "1"}).ID
	must(d.LoadHeader(id))
	tamper(t, d.Path, "UPDATE steps SET name = 'by another'")
	if name := must(d.LoadHeader(id)).Name; name != "by another" {
		t.Errorf("its name is %q", name)
	}
	check(t, d.Write(func(tx *Tx) error { return tx.Exec("UPDATE steps SET name = 'by itself'") }))
	if name := must(d.LoadHeader(id)).Name; name != "by itself" {
		t.Errorf("its name is %q", name)
	}
}

func TestADatasetIsToldFromARun(t *testing.T) {
	d := openNew(t)
	check(t, d.Write(func(tx *Tx) error {
		_, err := tx.NewDataset(Step{Kind: "import", Name: "docs"}, Dataset{}).Save()
		return err
	}))
	_, err := d.Resolve(RunName, "docs")
	wantError(t, err, `"docs" is a dataset, not a run`)
}

func TestFigures(t *testing.T) {
	value := func(item string, value, weight float64) Measurement {
		return Measurement{Item: item, Value: value, Weight: weight}
	}
	for name, c := range map[string]struct {
		values   []Measurement
		clusters map[string]string
		want     string
	}{
		"pooled":         {[]Measurement{value("a", 1, 3), value("b", 0, 1), value("c", 0, 0)}, nil, "0.75 3 t"},
		"no weight":      {[]Measurement{value("a", 0, 0)}, nil, "unknown 1 "},
		"right or wrong": {[]Measurement{value("a", 1, 1), value("b", 1, 1)}, nil, "1 2 wilson"},
		"constant":       {[]Measurement{value("a", 0.3, 1), value("b", 0.3, 1)}, nil, "0.3 2 "},
		"one cluster":    {[]Measurement{value("a", 1, 1), value("b", 0, 1)}, map[string]string{"a": "c", "b": "c"}, "0.5 2 "},
	} {
		figure, text := summarise(c.values, c.clusters), "unknown"
		if figure.Value.Valid {
			text = fmt.Sprint(figure.Value.V)
		}
		if got := fmt.Sprint(text, " ", figure.N, " ", figure.CIMethod); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTheLastReproducedSeriesIsCurrent(t *testing.T) {
	d := openNew(t)
	run := saveRun(t, d, "a", sampleItem{key: "1"}).Ref
	for _, version := range []float64{1, 2, 1} {
		check(t, d.Write(func(tx *Tx) error {
			s := &Series{Run: run, Metric: Metric{Name: "m", Direction: Higher, Definition: fmt.Sprint(version)}, Origin: Computed, PerItem: true}
			s.Add("1", 0, version)
			_, err := tx.Record(&Record{Step: Step{Kind: "score", Name: "a", Inputs: []Input{{"run", run}}}, Series: []*Series{s}})
			return err
		}))
		wantRows(t, d, "SELECT value FROM scores WHERE metric = 'm'", fmt.Sprint(version))
	}
	wantRows(t, d, "SELECT step, ancestor, depth FROM lineage", "2|1|1 3|1|1")
}

func TestTextsRoundTripThroughPacks(t *testing.T) {
	d := openNew(t)
	want := []string{"", "é\x00 and a NUL", strings.Repeat("large ", packTarget/3), "after the large one", "topped up", "loose"}
	texts := make([]*Text, len(want))
	readBack := func() {
		t.Helper()
		for i, content := range must(d.ReadTexts(texts)) {
			if texts[i] != nil && (!content.Held() || content.Text != want[i]) {
				t.Errorf("text %d reads as %.30q (%s)", i, content.Text, content.State)
			}
		}
	}
	for _, part := range [][]int{{0, 1, 2, 3}, {4}, {5}} {
		check(t, d.Write(func(tx *Tx) error {
			for _, i := range part {
				if want[i] == "loose" {
					texts[i] = tx.StoreLooseText(want[i])
				} else {
					texts[i] = tx.StoreText(want[i])
				}
			}
			readBack()
			return nil
		}))
		readBack()
	}
	check(t, d.Write((*Tx).PackLooseTexts))
	readBack()
	wantRows(t, d, "SELECT (SELECT count(*) FROM packs), (SELECT count(*) FROM loose_texts)", "2|0")
}

func TestADeclaredHashGainsItsText(t *testing.T) {
	d := openNew(t)
	hash := must(ParseDigest("sha256:2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824"))
	var declared *Text
	check(t, d.Write(func(tx *Tx) error { declared = tx.DeclareText(hash); return nil }))
	if must(d.ReadText(declared)).Held() {
		t.Fatal("a declared text is held")
	}
	check(t, d.Write(func(tx *Tx) error { tx.StoreText("hello"); return nil }))
	if got := must(d.ReadText(declared)).Text; got != "hello" {
		t.Errorf("got %q", got)
	}
}

func TestQueriesCanOnlyRead(t *testing.T) {
	d := openNew(t) // writable, so only the authorizer stands in the way
	saveRun(t, d, "a", sampleItem{key: "1", score: 1})
	other := strings.ReplaceAll(t.TempDir(), "'", "''") + "/other.db"
	for _, statement := range []string{
		"DELETE FROM item_values", "DROP TABLE names", "CREATE TEMP TABLE t (x)", "CREATE VIEW v AS SELECT 1", "COMMIT",
		"ATTACH '" + other + "' AS other", "VACUUM INTO '" + other + "'", "PRAGMA user_version = 7", "PRAGMA writable_schema = 1",
		"INSERT INTO sqlite_temp_master VALUES ('view', 'v', 'v', 0, '')", "UPDATE scores SET value = 0",
	} {
		if err := d.Query(t.Context(), Query{Select: statement}, discard()); !errors.Is(err, ErrNotReadOnly) {
			t.Errorf("%s: got %v", statement, err)
		}
	}
	wantRows(t, d, "SELECT count(*) FROM scores", "1")
	if !slices.Contains(strings.Fields(ask(t, d, "SELECT name FROM pragma_table_info('scores')")), "value_high") {
		t.Error("table_info is not readable")
	}
}

func TestPackedValuesGiveTheSameRecord(t *testing.T) {
	d, err := OpenScratch(t.Context(), Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	var digests []Digest
	for _, reserved := range []int{largeRun, 0} {
		err := d.Write(func(tx *Tx) error {
			b := tx.NewRun(Step{Kind: "import", Name: "r"}, Run{Role: RoleRun})
			gappy, repeated := b.Measure(Metric{Name: "gappy", Direction: Higher}), b.Measure(Metric{Name: "repeated", Direction: Higher})
			b.Reserve(reserved)
			for i, item := range []string{"c", "a", "d", "b"} {
				b.AddItem(Member{Item: item})
				if repeated.Add(item, 0, float64(i)); i != 1 {
					gappy.Add(item, 0, float64(i))
				}
			}
			repeated.Add("a", 1, 7)
			saved, err := b.Save()
			if digests = append(digests, saved.Digest); gappy.Count() != 3 || repeated.Count() != 4 {
				t.Errorf("%d and %d values", gappy.Count(), repeated.Count())
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if stored, _ := Column[string](d, "SELECT item || value FROM scores ORDER BY metric, item"); digests[0] != digests[1] || strings.Join(stored, " ") != "b3.0 c0.0 d2.0 a4.0 b3.0 c0.0 d2.0" {
		t.Errorf("digests %v, values %v", digests, stored)
	}
}
