package repro

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/config"
	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/cmd/evaldb/internal/stage/match"
	"evaldb/db"
)

// match brings up to date the outcomes of each of the project's runs and references that propose edits.
func (r *pass) match() error {
	var matcher *match.Matcher
	for _, name := range append(r.runsWithRole(db.RoleReference), r.runsWithRole(db.RoleRun)...) {
		editing, version, err := r.proposesEdits(name)
		if err != nil {
			return err
		}
		if !editing || r.waits(stage.Match, stage.Name{Name: name}, append([]stage.Name{stage.RunNamed(name)}, r.reviews()...)...) {
			continue
		}
		if matcher == nil {
			if matcher, err = r.projectMatcher(); err != nil {
				return err
			}
		}
		plan, err := matcher.Plan(version)
		if err == nil {
			err = r.apply(plan)
		}
		if why, skip := errors.AsType[stage.NotApplicable](err); skip {
			r.Notef("did not match %s: %s", version.Label(), why.Reason)
			continue
		} else if err != nil {
			return fmt.Errorf("cannot match %s: %w", version.Label(), err)
		}
		r.scored = append(r.scored, plan.Scored)
		r.report(plan.Report, stage.Name{Name: name})
	}
	return nil
}

// reviews lists those that the project imports.
func (r *pass) reviews() []stage.Name {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(r.imported)), func(name stage.Name) bool { return name.Kind != db.ReviewName })
	slices.SortFunc(names, func(a, b stage.Name) int { return strings.Compare(a.Name, b.Name) })
	return names
}

// projectMatcher uses the project's reviews and those imported by hand, but not one that the project has dropped.
func (r *pass) projectMatcher() (*match.Matcher, error) {
	versions, err := r.DB.Versions(db.ReviewName)
	dropped := map[string]bool{}
	for _, review := range versions {
		if _, listed := r.imported[stage.ReviewNamed(review.Name)]; listed || !review.Current || err != nil {
			continue
		}
		if dropped[review.Name], err = r.DB.UsedByRepro(review.Ref); !dropped[review.Name] {
			r.Notef("review %s counts here, but a clean clone lacks it\n  Add its file to the imports of %s", review.Name, config.ProjectFile)
		}
	}
	matcher := match.NewMatcher(r.Env, r.project.Match)
	matcher.Ignored = func(review db.Version) bool { return dropped[review.Name] }
	return matcher, err
}

// proposesEdits reports whether a run does or, if it is yet to be made, whether it will as far as that shows.
func (r *pass) proposesEdits(name string) (bool, db.Version, error) {
	version, err := r.DB.Current(db.RunName, r.Label(stage.RunNamed(name)))
	if err == nil && !version.IsZero() {
		header, err := r.DB.LoadHeader(version.ID)
		if err != nil {
			return false, version, err
		}
		editing, err := match.IsEditing(r.Env, header)
		return editing, version, err
	}
	editing := r.imported[stage.RunNamed(name)].Task == db.TaskEditing
	for _, c := range r.project.Runs {
		if c.ID.Value == name {
			editing = c.Task == db.TaskEditing || c.Backend.Type == config.Vale || r.isForEditing(c.Input.Value)
		}
	}
	return editing && r.waiting[stage.RunNamed(name)], version, err
}

func (r *pass) isForEditing(dataset string) bool {
	return r.imported[stage.DatasetNamed(dataset)].Task == db.TaskEditing || slices.ContainsFunc(r.materializationsNamed(dataset), func(m config.Materialization) bool {
		return m.Task == db.TaskEditing || r.imported[stage.DatasetNamed(m.Dataset.Value)].Task == db.TaskEditing
	})
}
