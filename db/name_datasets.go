package db

import (
	"cmp"
	"slices"
	"strings"

	"evaldb/internal/suggest"
)

// Equal datasets are one record under several names, so a record cannot say which of them it was made on.
// Each entry in the log of names says it. A materialization's id has a current version for each dataset.

// Address is the name that stands for this version's line alone: ID/DATASET for a materialization, and else its name.
func (v Version) Address() string { return Address(v.kind, v.Name, v.MadeOn) }

// Address joins a materialization's id with its dataset. Other names stay as they are.
func Address(kind NameKind, name, madeOn string) string {
	if kind != DatasetName || madeOn == "" {
		return name
	}
	return name + "/" + madeOn
}

// IsOtherDataset reports whether two addresses are known to differ. An upgraded file may lack one, or the DATASET of ID/DATASET.
func IsOtherDataset(recorded, asked string) bool {
	return recorded != "" && asked != "" && !strings.HasPrefix(asked+"/", recorded+"/") && !strings.HasPrefix(recorded, asked+"/")
}

// versionsOnDataset lists the versions that ID/DATASET stands for. One whose
// dataset's name was not recorded counts for each name that its dataset has.
func (d *DB) versionsOnDataset(address string) ([]Version, error) {
	versions, err := d.versions(`v.kind = 'dataset' AND coalesce(v.name || '/' || v.made_on = ?1, EXISTS (
		SELECT 1 FROM datasets d JOIN names source ON source.kind = 'dataset' AND source.step_id = d.source_id
		WHERE d.step_id = v.step_id AND v.name || '/' || source.name = ?1))`, address)
	for i, v := range versions {
		versions[i].MadeOn = strings.TrimPrefix(address, v.Name+"/")
	}
	return versions, err
}

// DatasetBehind names the dataset that a run was made on, or that its materialization was. It is empty if that is not known.
func (d *DB) DatasetBehind(run Version) (name string, err error) {
	err = d.ScanRow(`SELECT coalesce(max(iif(d.source_id, n.made_on, n.name)), '')
		FROM runs r JOIN datasets d ON d.step_id = r.dataset_id JOIN names n ON n.kind = 'dataset' AND n.step_id = d.step_id
		WHERE r.step_id = ? AND n.name || coalesce('/' || n.made_on, '') = ?`, []any{run.ID, run.MadeOn}, &name)
	return name, err
}

// soleCurrent returns a name's current version, if it has one. It refuses an id that serves several datasets.
func soleCurrent(versions []Version) (Version, error) {
	current := slices.DeleteFunc(slices.Clone(versions), func(v Version) bool { return !v.Current })
	if len(current) < 2 {
		return append(current, Version{})[0], nil
	}
	var datasets []string
	for _, v := range current {
		datasets = append(datasets, v.MadeOn)
	}
	slices.Sort(datasets)
	id := current[0].Name
	return Version{}, unknownName("Choose one: "+Address(DatasetName, id, datasets[0])+" or, in a run's config, data: {materialization_id: "+id+", dataset_id: "+datasets[0]+"}",
		"materialization %q serves several datasets: %s", id, suggest.List(datasets, 12))
}

// lackingDataset explains an ID/DATASET whose id has not been made from that dataset, or returns nil.
func (d *DB) lackingDataset(address string) error {
	versions, _ := d.versions("v.kind = 'dataset' AND v.is_current AND v.made_on IS NOT NULL AND instr(?, v.name || '/') = 1", address)
	if len(versions) == 0 {
		return nil
	}
	id := versions[0].Name
	var datasets []string
	for _, v := range versions {
		if v.Name == id {
			datasets = append(datasets, v.MadeOn)
		}
	}
	return unknownName("Give evaldb materialize its config with that dataset under source",
		"materialization %q was made from %s, and not from %q", id, suggest.List(datasets, 12), strings.TrimPrefix(address, id+"/"))
}

// deduceMadeOn works out the dataset of an entry that does not name one. It is empty where the file's facts leave a choice.
// The candidates are the names that the dataset had by then. A run's config, a shared source file, or being current can single one out.
func (tx *Tx) deduceMadeOn(e NameEntry) (address string) {
	tx.Find(`WITH candidates AS (
			SELECT n.name || coalesce('/' || n.made_on, '') AS address,
			       4 * coalesce(s.name = ?2 AND n.name = iif(s.kind = 'run' AND json_valid(s.params), s.params ->> 'input'), 0)
			       + 2 * coalesce(n.source = ?3, 0)
			       + (NOT EXISTS (SELECT 1 FROM names later WHERE later.kind = n.kind AND later.name = n.name AND later.made_on IS n.made_on
			                     AND later.recorded_at > n.recorded_at AND later.recorded_at <= ?4)) AS fit
			FROM steps s LEFT JOIN runs r ON r.step_id = s.id LEFT JOIN datasets d ON d.step_id = s.id
			CROSS JOIN names n ON n.kind = 'dataset' AND n.step_id = coalesce(r.dataset_id, d.source_id) AND n.recorded_at <= ?4
			WHERE s.id = ?1)
		SELECT iif(count(DISTINCT address) = 1, address, '') FROM candidates WHERE fit = (SELECT max(fit) FROM candidates)`,
		[]any{e.Step.ID, e.Name, e.Source, e.RecordedAt}, &address)
	return address
}

// giveRecordingsTheirDatasets fills in what earlier formats did not record. The log lists materializations before runs, which build on them.
func (tx *Tx) giveRecordingsTheirDatasets() error {
	entries, err := tx.NameLog()
	for _, e := range entries {
		if e.Damaged || e.Kind != DatasetName && e.Kind != RunName {
			continue
		}
		if e.MadeOn = tx.deduceMadeOn(e); e.MadeOn != "" {
			tx.WriteName(e)
		}
	}
	return cmp.Or(err, tx.Err())
}
