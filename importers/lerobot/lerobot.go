// Package lerobot streams the episodes of a LeRobot dataset, version 2 or 3.
//
// The two versions differ only in how episodes are spread over Parquet files.
// Every data file is read, and steps are grouped by what the files say.
package lerobot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"evaldb/importers/episodes"
)

// Recognise reports whether path is the folder of a dataset.
func Recognise(path string) bool {
	_, err := os.Stat(infoPath(path))
	return err == nil
}

func infoPath(root string) string { return filepath.Join(root, "meta", "info.json") }

// Files lists the files that decide a dataset's profile: info.json, then the data.
func Files(root string) ([]string, error) {
	data, err := parquetFiles(filepath.Join(root, "data"))
	return append([]string{infoPath(root)}, data...), err
}

// parquetFiles lists those under a folder, which may be absent, leaving out hidden ones.
func parquetFiles(folder string) (paths []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && strings.EqualFold(filepath.Ext(path), ".parquet"):
			paths = append(paths, filepath.Join(folder, path))
		}
		return nil
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", folder, err)
	}
	return paths, nil
}

// stretch is consecutive rows of one episode.
type stretch struct {
	episode int64
	rows    int
}

// dataFile is a Parquet file with the stretches of each of its row groups.
type dataFile struct {
	path   string
	groups [][]stretch
}

// Dataset is an open dataset.
type Dataset struct {
	root    string
	info    info
	layout  layout
	files   []dataFile
	lengths map[int64]int // by episode
}

// Open finds where each episode's steps are, and checks their counts against
// info.json. It calls progress, from any goroutine, for each file.
func Open(ctx context.Context, root string, columns episodes.Columns, progress func()) (*Dataset, error) {
	d := &Dataset{root: root, lengths: map[int64]int{}}
	paths, err := Files(root)
	if err == nil {
		d.info, err = readInfo(paths[0])
	}
	if err != nil {
		return nil, err
	}
	for _, path := range paths[1:] {
		d.files = append(d.files, dataFile{path: path})
	}
	if err := d.findLayout(columns); err != nil {
		return nil, err
	}
	if err := d.scan(ctx, progress); err != nil {
		return nil, err
	}
	return d, d.checkCounts(ctx)
}

// Describe implements episodes.Dataset.
func (d *Dataset) Describe() episodes.Description {
	description := episodes.Description{Robot: d.info.Robot, FPS: d.info.FPS, Episodes: len(d.lengths),
		ActionDims: d.layout.action.width, StateDims: d.layout.state.width}
	if names := d.info.dimensionNames(d.layout.action.name); len(names) == description.ActionDims {
		description.ActionNames = names
	}
	return description
}

// Close implements episodes.Dataset. Files are open only while they are read.
func (d *Dataset) Close() error { return nil }

func (d *Dataset) scan(ctx context.Context, progress func()) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	faults := make([]error, len(d.files))
	for i := range d.files {
		group.Go(func() error {
			if faults[i] = ctx.Err(); faults[i] == nil {
				faults[i] = d.scanFile(&d.files[i])
			}
			progress()
			return nil
		})
	}
	group.Wait()
	for i, file := range d.files {
		if faults[i] != nil {
			return faults[i]
		}
		for _, s := range slices.Concat(file.groups...) {
			d.lengths[s.episode] += s.rows
			if err := episodes.CheckLength(fmt.Sprint(s.episode), d.lengths[s.episode], d.layout.action.width+d.layout.state.width); err != nil {
				return fmt.Errorf("%s: %w", file.path, err)
			}
		}
	}
	return nil
}

func (d *Dataset) scanFile(file *dataFile) error {
	t, err := openTable(file.path)
	if err != nil {
		return err
	}
	defer t.close()
	if err := d.layout.check(t); err != nil {
		return err
	}
	file.groups = make([][]stretch, len(t.RowGroups()))
	for g := range file.groups {
		err := t.eachNumber(g, d.layout.episode, func(number float64) error {
			if number != math.Trunc(number) || math.Abs(number) > 1<<53 {
				return fmt.Errorf("%s: column %q holds %g, which is no episode number\n  Give every step a whole number there", file.path, d.layout.episode.name, number)
			}
			if last := len(file.groups[g]) - 1; last >= 0 && file.groups[g][last].episode == int64(number) {
				file.groups[g][last].rows++
			} else {
				file.groups[g] = append(file.groups[g], stretch{int64(number), 1})
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
