package web

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"evaldb/db"
)

const (
	largestForm = 1 << 20
	// longestSave is how long a page waits for its save before it moves on, and shows it as waiting.
	longestSave = 500 * time.Millisecond
)

// action changes the file.
type action struct {
	// write returns the page to show next.
	write func(*visit, *db.DB) (next string, err error)
	// meanwhile is that page while the write waits. It is nil if only the write can tell.
	meanwhile func(*visit) string
}

var actions = map[string]action{
	"query": {write: saveQuery},
	"item":  {labelItem, afterItem}, "label": {labelBlind, afterAnswer}, "review": {decideProposal, afterAnswer},
	"sample": {write: drawSample}, "outcomes": {write: updateOutcomes},
}

// showSaves sends the part of every page that lists waiting and failed saves. Posting to it dismisses failures.
func (v *Viewer) showSaves(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodPost {
		read, _ := strconv.Atoi(r.FormValue("read"))
		v.saves.dismiss(max(0, read))
		http.Redirect(w, r, "/"+v.token+"/"+r.FormValue("back"), http.StatusSeeOther)
		return
	}
	v.saves.awaitArrival(r.FormValue("after"))
	v.visitOf(r, "").sendTemplate(w, http.StatusOK, "saves")
}

func (v *Viewer) act(w http.ResponseWriter, r *http.Request, path string) {
	r.Body = http.MaxBytesReader(w, r.Body, largestForm)
	page := v.visitOf(r, path)
	if v.readOnly {
		page.fail(w, http.StatusForbidden, errors.New(v.file+" can only be read, so nothing was saved"))
		return
	}
	unread := r.ParseForm()
	page.form, page.ctx = r.PostForm, context.WithoutCancel(r.Context())
	s, act := &save{path: path, form: page.form}, actions[path]
	page.save = s
	isFirst := v.saves.add(s, func() (next string, err error) {
		if unread != nil {
			return "", unread
		}
		err = v.pool.Write(func(d *db.DB) (err error) {
			if s.undoes != nil && s.undoes.undo != nil {
				if err := s.undoes.undo(d); err != nil {
					return err
				}
			}
			next, err = act.write(page, d)
			return err
		})
		return next, err
	})
	var next string
	var patience <-chan time.Time
	if act.meanwhile != nil {
		if next, patience = act.meanwhile(page), time.After(0); isFirst {
			patience = time.After(longestSave)
		}
	}
	select {
	case <-s.done:
		if next = s.next; s.Err != nil {
			page.fail(w, http.StatusUnprocessableEntity, s.Err)
			return
		}
	case <-patience:
	}
	if s.id() != "" { // the script goes there itself
		w.Header().Set("Location", next)
		w.WriteHeader(http.StatusAccepted)
	} else {
		http.Redirect(w, r, "/"+v.token+"/"+next, http.StatusSeeOther)
	}
}
