package command

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"evaldb/internal/fault"
)

// A PinnedFile must have the declared hash, with or without "sha256:".
type PinnedFile struct {
	Path   string
	SHA256 string
}

// Model pins a model's weights, directly or through a ModelPack manifest whose
// files lie beside it. What both declare must agree.
type Model struct {
	Source   string
	Revision string
	Files    []PinnedFile
	Manifest string

	sizes map[string]int64 // by path, where the manifest gives one
}

func bareHash(hash string) string { return strings.TrimPrefix(strings.ToLower(hash), "sha256:") }

func isHex(s string, digits int) bool {
	_, err := hex.DecodeString(s)
	return err == nil && len(s) == digits
}

// isMoving reports whether a revision is a label that can come to mean other
// weights. Commits, versions and dates have a digit; branch names seldom do.
func isMoving(revision string) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(revision), func(r rune) bool { return strings.ContainsRune("/-_.:@~^ ", r) }) {
		switch word {
		case "main", "master", "latest", "head", "heads", "trunk", "dev", "develop", "stable", "nightly", "current", "pr", "x":
			return true
		}
	}
	return !strings.ContainsAny(revision, "0123456789") && !isHex(revision, 40)
}

// resolveModel fills p.model from the declarations alone.
func (p *Program) resolveModel() error {
	if p.spec.Model == nil {
		return nil
	}
	var faults []error
	complain := func(format string, args ...any) { faults = append(faults, fmt.Errorf(format, args...)) }
	if p.spec.RuntimeLock == nil {
		complain("a backend with a model needs a runtime_lock\n  Add one, such as: runtime_lock: {path: uv.lock, sha256: ...}")
	}
	model := *p.spec.Model
	if model.Manifest != "" {
		if err := p.mergeManifest(&model); err != nil {
			return errors.Join(append(faults, err)...)
		}
		p.spec.Model = &model // so that the run's settings name the source and revision that the manifest gives
	}
	if model.Revision == "" {
		complain("the model has no revision\n  Add the commit or fixed version that its files come from")
	} else if isMoving(model.Revision) {
		complain("model revision %q is a moving label\n  Give the commit or fixed version that it points to now", model.Revision)
	}
	if len(model.Files) == 0 {
		complain("the model has no file hashes\n  Add files: [{path: ..., sha256: ...}], or a manifest")
	}
	p.model = Model{Source: model.Source, Revision: model.Revision, sizes: model.sizes}
	for _, declared := range model.Files {
		file := PinnedFile{Path: p.name(declared.Path), SHA256: bareHash(declared.SHA256)}
		switch {
		case slices.Contains(p.model.Files, file):
			continue
		case !isHex(file.SHA256, 64):
			complain("model file %s needs a sha256 of 64 hex digits\n  Get it with: sha256sum %[1]s", file.Path)
		case p.isModelFile(file.Path):
			complain("model file %s is declared with two different hashes\n  Keep the one that is right", file.Path)
		}
		p.model.Files = append(p.model.Files, file)
	}
	return errors.Join(faults...)
}

func (p *Program) isModelFile(name string) bool {
	return slices.ContainsFunc(p.model.Files, func(f PinnedFile) bool { return f.Path == name })
}

func (p *Program) checkRuntimeLock() error {
	lock := p.spec.RuntimeLock
	if lock == nil {
		return nil
	}
	name := p.name(lock.Path)
	if err := p.add(name, nil); err != nil {
		return fmt.Errorf("runtime lock: %w", err)
	}
	switch file, ok := p.files[name]; {
	case !ok:
		return fault.New("runtime lock %s is not a file", name).
			WithHint("Name the file that pins the program's packages, such as uv.lock")
	case lock.SHA256 == "":
		return fault.New("runtime lock %s has no sha256", name).WithHint("To pin it as it is now, add sha256: %s", file.sha256)
	case file.sha256 != bareHash(lock.SHA256):
		return hashMismatch("runtime lock", name, file.sha256, bareHash(lock.SHA256))
	}
	return nil
}

// checkModelFiles compares the wanted model files with their declared hashes.
func (p *Program) checkModelFiles(wanted func(path string) bool) error {
	var faults []error
	for _, file := range p.model.Files {
		if !wanted(p.locate(file.Path)) {
			continue
		}
		hash, size, err := hashFile(p.locate(file.Path))
		if err != nil {
			faults = append(faults, fmt.Errorf("model file: %w", unreadable(file.Path, err)))
		} else if hash != file.SHA256 {
			faults = append(faults, hashMismatch("model file", file.Path, hash, file.SHA256))
		} else if declared, ok := p.model.sizes[file.Path]; ok && declared != size {
			faults = append(faults, fault.New("model file %s has %d bytes, but the manifest declares %d", file.Path, size, declared).
				WithHint("Correct the manifest"))
		}
	}
	return errors.Join(faults...)
}

func hashMismatch(kind, name, actual, declared string) error {
	return fault.New("%s %s has sha256 %s, but %s is declared", kind, name, actual, declared).
		WithHint("Restore the file or, if the change is meant, declare the new hash")
}
