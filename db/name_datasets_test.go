package db

import "testing"

// An upgrade names the dataset only where the stored facts leave no choice.
func TestUpgradeDeducesDatasets(t *testing.T) {
	d := must(OpenScratch(t.Context(), Options{}))
	defer d.Close()
	want := map[string]string{"early": "a", "vague": "", "configured": "b", "beside": "b", "clean": "a", "on-clean": "clean/a"}
	err := d.Write(func(tx *Tx) error {
		dataset := func(name, source string, from Ref) Ref {
			return must(tx.NewDataset(Step{Kind: "import", Name: name, Source: source}, Dataset{Source: from}).Save()).Ref
		}
		run := func(step Step, on Ref) {
			must(tx.NewRun(step, Run{Role: RoleRun, Dataset: on, Task: step.Name}).Save())
		}
		equal := dataset("a", "a.csv", Ref{})
		run(Step{Kind: "import", Name: "early"}, equal)
		run(Step{Kind: "import", Name: "on-clean"}, dataset("clean", "", equal))
		dataset("b", "b.csv", Ref{})
		run(Step{Kind: "import", Name: "vague"}, equal)
		run(Step{Kind: "run", Name: "configured", Params: []byte(`{"input":"b"}`)}, equal)
		run(Step{Kind: "import", Name: "beside", Source: "b.csv"}, equal)
		return tx.giveRecordingsTheirDatasets()
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range must(d.NameLog()) {
		if e.MadeOn != want[e.Name] || e.Damaged {
			t.Errorf("%s is made on %q, want %q (damaged: %t)", e.Name, e.MadeOn, want[e.Name], e.Damaged)
		}
	}
}
