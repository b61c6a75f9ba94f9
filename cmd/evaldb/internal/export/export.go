// Package export writes the views of an evaldb file for tools that lack evaldb's functions.
package export

import (
	"context"
	"slices"

	"evaldb/db"
	"evaldb/internal/tabular"
	"evaldb/queries"
)

// Views lists the public views, and those that decompress text.
func Views() []string {
	return append(db.PublicViews(), "episode_texts", "output_texts", "turns", "tool_calls", "item_metadata", "run_remarks", "run_labels")
}

// IsPrivate reports a view that can show text, settings, paths or the IDs of edits.
func IsPrivate(view string) bool {
	return !slices.Contains(db.PublicViews(), view) || slices.Contains([]string{"provenance", "run_settings", "run_details", "inputs", "suggestions", "outcomes", "findings", "decisions"}, view)
}

func run(ctx context.Context, d *db.DB, statement string, sink tabular.Sink) error {
	query, err := queries.ParseStatement(statement)
	if err != nil {
		return err
	}
	return query.Run(ctx, d, queries.Args{}, sink)
}
