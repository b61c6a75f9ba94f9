package stage

import (
	"cmp"
	"errors"
	"strings"

	"evaldb/cmd/evaldb/internal/config"
	"evaldb/db"
	"evaldb/internal/fault"
)

// Name is a name within its namespace.
type Name struct {
	Kind db.NameKind
	Name string
}

func DatasetNamed(name string) Name { return Name{db.DatasetName, name} }
func RunNamed(name string) Name     { return Name{db.RunName, name} }
func ReviewNamed(name string) Name  { return Name{db.ReviewName, name} }

// Experiment records results that differ from the project's under PREFIX/NAME.
type Experiment struct {
	Prefix  string
	renamed map[Name]string
}

// NewExperiment returns nil for an empty prefix.
func NewExperiment(prefix string) *Experiment {
	if prefix == "" {
		return nil
	}
	return &Experiment{prefix, map[Name]string{}}
}

// Label returns the name under which a result is held: the experiment's, if it has its own version.
func (e *Env) Label(name Name) string {
	if e.Experiment == nil {
		return name.Name
	}
	return cmp.Or(e.Experiment.renamed[name], name.Name)
}

// Resolve finds a name from a config.
func (e *Env) Resolve(kind db.NameKind, name config.Name) (db.Version, error) {
	version, err := e.DB.Resolve(kind, e.Label(Name{kind, name.Value}))
	if unknown, isUnknown := errors.AsType[*db.UnknownNameError](err); isUnknown {
		err = fault.At(name.Pos.String(), "%w", unknown)
	}
	return version, err
}

// CurrentVersions maps every dataset, run and review to its current version, by label and by address.
func (e *Env) CurrentVersions() (map[Name]db.Version, error) {
	current := map[Name]db.Version{}
	for _, kind := range []db.NameKind{db.DatasetName, db.RunName, db.ReviewName} {
		versions, err := e.DB.Versions(kind)
		if err != nil {
			return nil, err
		}
		for _, version := range versions {
			if version.Current {
				current[Name{kind, version.Label()}], current[Name{kind, version.Address()}] = version, version
			}
		}
	}
	return current, nil
}

// PlanReuse reports on a stage whose result the file already holds. It is stale if its name points elsewhere.
func (e *Env) PlanReuse(report *Report, kind db.NameKind, result db.Ref) error {
	err := e.findName(report, kind, result)
	if report.State = Cached; !report.isNamed(result) {
		report.Because(EarlierResultFits.About())
	}
	return err
}

// Adopt points a stage's name at its result.
func (e *Env) Adopt(report *Report, kind db.NameKind, result db.Ref) error {
	if report.State == Stale {
		report.Reused()
	} else if report.State == Cached {
		return nil
	}
	if err := e.findName(report, kind, result); err != nil || report.isNamed(result) {
		return err
	}
	return e.DB.WriteFinished(func(tx *db.Tx) (err error) {
		report.Result, _, err = tx.NameMadeOn(kind, report.Name, result, "", report.MadeOn)
		return err
	})
}

// isNamed reports whether a stage's name points at a result already, as made on the stage's dataset.
func (r *Report) isNamed(result db.Ref) bool {
	return r.Result.ID == result.ID && !db.IsOtherDataset(r.Result.MadeOn, r.MadeOn)
}

// findName sets a report's Result to what its name points at. An experiment
// leaves alone a name that it would have to move, and takes one of its own.
func (e *Env) findName(report *Report, kind db.NameKind, result db.Ref) (err error) {
	address := db.Address(kind, report.Name, report.MadeOn)
	report.Result, err = e.DB.Current(kind, address)
	if x := e.Experiment; err == nil && x != nil && !report.isNamed(result) && !strings.HasPrefix(report.Name, x.Prefix+"/") {
		own := x.Prefix + "/" + address
		x.renamed[Name{kind, address}], report.Name = own, x.Prefix+"/"+report.Name
		report.Result, err = e.DB.Current(kind, own)
	}
	return err
}

// Save records and names a stage's result.
func (e *Env) Save(report *Report, kind db.NameKind, record *db.Record) error {
	return e.DB.Write(func(tx *db.Tx) error {
		saved, err := tx.Save(kind, record)
		if report.Result, report.State = saved.Version, Ran; !saved.Added {
			report.Reused()
		}
		return err
	})
}
