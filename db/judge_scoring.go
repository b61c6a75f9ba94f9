package db

import (
	"cmp"

	"github.com/go-json-experiment/json"

	"evaldb/internal/content"
)

// setScoring stores the hashes of a series' settings, if it has any.
func (s *Series) setScoring(settings []content.Setting) {
	hashes := map[string]string{}
	for _, setting := range settings {
		hashes[setting.Name] = setting.Hash
	}
	if len(hashes) > 0 {
		s.scoring = string(JSON(hashes))
	}
}

// describeJudge gives a judge's series the models that served it, since a server can put another behind the same name.
func (r *Record) describeJudge() {
	var params struct {
		Models []string `json:"models"`
	}
	json.Unmarshal(r.Params, &params) // only a model's verdicts have these
	for _, s := range r.Series {
		s.setScoring(content.ServedBy(params.Models))
	}
}

// describeEarlierJudges is a step of the upgrade to format 3. A shared copy no longer names the models, and damage stays visible.
func (tx *Tx) describeEarlierJudges() error {
	steps, err := Column[int64](tx.DB, "SELECT id FROM steps WHERE kind = 'score' AND NOT withheld AND iif(json_valid(params), params -> 'models') IS NOT NULL")
	for _, step := range steps {
		r, err := tx.Load(step)
		if err != nil {
			continue // verify reports it
		}
		for _, s := range r.Series {
			s.checksum ^= s.computeChecksum()
		}
		r.describeJudge()
		for _, s := range r.Series {
			tx.Exec("UPDATE series SET scoring = ?, checksum = ? WHERE id = ?", textOrNull(s.scoring), s.checksum^s.computeChecksum(), s.ID)
		}
	}
	return cmp.Or(err, tx.Err())
}
