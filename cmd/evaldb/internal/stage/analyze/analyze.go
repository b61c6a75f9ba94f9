// Package analyze is the stage that profiles robot datasets.
package analyze

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/db"
	"evaldb/db/transfer"
	"evaldb/importers/episodes"
	"evaldb/importers/intake"
	"evaldb/internal/fault"
	"evaldb/internal/trajectory"
)

// ProfileParams are the parameters of an analyze step.
type ProfileParams struct {
	profileRecipe
	Steps      int                 `json:"steps"`
	Conditions episodes.Conditions `json:"conditions"`
}

// profileRecipe is all that is known before analysis, and makes the step's key.
type profileRecipe struct {
	AnalyzerVersion int               `json:"analyzer_version"`
	Files           string            `json:"files_sha256"`
	Settings        episodes.Settings `json:"settings"`
	Resamples       int               `json:"bootstrap_resamples"`
	Seed            int               `json:"bootstrap_seed"`
}

// Analyzed is a recorded profile.
type Analyzed struct {
	db.Saved
	Cached bool // the data was not read beyond its hashes
}

// analysis is a dataset on its way to being recorded.
type analysis struct {
	source  intake.Source
	name    string
	unnamed bool        // by the user
	files   []fileState // as they were before hashing
	params  ProfileParams
	key     db.Digest
	known   db.Ref // its step in the cache, if it was analyzed before
	profile *trajectory.Profile
}

// Plan is a set of datasets whose files have been hashed and looked for among the recorded profiles.
type Plan struct {
	env      *stage.Env
	cache    *db.DB // where profiles were looked for; may be nil
	analyses []*analysis
}

// NewPlan plans the profiles of robot datasets. name, if given, is for a single path.
func NewPlan(env *stage.Env, paths []string, name string, settings episodes.Settings) (*Plan, error) {
	analyses := make([]*analysis, len(paths))
	for i, path := range paths {
		source, err := intake.NewSource(path)
		if err != nil {
			return nil, err
		}
		a := &analysis{source: source, name: name}
		if name == "" {
			a.name, a.unnamed = usualName(source), true
		}
		if err := db.CheckName(a.name); err != nil {
			return nil, err
		}
		if earlier := slices.IndexFunc(analyses[:i], func(other *analysis) bool { return other.name == a.name }); earlier >= 0 {
			return nil, fault.At(path, "would be named %q, like %s", a.name, paths[earlier]).
				WithHint("Analyze them one at a time, each with its own --name")
		}
		analyses[i] = a
	}
	return planAll(env, analyses, settings, env.DB)
}

// usualName is that of the file or folder, or of its parent where that would name any robot's data.
func usualName(source intake.Source) string {
	name := intake.NameOf(source)
	if absolute, _ := filepath.Abs(source.Path); source.Info.IsDir() && slices.Contains([]string{"data", "dataset"}, strings.ToLower(name)) {
		name = filepath.Base(filepath.Dir(absolute))
	}
	return intake.CleanName(name)
}

// Preview reports on a plan of one dataset, and returns its key.
func (p *Plan) Preview() (stage.Report, db.Digest, error) {
	a := p.analyses[0]
	report := stage.Report{Kind: stage.Analyze, Name: a.name}
	if !a.known.IsZero() {
		err := p.env.PlanReuse(&report, db.RunName, a.known)
		return report, a.key, err
	}
	current, err := p.env.DB.Current(db.RunName, a.name)
	if current.IsZero() {
		report.Because(stage.FirstTime.About())
	} else {
		report.Because(stage.InputChanged.About())
	}
	return report, a.key, err
}

// checkRobot keeps a name that no one chose from putting two robots' data in one history.
func (a *analysis) checkRobot(tx *db.Tx) error {
	var before ProfileParams
	current, err := tx.Current(db.RunName, a.name)
	if err != nil || current.IsZero() || !a.unnamed {
		return err
	}
	header, err := tx.LoadHeader(current.ID)
	if err != nil {
		return err
	}
	json.Unmarshal(header.Params, &before) // it need not be a profile
	if was, is := before.Conditions.Robot, a.params.Conditions.Robot; was != is && was != "" && is != "" {
		return fault.New("would become a new version of %s, which is of the robot %s and not %s", a.name, was, is).WithHint("Give it a name with --name")
	}
	return nil
}

