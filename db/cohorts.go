package db

import "database/sql"

// ResultsFor lists, for the items of the dataset with this name, each run that
// has a result for one: by its name, and as "@" and a hash of its producer or
// imported content, which another name for it would share. References do not count. A run without a dataset counts
// by item key, since nothing shows that it saw other items.
func (d *DB) ResultsFor(dataset string) ([]EarlyResult, error) {
	var results []EarlyResult
	err := d.EachRow(`SELECT DISTINCT i.key, alias.value
		FROM names n CROSS JOIN runs r ON r.step_id = n.step_id LEFT JOIN datasets d ON d.step_id = r.dataset_id
		CROSS JOIN steps s ON s.id = r.step_id
		CROSS JOIN json_each(json_array(n.name, '@' || substr(coalesce(s.params ->> 'producer', lower(hex(s.digest))), 1, 16))) alias
		CROSS JOIN members m ON m.step_id = r.step_id JOIN items i ON i.id = m.item_id
		WHERE n.kind = 'run' AND r.role = 'run' AND (r.dataset_id IS NULL OR coalesce(d.source_id, d.step_id) IN (
			SELECT step_id FROM names WHERE kind = 'dataset' AND name = ?1) OR m.input_id IN (
			SELECT input_id FROM names JOIN members USING (step_id) WHERE kind = 'dataset' AND name = ?1))
		ORDER BY 1, 2`, []any{dataset}, func(rows *sql.Rows) error {
		var result EarlyResult
		err := rows.Scan(&result.Item, &result.Run)
		results = append(results, result)
		return err
	})
	return results, err
}
