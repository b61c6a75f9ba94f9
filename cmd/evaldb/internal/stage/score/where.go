package score

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/db"
	"evaldb/db/reader"
	"evaldb/internal/fault"
	"evaldb/internal/tabular"
)

// choose keeps the outputs of the items that meet the scorer's conditions. If that is all of them, the run is scored as a whole.
func (o *outsideScoring) choose(outputs []db.Output) ([]db.Output, error) {
	var rows tabular.Table
	err := o.env.DB.Query(o.env.Ctx, db.Query{
		Setup:  []string{"CREATE VIRTUAL TABLE temp.chosen USING _chosen"},
		Select: "SELECT i.key, c.unknown_field FROM chosen(:run, :where) c LEFT JOIN items i ON i.id = c.item_id",
		Params: map[string]tabular.Cell{"run": tabular.TextCell(o.run.Label()), "where": tabular.TextCell(string(db.JSON(o.config.Where)))},
	}, &rows)
	if err != nil {
		return nil, err
	}
	chosen, unknownField := map[string]bool{}, ""
	for _, row := range rows.Records() {
		chosen[row.Text("key")], unknownField = true, row.Text("unknown_field")
	}
	if unknownField != "" {
		problem := stage.NotApplicable{Reason: fmt.Sprintf("it has no field or metric %q to choose items by", unknownField),
			Hint: "List its fields with: evaldb query fields run=" + o.run.Label()}
		if o.inProject { // a misspelt name must not switch a judge off
			return nil, fault.At(o.config.ID.Pos.String(), "%s", problem.Reason).WithHint("%s", problem.Hint)
		}
		return nil, problem
	}
	if len(chosen) == len(o.loaded.Members) {
		return outputs, nil
	}
	for i, item := range slices.Sorted(maps.Keys(chosen)) {
		o.part = append(o.part, db.Sampled{Item: item, Position: int64(i + 1)})
	}
	o.partMark = reader.PartMark(len(chosen), db.HashOf(slices.Sorted(maps.Keys(chosen))...).Short())
	if outputs = slices.DeleteFunc(outputs, func(out db.Output) bool { return !chosen[out.Item] }); len(outputs) == 0 {
		o.env.Notef("%s: none of its outputs meets %s", o.Run, strings.Join(o.config.Where, " and "))
	}
	return outputs, nil
}

// keepWhole reports a run that this scorer has already scored whole, which a part of it should not replace. A project gets what it asks for.
func (o *outsideScoring) keepWhole() (bool, error) {
	held, err := o.env.DB.SeriesOf(o.run.Ref)
	for _, e := range held {
		if whole := o.metric(e.Metric); e.Current && e.Definition == whole.Definition && !o.inProject && o.asker.Fresh == nil &&
			(o.rubric == nil || slices.Contains(o.rubric.Metrics(), e.Metric)) {
			o.Cached = append(o.Cached, e.Metric)
		}
	}
	if len(o.Cached) > 0 {
		o.env.Notef("%s: all its items are scored already, and stay so. To try any failures again, leave out --where", o.Run)
	}
	return len(o.Cached) > 0, err
}
