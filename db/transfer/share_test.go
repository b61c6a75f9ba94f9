package transfer

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/db"
)

// sharedColumns classifies every column that is not a cell of a record. Those
// after the bar must be empty in a copy without text.
var sharedColumns = map[string]string{
	"steps":          "id kind name key text_digest digest params evaldb_version git_commit git_dirty created_at withheld scrubbed checksum public_params rows_digest | source",
	"step_inputs":    "step_id role input_id |",
	"names":          "kind name recorded_at version step_id git_commit git_dirty made_on checksum | source mapping",
	"packs":          "| id size data",
	"texts":          "id sha256 state | pack_id start size",
	"loose_texts":    "| text_id body",
	"items":          "id key |",
	"metrics":        "id name reference reference_id direction definition noise_floor worst scale_low scale_high statistic |",
	"series_terms":   "series_id width terms |",
	"series":         "id step_id run_id metric_id origin items value value_high n ci_low ci_high ci_method digest selected_at is_current weightless keyless_digest lowest highest own_low own_high own_method scoring checksum |",
	"item_values":    "id value weight value_high |",
	"series_columns": "series_id spans scores weights highs |",
	"repeats":        "series_id item_id repeat value weight |",
	"answers":        "| key item_id input_id output_id records_id error_id scores created_at checksum remarks_id unfinished conversation_id system_id",
	"import_memos":   "| fingerprint entries",
	"tombstones":     "kind digest item name version forgotten_at checksum |",
	"saved_queries":  "name sql saved_at checksum |",
	"stored_views":   "name checksum |",
}

func TestEveryColumnIsClassifiedForSharing(t *testing.T) {
	shared := fullStudy(t).share(Sharing{})
	kept, leftOut := map[string][]string{}, map[string][]string{}
	for table, columns := range sharedColumns {
		before, after, _ := strings.Cut(columns, "|")
		kept[table], leftOut[table] = strings.Fields(before), strings.Fields(after)
	}
	for _, c := range db.RecordColumns() {
		if kept[c.Table] = append(kept[c.Table], "step_id"); c.Kind == db.Local {
			leftOut[c.Table] = append(leftOut[c.Table], c.Name)
		} else {
			kept[c.Table] = append(kept[c.Table], c.Name)
		}
	}
	for _, table := range must(db.Column[string](shared.DB, "SELECT name FROM sqlite_schema WHERE type = 'table'")) {
		for _, name := range must(db.Column[string](shared.DB, "SELECT name FROM pragma_table_info(?)", table)) {
			if slices.Contains(leftOut[table], name) {
				wantRows(t, shared.DB, fmt.Sprintf("SELECT count(%s) FROM %s", name, table), "0")
			} else if !slices.Contains(kept[table], name) {
				t.Errorf("%s.%s is not classified: decide whether share keeps it, and have merge, verify and forget cover it", table, name)
			}
		}
	}
}

func TestShareKeepsNumbersAndNoText(t *testing.T) {
	full := fullStudy(t)
	shared := full.share(Sharing{})
	shared.wantIntact()
	hashOf := func(text string) string { hash := sha256.Sum256([]byte(text)); return string(hash[:]) }
	private := []string{"SOURCE", "OUTPUT", "PROMPT", "TITLE", "PATH/", "META", "PASSAGE", `"KEY"`, hashOf("yes"), hashOf("OUTPUT a/1")}
	full.wantWords(private...)
	for _, word := range private {
		shared.wantWords("!" + word)
	}
	shared.wantWords(hashOf(sourceOf("d", "1")), `"max_words":7`)
	wantEqual(t, "figures", shared.figures(), full.figures())
	wantEqual(t, "equal outputs", shared.equalOutputs("a", "b"), "2")
	wantRows(t, shared.DB, "SELECT count(DISTINCT cluster) FROM inputs", "6")
	wantEqual(t, "a copy of the copy", shared.share(Sharing{AllText: true}).outputs("a"), "withheld, withheld, withheld")
}

