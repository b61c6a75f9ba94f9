package web

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"evaldb/cmd/evaldb/internal/ask"
)

// Viewer serves one database to a browser on this machine.
type Viewer struct {
	pool           *ask.Pool
	file, labeller string
	readOnly       bool
	listener       net.Listener
	// token starts every path. oneTime leads to it once, since the address that starts a browser shows in the list of processes.
	token, oneTime string
	oneTimeUsed    atomic.Bool
	decided        atomic.Int64
	saves          saveQueue
	// wordings has what was typed for each proposal, by its ID, even if it was then skipped, rejected or undone.
	wordings sync.Map
	held     heldLists
}

// NewViewer prepares to serve on a loopback listener. note tells the terminal of saves that fail or are left waiting.
func NewViewer(pool *ask.Pool, path, labeller string, listener net.Listener, note func(message string)) *Viewer {
	go templates() // while the browser starts
	return &Viewer{pool: pool, file: filepath.Base(path), labeller: labeller, readOnly: pool.ReadOnly(), listener: listener, token: rand.Text(), oneTime: rand.Text(),
		saves: saveQueue{note: note, arrivals: map[string]chan struct{}{}}}
}

// Address is the first page's.
func (v *Viewer) Address() string {
	return "http://" + v.listener.Addr().String() + "/" + v.token + "/"
}

// OneTimeAddress leads to Address, once.
func (v *Viewer) OneTimeAddress() string {
	return "http://" + v.listener.Addr().String() + "/" + v.oneTime
}

// Decided counts the proposals that were decided on here.
func (v *Viewer) Decided() int { return int(v.decided.Load()) }

var errStopped = errors.New("evaldb view had been stopped")

// Serve answers until ctx ends, and then finishes the saves that are waiting.
func (v *Viewer) Serve(ctx context.Context) error {
	server := &http.Server{Handler: v, ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	context.AfterFunc(ctx, func() { server.Close() })
	err := server.Serve(v.listener)
	if failed := v.saves.finish(); failed > 0 {
		return fmt.Errorf("%d of them could not be saved", failed)
	} else if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

const (
	contentPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	// longestQuestion ends a query that would keep other commands from writing.
	longestQuestion = 2 * time.Minute
)

// ServeHTTP implements http.Handler.
func (v *Viewer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range map[string]string{"Content-Security-Policy": contentPolicy, "X-Content-Type-Options": "nosniff",
		"Referrer-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin", "Cache-Control": "no-store"} {
		w.Header().Set(name, value)
	}
	token, path, hasSlash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	is := func(secret string) bool { return subtle.ConstantTimeCompare([]byte(token), []byte(secret)) == 1 }
	switch {
	case !isFromThisMachine(r):
		http.Error(w, "evaldb view answers only its own pages, at 127.0.0.1 or localhost.", http.StatusForbidden)
	case is(v.token) && !hasSlash || is(v.oneTime) && !v.oneTimeUsed.Swap(true):
		http.Redirect(w, r, "/"+v.token+"/", http.StatusSeeOther)
	// The style and the script are the same for every file, and the page for an earlier address needs them.
	case r.URL.Path == "/viewer.css":
		serveAssets(w, "text/css", "*.css")
	case r.URL.Path == "/viewer.js":
		serveAssets(w, "text/javascript", "*.js")
	case !is(v.token):
		new(visit).sendTemplate(w, http.StatusForbidden, "stale.html")
	case r.Method == http.MethodPost && actions[path].write != nil:
		v.act(w, r, path)
	case path == "saves":
		v.showSaves(w, r)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		http.Error(w, "This page can only be read.", http.StatusMethodNotAllowed)
	case screenAt(path) != nil:
		v.visitOf(r, path).show(w)
	default:
		v.visitOf(r, path).fail(w, http.StatusNotFound, errors.New("there is no such page"))
	}
}

// isFromThisMachine refuses another site's script, even one whose name was made to resolve to loopback. Any port will do, for SSH's forwarding.
func isFromThisMachine(r *http.Request) bool {
	host, _, _ := strings.Cut(r.Host, ":")
	origin := r.Header.Get("Origin")
	return (host == "127.0.0.1" || host == "localhost") && (origin == "" || origin == "http://"+r.Host)
}
