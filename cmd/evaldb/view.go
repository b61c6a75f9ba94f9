package main

import (
	"errors"
	"fmt"
	"hash/crc32"
	"net"
	"os"
	"path/filepath"

	webbrowser "github.com/cli/browser"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/render"
	"evaldb/cmd/evaldb/internal/web"
	"evaldb/internal/fault"
)

type viewCmd struct {
	Port      uint16 `help:"The port to listen on. The default follows from the file's path, or is any that is free." placeholder:"N"`
	NoBrowser bool   `help:"Only print the address."`
	labellerFlag
}

func (*viewCmd) Help() string {
	return `It serves this machine alone, to whoever has the address that it prints, until you press Ctrl-C. Other commands can write to the file meanwhile.

Examples:
  evaldb view
  evaldb view --db theirs.db.zst --port 8080 --no-browser`
}

func (c *viewCmd) Run(a *app) (err error) {
	pool, err := ask.OpenPool(a.ctx, a.path, a.options("."))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pool.Close()) }()
	listener, err := c.listen(a.path)
	if err != nil {
		return fault.New("cannot listen on port %d: %w", c.Port, errors.Unwrap(err)).WithHint("Choose another with --port, or leave that out")
	}
	viewer := web.NewViewer(pool, a.path, c.labeller(), listener, note)
	fmt.Fprintln(a.out.To, viewer.Address())
	note("serving until you press Ctrl-C")
	if !c.NoBrowser {
		webbrowser.Stdout = os.Stderr
		go func() {
			if webbrowser.OpenURL(viewer.OneTimeAddress()) != nil {
				note("no browser could be started: open the address above")
			}
		}()
	}
	err = viewer.Serve(a.ctx)
	if decided := viewer.Decided(); decided > 0 {
		notef("saved %s; to update outcomes and metrics, run evaldb score", render.Count(decided, "decision"))
	}
	return err
}

// listen prefers one port for each file, so that an open tab finds the viewer again after a restart.
func (c *viewCmd) listen(path string) (net.Listener, error) {
	if whole, err := filepath.Abs(path); err == nil && c.Port == 0 {
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", 20000+crc32.ChecksumIEEE([]byte(whole))%10000)); err == nil {
			return listener, nil
		}
	}
	return net.Listen("tcp", fmt.Sprint("127.0.0.1:", c.Port))
}