func planAll(env *stage.Env, analyses []*analysis, settings episodes.Settings, cache *db.DB) (*Plan, error) {
	settings.ActionType = cmp.Or(settings.ActionType, trajectory.Position)
	for _, a := range analyses {
		if err := identify(env, a, settings, cache); err != nil {
			return nil, err
		}
	}
	return &Plan{env, cache, analyses}, nil
}

// Apply analyzes the datasets that have no profile yet, and records them all in one transaction.
func (p *Plan) Apply() (recorded []Analyzed, err error) {
	env, cache, analyses := p.env, p.cache, p.analyses
	done := map[db.Digest]*analysis{}
	for _, a := range analyses {
		if twin := done[a.key]; twin != nil {
			a.params, a.profile = twin.params, twin.profile
		} else if a.known.IsZero() {
			if err := analyze(env, a); err != nil {
				return nil, err
			}
		}
		done[a.key] = a
	}
	err = env.DB.Write(func(tx *db.Tx) error {
		for _, a := range analyses {
			saved, err := a.save(tx, cache)
			if err != nil {
				return fmt.Errorf("%s: %w", a.source.Path, err)
			}
			recorded = append(recorded, Analyzed{saved, !a.known.IsZero()})
		}
		return nil
	})
	return recorded, err
}

// identify hashes a dataset's files into its key, and looks that up.
func identify(env *stage.Env, a *analysis, settings episodes.Settings, cache *db.DB) (err error) {
	if a.files, err = statesOf(a.source); err != nil {
		return err
	}
	digest, err := hashFiles(env, a.files)
	if err != nil {
		return err
	}
	a.params.profileRecipe = profileRecipe{trajectory.Version, digest.String(), settings, trajectory.Resamples, trajectory.Seed}
	if a.key = db.KeyOf("analyze", db.JSON(a.params.profileRecipe), nil); cache == nil {
		return nil
	}
	steps, err := cache.StepsWithKey(a.key)
	if len(steps) > 0 {
		a.known = steps[0]
	}
	return err
}

func (a *analysis) save(tx *db.Tx, cache *db.DB) (saved db.Saved, err error) {
	source := filepath.ToSlash(a.source.Path)
	if a.known.IsZero() {
		if err := a.checkRobot(tx); err != nil {
			return saved, err
		}
		step := db.Step{Ref: db.Ref{Key: a.key}, Kind: "analyze", Name: a.name, Params: db.JSON(a.params), Source: source,
			Public: append([]string{"files_sha256"}, intake.PublicConditions...)}
		b := tx.NewRun(step, db.Run{Role: db.RoleProfile})
		if err := addProfile(tx, b, a.profile); err != nil {
			return saved, err
		}
		if declared := a.params.Conditions.Declared; declared > 0 {
			episodes.AddFlag(tx, b, db.Flag{Analyzer: "dataset", Metric: "episodes_present", Level: string(trajectory.Warning), Value: db.Known(float64(len(b.Members))),
				Threshold: db.Known(float64(declared))}, fmt.Sprintf("only %d of %d episodes were downloaded, and they need not be typical", len(b.Members), declared))
		}
		return b.Save()
	}
	// Within one file this copies nothing.
	step, err := transfer.NewCopier(tx, cache).Copy(a.known)
	if err == nil {
		saved.Version, saved.Renamed, err = tx.Name(db.RunName, a.name, step, source)
	}
	return saved, err
}

func addProfile(tx *db.Tx, b *db.Builder, profile *trajectory.Profile) error {
	var keys []string
	for _, e := range slices.Concat(profile.Episodes, profile.Skipped) {
		result := db.Result{Member: db.Member{Item: e.Key, Input: tx.DeclareText(e.Hash), Source: filepath.ToSlash(e.Source)}}
		if e.Fault != "" {
			result.Error = tx.StoreError(e.Fault)
		}
		if err := b.AddResult(result); err != nil {
			return err
		}
		keys = append(keys, e.Key)
	}
	for _, r := range profile.Results {
		episodes.AddSeries(b, episodes.StoredMetric(r.Metric), r, keys)
		episodes.AddFlag(tx, b, db.Flag{Analyzer: r.Analyzer, Metric: r.Name, Level: string(r.Level),
			Value: db.Known(r.Value), Threshold: db.Known(r.Threshold)}, r.Message)
	}
	return nil
}
