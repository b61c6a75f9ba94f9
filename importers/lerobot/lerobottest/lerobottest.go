// Package lerobottest writes LeRobot datasets, for tests.
package lerobottest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/parquet-go/parquet-go"

	"evaldb/internal/trajectory"
)

// Row is a step as LeRobot stores it.
type Row struct {
	Episode int64     `parquet:"episode_index"`
	Frame   int64     `parquet:"frame_index"`
	Time    float32   `parquet:"timestamp"`
	Action  []float32 `parquet:"action,list"`
	State   []float32 `parquet:"observation.state,list"`
}

// Rows returns the steps of an episode whose key is a number.
func Rows(e *trajectory.Episode) (rows []Row) {
	number, _ := strconv.ParseInt(e.Key, 10, 64)
	narrow := func(values []float64, step int) (vector []float32) {
		width := len(values) / len(e.Times)
		for _, value := range values[step*width:][:width] {
			vector = append(vector, float32(value))
		}
		return vector
	}
	for step, time := range e.Times {
		rows = append(rows, Row{number, int64(e.Frames[step]), float32(time), narrow(e.Actions, step), narrow(e.States, step)})
	}
	return rows
}

// EpisodePath returns where version 2 keeps an episode.
func EpisodePath(root string, episode int64) string {
	return filepath.Join(root, "data", "chunk-000", fmt.Sprintf("episode_%06d.parquet", episode))
}

// WriteRows writes a Parquet file.
func WriteRows[T any](t testing.TB, path string, rows []T, options ...parquet.WriterOption) {
	t.Helper()
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), parquet.WriteFile(path, rows, options...)); err != nil {
		t.Fatal(err)
	}
}

// WriteInfo writes meta/info.json for a dataset at 30 fps. more is further members, each followed by a comma.
func WriteInfo(t testing.TB, root string, episodes, frames int, more string) {
	t.Helper()
	info := fmt.Appendf(nil, `{%s "codebase_version": "v2.1", "fps": 30, "total_episodes": %d, "total_frames": %d, "chunks_size": 1000,
		"data_path": "data/chunk-{episode_chunk:03d}/episode_{episode_index:06d}.parquet"}`, more, episodes, frames)
	meta := filepath.Join(root, "meta")
	if err := cmp.Or(os.MkdirAll(meta, 0o777), os.WriteFile(filepath.Join(meta, "info.json"), info, 0o666)); err != nil {
		t.Fatal(err)
	}
}

// Write writes a whole dataset with a file an episode. more is as for WriteInfo.
func Write(t testing.TB, root string, episodes []*trajectory.Episode, more string) {
	t.Helper()
	frames := 0
	for _, e := range episodes {
		rows := Rows(e)
		WriteRows(t, EpisodePath(root, rows[0].Episode), rows)
		frames += len(rows)
	}
	WriteInfo(t, root, len(episodes), frames, more)
}
