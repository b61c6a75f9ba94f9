//go:build unix

package main

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestCtrlCEndsAQueryThatHasGivenRows(t *testing.T) {
	p := newProject(t)
	// Its first rows fill the output buffer, and then it searches for ever.
	const endless = "with recursive c (x) as (select 1 union all select x + 1 from c) select hex(zeroblob(40000)) from c where x = 1"
	for name, content := range map[string]string{"a.csv": "id,score\na,1\n", "endless.sql": endless} {
		if err := os.WriteFile(filepath.Join(p.dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	p.run("import", "a.csv")
	for _, args := range [][]string{{"sql", endless}, {"query", "endless.sql"}} {
		cmd := p.command(append(args, "--format", "csv")...)
		rows, err := cmd.StdoutPipe()
		if err == nil {
			err = cmd.Start()
		}
		if err != nil {
			t.Fatal(err)
		}
		if _, err := io.ReadFull(rows, make([]byte, 1<<16)); err != nil {
			t.Fatal(err)
		}
		cmd.Process.Signal(os.Interrupt)
		io.Copy(io.Discard, rows)
		if status := exitStatus(cmd.Wait()); status != statusError {
			t.Errorf("%s: exit status %d, want %d", args[0], status, statusError)
		}
	}
}