func TestShareWithTheTextOfOneDataset(t *testing.T) {
	full := fullStudy(t)
	shared := full.share(Sharing{TextOf: []db.Version{full.version(db.DatasetName, "d")}})
	shared.wantIntact()
	shared.wantWords("SOURCE d/1", "PASSAGE d/1", "!SOURCE e", "!PASSAGE e", `!"e/1"`, "!PROMPT", "!PATH/")
	wantEqual(t, "a", shared.outputs("a"), "OUTPUT a/1, yes, OUTPUT a/3")
	wantEqual(t, "c, whose yes is also a's", shared.outputs("c"), "withheld, withheld, withheld")
}

func TestShareOfSomeRunsTakesNoOthersAndKeepsVersionNumbers(t *testing.T) {
	full := fullStudy(t)
	full.run("a", "d", "second")
	full.write(func(tx *db.Tx) error {
		_, err := tx.Record(&db.Record{Step: db.Step{Kind: "repro", Inputs: []db.Input{{Role: "used", Ref: full.version(db.RunName, "a").Ref}, {Role: "used", Ref: full.version(db.RunName, "c").Ref}}}})
		return err
	})
	shared := full.share(Sharing{Runs: []db.Version{full.version(db.RunName, "a")}, AllText: true})
	shared.wantIntact()
	wantRows(t, shared.DB, "SELECT name, version FROM versions ORDER BY 1", "a|2 d|1")
	shared.wantWords("second", "!OUTPUT a/1", "!OUTPUT b", "!OUTPUT c", "!SOURCE e")
	wantRows(t, full.share(Sharing{Runs: []db.Version{full.version(db.RunName, "a@1")}}).DB, "SELECT DISTINCT metric FROM scores ORDER BY 1", "judged score")
}

func TestWithheldParams(t *testing.T) {
	public := map[string][]string{"run": {"producer", "fingerprint.backend"}, "import": {"conditions.prompt"}, "rules": {"candidates", "guards.*"}}
	for _, c := range [][3]string{
		{"run", `{"producer":"ab","fingerprint":{"backend":"1f","file my/notes.txt":"2e"},"outside_programs":{"x":"3d"}}`,
			`{"fingerprint":{"backend":"1f","others":"withheld"},"outside_programs":{"others":"withheld"},"producer":"ab"}`},
		{"import", `{"conditions":{"fps":30,"prompt":"9c","unlisted":"x"},"settings":{"seed":9007199254740993,"stop":["END"],"patient_id":4,"":1}}`,
			`{"conditions":{"fps":30,"prompt":"9c","unlisted":"(withheld)"},"settings":{"others":"withheld","seed":9007199254740993,"stop":["(withheld)"]}}`},
		{"materialize", `{"canonical":{"stage_directions":["x"],"strip_headers":true}}`, `{"canonical":{"stage_directions":["(withheld)"],"strip_headers":true}}`},
		{"rules", `{"candidates":["a"],"guards":[{"max":0.5,"metric":"m","per":"item"}]}`, `{"candidates":["a"],"guards":[{"max":0.5,"metric":"m","per":"item"}]}`},
		{"unknown", `{"format":"x","n":1}`, `{"format":"(withheld)","n":1}`},
	} {
		step := db.Step{Kind: c[0], Params: jsontext.Value(c[1]), Public: public[c[0]]}
		wantEqual(t, c[0], string(PublicParams(&step)), c[2])
	}
}

func TestACopyWithTextWithholdsFieldsThatHoldASecret(t *testing.T) {
	s := fullStudy(t)
	check(t, s.Write(func(tx *db.Tx) error {
		b := tx.NewRun(db.Step{Kind: "import", Name: "calls"}, db.Run{Role: db.RoleRun})
		for key, fields := range map[string]string{
			"old": `{"command":"login --password abc"}`, "cleaned": `{"command":"login --password [secret]"}`, "about": `{"lesson":"login --password abc"}`,
		} {
			check(t, b.AddResult(db.Result{Member: db.Member{Item: key, Metadata: tx.StoreText(fields)}, Output: tx.StoreText("done")}))
		}
		_, err := b.Save()
		return err
	}))
	wantRows(t, s.share(Sharing{AllText: true}).DB, `SELECT i.key FROM steps s JOIN members m ON m.step_id = s.id JOIN items i ON i.id = m.item_id
		JOIN texts x ON x.id = m.metadata_id WHERE s.name = 'calls' AND x.state = 'withheld'`, "old")
}
