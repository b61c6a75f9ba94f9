package command

import (
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"evaldb/db"
	"evaldb/internal/fault"
	"evaldb/internal/filehash"
)

const maxProjectFiles = 100_000

var errTooManyFiles = fault.New("the folders that the backend names hold more than %d files", maxProjectFiles).
	WithHint("Name only what the program reads, list the rest under ignore, and pin installed packages with runtime_lock")

type projectFile struct {
	sha256 string
	mode   fs.FileMode
	// inPlace is set for a file that the program reaches by its own path, and so needs no copy of.
	inPlace bool
}

// name is the slash-separated path from Dir, which labels a file and places it in the scratch folder.
// An absolute path outside the project stays as it is: the program reads that file in place.
func (p *Program) name(declared string) string {
	if p.isOutside(declared) {
		return filepath.Clean(declared)
	}
	if rel, err := filepath.Rel(p.spec.Dir, p.locate(declared)); err == nil {
		return filepath.ToSlash(rel)
	}
	return declared
}

func (p *Program) isOutside(path string) bool {
	return filepath.IsAbs(path) && !within(p.spec.Root, path) && !within(p.spec.Dir, path)
}

func (p *Program) locate(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.spec.Dir, name)
}

func within(folder, path string) bool {
	rel, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rel)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// splitOption separates "--config=" from "a.yaml".
func splitOption(arg string) (option, value string) {
	if i := strings.IndexByte(arg, '='); i >= 0 && arg[0] == '-' {
		return arg[:i+1], arg[i+1:]
	}
	return "", arg
}

// collectFiles hashes the deps and whatever project files the command names.
func (p *Program) collectFiles() error {
	p.args = p.arguments()
	var faults []error
	for i, arg := range p.args {
		option, value := splitOption(arg)
		location := p.locate(value)
		inProject := !p.isOutside(value)
		if inProject && filepath.IsAbs(value) {
			value = "./" + p.name(value)
			p.args[i] = option + value
		}
		if i == 0 {
			// A virtual environment works only where it was made, and is what runtime_lock describes.
			p.external = !inProject || filepath.Base(value) == value && !p.isOwnProgram(value) || isInstalled(value, location)
			if p.external {
				continue
			}
			p.args[0] = "./" + p.name(value)
		} else if !inProject || !exists(location) || within(location, p.spec.Dir) {
			continue // "." and ".." would declare the whole project
		}
		faults = append(faults, p.add(p.name(value), nil))
	}
	for _, dep := range p.spec.Deps {
		faults = append(faults, p.add(p.name(dep), nil))
	}
	if program, err := p.findProgram(); err == nil && p.external && within(p.spec.Root, program) && !isInstalled(program, program) {
		faults = append(faults, p.add(p.name(program), nil)) // PATH leads into the project
	}
	faults = append(faults, p.addNamedFiles())
	return errors.Join(faults...)
}

// isOwnProgram reports whether a bare program name means an executable beside the config.
func (p *Program) isOwnProgram(name string) bool {
	info, err := os.Stat(p.locate(name))
	return err == nil && info.Mode().IsRegular() && (info.Mode()&0o111 != 0 || filepath.Ext(name) != "")
}

// isInstalled recognises a program in a virtual environment, even one that this machine lacks.
func isInstalled(declared, location string) bool {
	environment := filepath.Dir(filepath.Dir(location))
	name := filepath.Base(environment)
	return filepath.Base(declared) != declared && (name == ".venv" || name == "venv" ||
		exists(filepath.Join(environment, "pyvenv.cfg")) || exists(filepath.Join(environment, "conda-meta")))
}

// isClutter reports whether a folder's entry is left out of both the hash and the copy.
func (p *Program) isClutter(name string) bool {
	switch path.Base(name) {
	case ".git", ".DS_Store", "Thumbs.db", "desktop.ini", "__pycache__", ".ipynb_checkpoints",
		".mypy_cache", ".pytest_cache", ".ruff_cache", ".venv", "evaldb.lock":
		return true
	}
	suffix, ok := strings.CutPrefix(p.locate(name), p.spec.Database)
	return ok && (slices.Contains([]string{"", "-wal", "-shm", "-journal"}, suffix) || p.spec.Database != "" && strings.HasPrefix(suffix, db.TurnSuffix))
}

// add hashes a file, or all files under a folder. Links are followed, since a
// program would read through them.
func (p *Program) add(name string, ancestors []fs.FileInfo) error {
	if _, done := p.files[name]; done || p.isModelFile(name) || p.isIgnored(name) {
		return nil
	}
	if len(p.files)+len(p.folders) >= maxProjectFiles {
		return errTooManyFiles
	}
	info, err := os.Stat(p.locate(name))
	if err != nil {
		return unreadable(name, err)
	}
	if !info.IsDir() && !info.Mode().IsRegular() && len(ancestors) > 0 {
		return nil // a socket or pipe in a folder has no content
	} else if !info.IsDir() {
		hash, _, err := hashFile(p.locate(name))
		if err != nil {
			return unreadable(name, err)
		}
		p.files[name] = projectFile{sha256: hash, mode: info.Mode().Perm()}
		return nil
	}
	if slices.ContainsFunc(ancestors, func(a fs.FileInfo) bool { return os.SameFile(a, info) }) {
		return fault.New("%s links back to a folder that holds it", name).
			WithHint("Remove the link, or declare the files one by one")
	}
	entries, err := os.ReadDir(p.locate(name))
	if err != nil {
		return unreadable(name, err)
	}
	p.folders = append(p.folders, name)
	for _, entry := range entries {
		if child := p.name(path.Join(name, entry.Name())); !p.isClutter(child) {
			if err := p.add(child, append(ancestors, info)); err != nil {
				return err
			}
		}
	}
	return nil
}

func unreadable(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fault.New("cannot read %s: %w", name, err).WithHint("Paths are relative to the config file that holds them")
}

func hashFile(path string) (hash string, size int64, err error) {
	sum, size, err := filehash.Sum(path)
	return hex.EncodeToString(sum), size, err
}

func copyHashing(to io.Writer, path string) (hash string, size int64, err error) {
	sum, size, err := filehash.Copy(to, path)
	return hex.EncodeToString(sum), size, err
}
