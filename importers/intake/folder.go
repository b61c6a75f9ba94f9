package intake

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"evaldb/internal/textfile"
	"evaldb/internal/transcript"
)

var (
	documentExtensions = []string{".txt", ".text", ".md", ".markdown", ".mdx", ".rst", ".adoc", ".tex", ".html", ".htm", ".vtt", ".srt"}
	tableExtensions    = []string{".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".traj"}
)

// Extension returns a name's extension in lower case, looking past .gz and .zst.
func Extension(name string) string {
	return path.Ext(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), ".gz"), ".zst"))
}

// IsDocumentName reports whether a file is named as a document.
func IsDocumentName(name string) bool { return slices.Contains(documentExtensions, Extension(name)) }

// IsTableName reports whether a file is named as a table.
func IsTableName(name string) bool { return slices.Contains(tableExtensions, Extension(name)) }

// Folder sorts the files under a folder, by their relative paths with slashes.
type Folder struct {
	Documents, Tables, Others []string
	// Hidden also holds lock files, and links to anything but a file within the folder.
	Hidden []string
}

// ListFolder walks a folder.
func ListFolder(folder string) (f Folder, err error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return f, err
	}
	defer root.Close()
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".") || strings.HasPrefix(entry.Name(), "~$") || entry.Name() == "__MACOSX"
		if !entry.IsDir() && !entry.Type().IsRegular() {
			info, err := root.Stat(name)
			hidden = hidden || err != nil || !info.Mode().IsRegular()
		}
		switch {
		case hidden:
			if f.Hidden = append(f.Hidden, name); entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir():
		case IsTableName(name):
			f.Tables = append(f.Tables, name)
		case IsDocumentName(name):
			f.Documents = append(f.Documents, name)
		default:
			f.Others = append(f.Others, name)
		}
		return nil
	})
	f.setReadmeAside()
	f.takeTranscripts(folder)
	return f, err
}

// IsTimedTranscript recognises a file of subtitles, or of timed segments in JSON.
func IsTimedTranscript(source Source) bool {
	head := strings.TrimSpace(source.Head)
	if strings.HasPrefix(head, "{") && (strings.Contains(head, `"segments"`) || strings.Contains(head, `"transcription"`) || strings.Contains(head[:min(len(head), 20)], `"text"`)) {
		whole, err := textfile.Read(source.Path)
		if err != nil { // if it is a transcript in another encoding, importing it says so
			raw, _ := textfile.ReadBytes(source.Path)
			whole = strings.ToValidUTF8(string(raw), "?")
		}
		head = whole
	}
	return transcript.IsTimed(head)
}

// takeTranscripts counts a transcript in JSON among the documents, unless it is there in another form too.
func (f *Folder) takeTranscripts(folder string) {
	stems := map[string]bool{}
	for _, name := range f.Documents {
		stems[strings.TrimSuffix(name, path.Ext(name))] = true
	}
	f.Tables = slices.DeleteFunc(f.Tables, func(name string) bool {
		if Extension(name) != ".json" || stems[strings.TrimSuffix(name, path.Ext(name))] {
			return false
		}
		source, err := NewSource(filepath.Join(folder, name))
		if err != nil || !IsTimedTranscript(source) {
			return false
		}
		f.Documents = append(f.Documents, name)
		return true
	})
}

// setReadmeAside keeps a folder's README among its documents only in a corpus of Markdown pages.
func (f *Folder) setReadmeAside() {
	i := slices.IndexFunc(f.Documents, func(name string) bool { return strings.HasPrefix(strings.ToLower(name), "readme.") })
	if i >= 0 && !slices.ContainsFunc(f.Documents, func(name string) bool { return name != f.Documents[i] && Extension(name) == ".md" }) {
		f.Others, f.Documents = append(f.Others, f.Documents[i]), slices.Delete(f.Documents, i, i+1)
	}
}

// Leaning is above zero for a folder mostly of documents, and below for one
// mostly of tables. A .json file beside documents is taken to describe one.
func (f Folder) Leaning() int {
	leaning := len(f.Documents)
	for _, name := range f.Tables {
		if len(f.Documents) == 0 || Extension(name) != ".json" {
			leaning--
		}
	}
	return leaning
}

// SkipFiles tells the user of files in a folder that were left out.
func (j *Job) SkipFiles(folder, why string, names []string) {
	if len(names) > 0 {
		j.Note("%s: skipped %s (%s)", folder, Some(names), why)
	}
}
