package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/term"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/cmd/evaldb/internal/render"
	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/cmd/evaldb/internal/stage/label"
	"evaldb/db"
	"evaldb/db/transfer"
	"evaldb/internal/git"
	"evaldb/internal/secrets"
	"evaldb/internal/tabular"
)

// app is what every command works with.
type app struct {
	ctx    context.Context
	path   string
	out    render.Output
	opened []*db.DB
	// written is the file that the command recorded in, if any.
	written *db.DB
	budget  backend.Budget
}

// note tells the user something on standard error. It is wrapped only on a terminal, so that logs can be searched.
func note(message string) {
	message = "evaldb: " + render.Plain(secrets.FromText(message))
	if columns, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && columns > 0 {
		message = render.Message(message, columns)
	}
	fmt.Fprintln(os.Stderr, message)
}

func notef(format string, args ...any) { note(fmt.Sprintf(format, args...)) }

// options stamp steps with the Git state of a folder.
func (a *app) options(dir string) db.Options {
	stamp := sync.OnceValue(func() db.Stamp {
		// What evaldb itself writes does not make a result less reproducible.
		name := filepath.Base(a.path)
		commit, dirty := git.State(dir, name, name+"-journal", name+db.TurnSuffix+"*", "evaldb.lock", ".gitignore", ".DS_Store")
		return db.Stamp{Version: version(), GitCommit: commit, GitDirty: sql.Null[bool]{V: dirty && commit != "", Valid: commit != ""}}
	})
	return db.Options{Note: note, Stamp: stamp, Settle: transfer.Settle, Holding: limitGarbage, AtRevision: ask.Lock{Database: a.path}.At}
}

// keep has a file closed when the command ends.
func (a *app) keep(d *db.DB, err error) (*db.DB, error) {
	if err == nil {
		a.opened = append(a.opened, d)
	}
	return d, err
}

// read opens the database for phase 2.
func (a *app) read() (*db.DB, error) {
	return a.keep(db.Open(a.ctx, a.path, db.ReadOnly, a.options(".")))
}

// record opens the database for phase 1.
func (a *app) record(access db.Access) (*stage.Env, error) {
	d, err := a.keep(db.Open(a.ctx, a.path, access, a.options(".")))
	a.written = d
	return a.env(d), err
}

// recordProject opens the database for the project in a folder. Every pass is recorded, so Git is asked meanwhile.
func (a *app) recordProject(dir string) (*stage.Env, error) {
	options := a.options(dir)
	go options.Stamp()
	d, err := a.keep(db.Open(a.ctx, a.path, db.CreateOrWrite, options))
	a.written = d
	return a.env(d), err
}

func (a *app) env(d *db.DB) *stage.Env {
	return &stage.Env{Ctx: a.ctx, DB: d, Note: note, Budget: &a.budget,
		StartProgress: func(label string, total int) stage.Progress {
			return render.StartProgress(label, total).With(a.budget.String)
		}}
}

func (a *app) close() (err error) {
	if spent := a.budget.String(); spent != "" {
		note(spent)
	}
	if a.written != nil && a.ctx.Err() == nil {
		err = label.Tally(a.written)
	}
	for _, d := range a.opened {
		err = errors.Join(err, d.Close())
		if _, missing := os.Stat(d.Path); d.Created && missing == nil {
			err = errors.Join(err, keepOutOfGit(d.Path, "-journal"))
		}
	}
	return err
}

// keepOutOfGit adds a file that holds private text to .gitignore, with any that are named like it but for a suffix.
func keepOutOfGit(path string, suffixes ...string) error {
	dir, name := filepath.Dir(path), filepath.Base(path)
	if !git.WouldTrack(dir, name) {
		return nil
	}
	ignoreFile := filepath.Join(dir, ".gitignore")
	rules, _ := os.ReadFile(ignoreFile)
	if len(rules) > 0 && rules[len(rules)-1] != '\n' {
		rules = append(rules, '\n')
	}
	pattern := "/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `).Replace(name)
	for _, suffix := range append([]string{""}, suffixes...) {
		rules = fmt.Appendln(rules, pattern+suffix)
	}
	if err := os.WriteFile(ignoreFile, rules, 0o666); err != nil {
		return fmt.Errorf("%s holds private text, and could not be added to .gitignore: %w", path, err)
	}
	notef("added %s to %s, since it holds private text", name, ignoreFile)
	return nil
}

// asker opens the database for questions.
func (a *app) asker() (*ask.Asker, error) {
	d, err := a.read()
	return ask.New(a.ctx, d), err
}

func text(s string) tabular.Cell {
	if s == "" {
		return tabular.Cell{}
	}
	return tabular.TextCell(s)
}

func count(n int) tabular.Cell { return tabular.IntegerCell(int64(n)) }
