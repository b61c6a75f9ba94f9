package reviews

import (
	"os"
	"path/filepath"
	"unicode/utf8"

	"evaldb/db"
	"evaldb/importers/intake"
	"evaldb/internal/edits/contract"
)

// largestBeside bounds the files that are hashed on the chance that one is a source.
const largestBeside = 8 << 20

// Sources finds the texts that records are about by their hash: in the database, or beside the records.
type Sources struct {
	job     *intake.Job
	folders []string // yet to be searched
	queued  map[string]bool
	beside  map[string]string // paths, by hash
	found   map[string]found
}

type found struct {
	text     *db.Text
	document *contract.Document
}

// NewSources searches the folder of a file.
func NewSources(job *intake.Job, path string) *Sources {
	s := &Sources{job: job, queued: map[string]bool{}, beside: map[string]string{}, found: map[string]found{}}
	s.AlsoIn(filepath.Dir(path))
	return s
}

// AlsoIn adds a folder to search.
func (s *Sources) AlsoIn(folder string) {
	if !s.queued[folder] {
		s.folders, s.queued[folder] = append(s.folders, folder), true
	}
}

// Find returns a source's text, and its document unless it is nowhere to be found.
func (s *Sources) Find(hash string) (*db.Text, *contract.Document, error) {
	if f := s.found[hash]; f.document != nil || f.text != nil && len(s.folders) == 0 {
		return f.text, f.document, nil
	}
	digest, err := db.ParseDigest(hash)
	if err != nil {
		return nil, nil, err
	}
	text, content, err := s.job.Tx.FindText(digest)
	if err == nil && content.State == db.Declared {
		if raw, isBeside := s.readBeside(hash); isBeside {
			text, content = s.job.Tx.StoreText(raw), db.Content{Text: raw, State: db.Packed}
		}
	}
	f := found{text: text}
	if content.Held() {
		f.document = new(contract.NewDocument("", "", content.Text))
	}
	s.found[hash] = f
	return f.text, f.document, err
}

func (s *Sources) readBeside(hash string) (string, bool) {
	for ; len(s.folders) > 0 && s.beside[hash] == ""; s.folders = s.folders[1:] {
		entries, _ := os.ReadDir(s.folders[0])
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.Size() <= largestBeside && !s.isDatabase(info) {
				path := filepath.Join(s.folders[0], entry.Name())
				raw, _ := os.ReadFile(path)
				s.beside[contract.Hash(raw)] = path
			}
		}
	}
	raw, err := os.ReadFile(s.beside[hash])
	return string(raw), err == nil && contract.Hash(raw) == hash && utf8.Valid(raw)
}

// isDatabase keeps the open file from being read: on POSIX systems, closing it again would drop SQLite's locks.
func (s *Sources) isDatabase(file os.FileInfo) bool {
	database, err := os.Stat(s.job.Tx.Path)
	return err == nil && os.SameFile(database, file)
}
