// Package lerobot streams the episodes of a LeRobot dataset, version 2 or 3.
//
// The two versions differ only in how episodes are spread over Parquet files.
// Steps are grouped by what the files say.
package lerobot

import (
	"cmp"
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
	"evaldb/importers/intake"
	"evaldb/internal/fault"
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

// rowGroup is where some steps are, and whose they are.
type rowGroup struct {
	path      string
	chunks    []chunk // as in layout.steps
	stretches []stretch
}

// Dataset is an open dataset.
type Dataset struct {
	root    string
	info    info
	layout  layout
	groups  []rowGroup
	lengths map[int64]int // by episode
	strays  []string
}

// Open finds where each episode's steps are in a dataset's folder or in one Parquet file. It checks
// a folder's counts against info.json. It calls progress, from any goroutine, for each file.
func Open(ctx context.Context, root string, columns episodes.Columns, progress func()) (*Dataset, error) {
	d := &Dataset{root: root}
	if !Recognise(root) {
		return d, d.scan(ctx, []string{root}, columns, progress)
	}
	paths, err := Files(root)
	if err == nil {
		d.info, err = readInfo(paths[0])
	}
	if err != nil {
		return nil, err
	}
	if err = d.scan(ctx, paths[1:], columns, progress); err == nil && d.isAsDeclared() {
		return d, nil
	}
	if own, strays := d.withoutStrays(paths[1:]); len(own) > 0 && len(strays) > 0 {
		d.strays, err = strays, d.scan(ctx, own, columns, progress)
	}
	if err != nil {
		return nil, err
	}
	return d, d.checkCounts(ctx)
}

// IsParquet recognises a Parquet file.
func IsParquet(source intake.Source) bool { return strings.HasPrefix(source.Head, "PAR1") }

// IsStepFile recognises one that has a column of actions.
func IsStepFile(source intake.Source, columns episodes.Columns) bool {
	return IsParquet(source) && new(Dataset).findLayout([]string{source.Path}, columns) == nil
}

// Describe implements episodes.Dataset.
func (d *Dataset) Describe() episodes.Description {
	description := episodes.Description{Robot: d.info.Robot, FPS: d.info.FPS, Episodes: len(d.lengths),
		ActionDims: d.layout.action.width, StateDims: d.layout.state.width, Strays: d.strays}
	if d.info.Episodes != nil && *d.info.Episodes > len(d.lengths) {
		description.Declared = *d.info.Episodes
	}
	if names := d.info.dimensionNames(d.layout.action.name); len(names) == description.ActionDims {
		description.ActionNames = names
	}
	return description
}

// Close implements episodes.Dataset. Files are open only while they are read.
func (d *Dataset) Close() error { return nil }

func (d *Dataset) scan(ctx context.Context, paths []string, columns episodes.Columns, progress func()) error {
	if err := d.findLayout(paths, columns); err != nil {
		return err
	}
	d.lengths = map[int64]int{}
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	groups, faults := make([][]rowGroup, len(paths)), make([]error, len(paths))
	for i, path := range paths {
		workers.Go(func() error {
			if faults[i] = ctx.Err(); faults[i] == nil {
				groups[i], faults[i] = d.scanFile(path)
			}
			progress()
			return nil
		})
	}
	workers.Wait()
	if err := cmp.Or(faults...); err != nil {
		return err
	}
	d.groups = slices.Concat(groups...)
	for _, g := range d.groups {
		for _, s := range g.stretches {
			d.lengths[s.episode] += s.rows
			if err := episodes.CheckLength(fmt.Sprint(s.episode), d.lengths[s.episode], d.layout.action.width+d.layout.state.width); err != nil {
				return fmt.Errorf("%s: %w", g.path, err)
			}
		}
	}
	return nil
}

func (d *Dataset) scanFile(path string) (groups []rowGroup, err error) {
	t, err := openTable(path)
	if err != nil {
		return nil, err
	}
	defer t.close()
	for i, stored := range t.RowGroups() {
		if stored.NumRows() <= 0 {
			continue
		}
		g := rowGroup{path: path}
		for _, f := range d.layout.steps() {
			c, err := t.chunk(i, f)
			if err != nil {
				return nil, err
			}
			g.chunks = append(g.chunks, c)
		}
		if err := t.eachNumber(i, d.layout.episode, g.addRow); err != nil {
			return nil, err
		}
		groups = append(groups, g)
	}
	return groups, nil
}

func (g *rowGroup) addRow(episode float64) error {
	if episode != math.Trunc(episode) || math.Abs(episode) > 1<<53 {
		return fault.At(g.path, "%g is no episode number", episode).
			WithHint("Give every step a whole one, or name the right column with --episode-column")
	}
	if last := len(g.stretches) - 1; last >= 0 && g.stretches[last].episode == int64(episode) {
		g.stretches[last].rows++
	} else {
		g.stretches = append(g.stretches, stretch{int64(episode), 1})
	}
	return nil
}
