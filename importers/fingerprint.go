package importers

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"evaldb/db"
	"evaldb/importers/intake"
)

// selfContained lists the formats that read nothing but their path and the dataset that --on names.
var selfContained = []string{"table", "textdir", "lines", "m2"}

// ReadsElsewhere reports whether an import's result may depend on other files or records as well.
func ReadsElsewhere(options intake.Options, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		_, format, err := recognise(options, path)
		return err != nil || !slices.Contains(selfContained, format.Name)
	})
}

// Fingerprint hashes the options of an import, the bytes under its paths and
// the build that would read them. That takes a small part of the import's time,
// and fixes its result unless it ReadsElsewhere.
func Fingerprint(options intake.Options, paths []string) (db.Digest, error) {
	executable, err := os.Executable()
	if err != nil {
		return db.Digest{}, err
	}
	build, err := os.Stat(executable)
	if err != nil {
		return db.Digest{}, err
	}
	parts := []string{fmt.Sprint(build.Size(), build.ModTime().UnixNano()), string(db.JSON(options))}
	buffer := make([]byte, 64<<10)
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return db.Digest{}, err
		}
		parts = append(parts, path, intake.NameOf(intake.Source{Path: path, Info: info}))
		files := []string{""}
		if info.IsDir() {
			folder, err := intake.ListFolder(path)
			if err != nil {
				return db.Digest{}, err
			}
			parts, files = append(parts, fmt.Sprintf("%q", folder)), slices.Concat(folder.Documents, folder.Tables)
			if options.From != "" { // otherwise they are skipped, and may be hours of video
				files = append(files, folder.Others...)
			}
		} else if !info.Mode().IsRegular() {
			return db.Digest{}, fmt.Errorf("%s: is a pipe or device", path)
		}
		for _, name := range files {
			hash, err := hashFile(filepath.Join(path, name), buffer)
			if err != nil {
				return db.Digest{}, err
			}
			parts = append(parts, hash)
		}
	}
	return db.HashOf(parts...), nil
}

func hashFile(path string, buffer []byte) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	// Without the wrapper, the file would copy itself through a new buffer.
	_, err = io.CopyBuffer(hash, struct{ io.Reader }{file}, buffer)
	return string(hash.Sum(nil)), err
}
