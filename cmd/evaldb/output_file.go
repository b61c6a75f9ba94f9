package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// checkOutput refuses a path that must not be written: the database, or without --force anything that exists.
func (f forceFlag) checkOutput(a *app, path string) error {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case isSameFile(path, a.path):
		return fmt.Errorf("%s is the database itself\n  Name another file", path)
	case !info.Mode().IsRegular() && info.Mode()&fs.ModeSymlink == 0:
		return fmt.Errorf("%s is a folder or device\n  Name a file", path)
	case !f.Force:
		return fmt.Errorf("%s already exists\n  Name another, or replace it with --force", path)
	}
	return nil
}

func isSameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// stagedFiles are written beside their paths, and take their places only once all are complete.
type stagedFiles map[string]string

func (s stagedFiles) stage(path string, write func(io.Writer) error) error {
	partial := filepath.Join(filepath.Dir(path), ".evaldb-partial-"+rand.Text()[:8])
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return fmt.Errorf("%s: cannot write it: %w\n  Check that its folder exists and can be written to", path, errors.Unwrap(err))
	}
	s[path] = partial
	return cmp.Or(write(file), file.Sync(), file.Close())
}

func (s stagedFiles) publish() error {
	for path, partial := range s {
		if err := os.Rename(partial, path); err != nil {
			return err
		}
		delete(s, path)
	}
	return nil
}

func (s stagedFiles) discard() {
	for _, partial := range s {
		os.Remove(partial)
	}
}
