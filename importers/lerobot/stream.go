package lerobot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"evaldb/importers/episodes"
	"evaldb/internal/trajectory"
)

// pass is one reading of all episodes.
type pass struct {
	*Dataset
	ctx     context.Context
	workers *errgroup.Group
	visit   func(*trajectory.Episode) error
	spare   sync.Pool // of episodes

	mutex   sync.Mutex
	partial map[int64]*gathered // episodes whose rows are not all in one stretch
}

// gathered is the stretches of an episode that have been read so far.
type gathered struct {
	trajectory.Episode
	paths []string
}

// Each implements episodes.Dataset. Row groups are read in parallel, and only
// the episodes being visited, or not yet complete, are in memory.
func (d *Dataset) Each(ctx context.Context, visit func(*trajectory.Episode) error) error {
	p := &pass{Dataset: d, visit: visit, partial: map[int64]*gathered{}}
	p.spare.New = func() any { return &trajectory.Episode{} }
	p.workers, p.ctx = errgroup.WithContext(ctx)
	p.workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, g := range d.groups {
		if p.ctx.Err() != nil {
			break
		}
		p.workers.Go(func() error { return p.readGroup(g) })
	}
	return cmp.Or(p.workers.Wait(), ctx.Err())
}

func valuesOf(e *trajectory.Episode) []*[]float64 {
	return []*[]float64{&e.Frames, &e.Times, &e.Actions, &e.States}
}

func (p *pass) readGroup(g rowGroup) error {
	file, err := os.Open(g.path)
	if err != nil {
		return err
	}
	defer file.Close()
	cursors := make([]*cursor, len(g.chunks))
	for i, c := range g.chunks {
		cursors[i] = openCursor(file, c)
		defer cursors[i].close()
	}
	for i, s := range g.stretches {
		if err := p.ctx.Err(); err != nil {
			return err
		}
		e, last := p.spare.Get().(*trajectory.Episode), i == len(g.stretches)-1
		e.Key, e.Source = strconv.FormatInt(s.episode, 10), g.path
		for column, values := range valuesOf(e)[:len(cursors)] {
			c := cursors[column]
			*values = slices.Grow((*values)[:0], s.rows*c.field.width)[:s.rows*c.field.width]
			err := c.read(*values)
			if err == nil && last {
				err = c.end()
			}
			if err != nil {
				return locate(err, g.stretches)
			}
		}
		// An idle worker takes the episode, so that one large row group uses all cores too.
		deliver := func() error { return p.deliver(e, s) }
		if last || !p.workers.TryGo(deliver) {
			if err := deliver(); err != nil {
				return err
			}
		}
	}
	return nil
}

// locate names the episode of a ragged row.
func locate(err error, stretches []stretch) error {
	if ragged, ok := errors.AsType[*raggedError](err); ok {
		row := ragged.row
		for _, s := range stretches {
			if row < int64(s.rows) {
				return ragged.at(fmt.Sprintf("episode %d, step %d", s.episode, row))
			}
			row -= int64(s.rows)
		}
	}
	return err
}

// deliver visits the episode of a stretch once all of its rows are read.
func (p *pass) deliver(e *trajectory.Episode, s stretch) error {
	defer p.spare.Put(e)
	if s.rows < p.lengths[s.episode] {
		if e = p.gather(e, s.episode); e == nil {
			return nil
		}
	}
	if err := episodes.SortByFrame(e); err != nil {
		return err
	}
	if p.layout.frame.name == p.layout.time.name { // the steps have no numbers, and go by their times
		for i := range e.Frames {
			e.Frames[i] = float64(i)
		}
	}
	return p.visit(e)
}

// gather adds a part to its episode, and returns the episode if that completes it.
func (p *pass) gather(part *trajectory.Episode, episode int64) *trajectory.Episode {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	g := p.partial[episode]
	if g == nil {
		g = &gathered{}
		p.partial[episode] = g
	}
	for i, values := range valuesOf(&g.Episode) {
		*values = append(*values, *valuesOf(part)[i]...)
	}
	if !slices.Contains(g.paths, part.Source) {
		g.paths = append(g.paths, part.Source)
	}
	if len(g.Frames) < p.lengths[episode] {
		return nil
	}
	delete(p.partial, episode)
	slices.Sort(g.paths)
	g.Key, g.Source = part.Key, strings.Join(g.paths, " and ")
	return &g.Episode
}
