package materialize

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/db"
	"evaldb/internal/fault"
	"evaldb/internal/transcript"
)

type materializationIndex struct {
	MaterializationID string               `json:"materialization_id"`
	SourceDatasetID   string               `json:"source_dataset_id"`
	CreatedAt         string               `json:"created_at"`
	CanonicalVersion  string               `json:"canonical_version"`
	Adapter           transcript.AdapterID `json:"adapter"`
	AdapterConfig     map[string]bool      `json:"adapter_config"`
	EpisodeCount      int                  `json:"episode_count"`
	Episodes          []string             `json:"episodes"`
	// Files names the file of each item whose key could not be used as it is.
	Files map[string]string `json:"files,omitempty"`
}

// ToExport returns what a label stands for. An id alone stands for each dataset that it serves.
func ToExport(d *db.DB, label string) ([]db.Version, error) {
	versions, err := d.VersionsOf(db.DatasetName, label)
	if versions = slices.DeleteFunc(versions, func(v db.Version) bool { return !v.Current }); err != nil || len(versions) > 0 {
		return versions, err
	}
	version, err := d.Resolve(db.DatasetName, label)
	return []db.Version{version}, err
}

// Export writes DIR/ID/DATASET/ITEM.txt and index.json, all or nothing, and returns that folder.
// Only its owner can read it.
func Export(env *stage.Env, version db.Version, dir string, force bool) (folder string, items int, err error) {
	record, err := env.DB.LoadRows(version.ID)
	if err != nil {
		return "", 0, err
	}
	source, err := env.DB.LoadHeader(cmp.Or(record.Dataset.Source, record.Ref).ID)
	if err != nil {
		return "", 0, err
	}
	dataset := cmp.Or(version.MadeOn, source.Name)
	if record.Dataset.Source.IsZero() {
		dataset = version.Name
	}
	params := params{Adapter: transcript.Adapter{ID: transcript.None}}
	if err := json.Unmarshal(record.Params, &params); err != nil && !record.Dataset.Source.IsZero() {
		return "", 0, err
	}
	index := materializationIndex{version.Name, dataset, record.Stamp.CreatedAt, params.Version, params.Adapter.ID, nil, len(record.Members), nil, map[string]string{}}
	if adapter := params.Adapter; adapter.ID == transcript.Dialogue {
		index.AdapterConfig = map[string]bool{"anonymize_speakers": adapter.AnonymizeSpeakers, "remove_speaker_roles": adapter.RemoveSpeakerRoles}
	}
	folder = filepath.Join(dir, fileName(version.Name), fileName(dataset))
	if _, err := os.Lstat(folder); err == nil && !force {
		return "", 0, fault.New("%s already exists", folder).WithHint("Name another folder, or replace it with --force")
	}
	if err := os.MkdirAll(filepath.Dir(folder), 0o777); err != nil {
		return "", 0, err
	}
	staging, err := os.MkdirTemp(filepath.Dir(folder), ".export-")
	if err != nil {
		return "", 0, err
	}
	defer os.Remove(filepath.Dir(folder)) // only if it is left empty
	defer os.RemoveAll(staging)
	if err := writeItems(env, staging, stage.InDatasetOrder(record.Members), &index); err != nil {
		return "", 0, err
	}
	if err := os.RemoveAll(folder); err != nil {
		return "", 0, err
	}
	return folder, len(record.Members), os.Rename(staging, folder)
}

func writeItems(env *stage.Env, folder string, items []db.Member, index *materializationIndex) error {
	taken := map[string]bool{}
	textOf := func(i int) []*db.Text { return []*db.Text{items[i].Input} }
	err := env.InTextBatches(len(items), textOf, func(from int, batch [][]db.Content) error {
		for i, texts := range batch {
			key := items[from+i].Item
			if !texts[0].Held() {
				return texts[0].Absent(fmt.Sprintf("cannot export item %q: its text", key))
			}
			name := fileName(key)
			// Some file systems take two spellings for one name.
			if taken[strings.ToLower(name)] {
				name += "~" + db.HashOf(key).Short()
			}
			if taken[strings.ToLower(name)] = true; name != key {
				index.Files[key] = name + ".txt"
			}
			index.Episodes = append(index.Episodes, key)
			if err := os.WriteFile(filepath.Join(folder, name+".txt"), []byte(texts[0].Text), 0o666); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	text, err := json.Marshal(index, jsontext.WithIndent("  "), json.Deterministic(true))
	return cmp.Or(err, os.WriteFile(filepath.Join(folder, "index.json"), append(text, '\n'), 0o666))
}

// fileName spells a key as one path element that is valid on any system, so that it cannot leave its folder.
func fileName(key string) string {
	const longest = 200
	var name strings.Builder
	device := windowsDevice().MatchString(key)
	for i, r := range key {
		inside := i > 0 && i < len(key)-1
		if (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-", r) || inside && strings.ContainsRune(". ", r)) && !(device && i == 0) {
			name.WriteRune(r)
		} else {
			for _, b := range []byte(string(r)) {
				fmt.Fprintf(&name, "%%%02X", b)
			}
		}
		if name.Len() > longest {
			return name.String() + "~" + db.HashOf(key).Short()
		}
	}
	return name.String()
}

var windowsDevice = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)($|\.)`) })
