package web

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"evaldb/db"
)

// save is one posted form. Once it has arrived it is the viewer's to finish, whatever becomes of the page that sent it.
type save struct {
	path string
	form url.Values
	done chan struct{}
	// Number names it to the button that undoes it.
	Number int
	undoes *save
	// These are set before done is closed. undo is nil if it changed nothing.
	undo func(*db.DB) error
	next string
	Err  error
}

// id is what the page's script called the save.
func (s *save) id() string { return s.form.Get("save") }

// String has all that was given, so that a person can give it again.
func (s *save) String() string { return cmp.Or(s.form.Get("about"), s.path) + ": " + s.said() }

func (s *save) said() string {
	said := []string{map[string]string{"1": "pass", "0": "fail"}[s.form.Get("pass")], s.form.Get("decision")}
	for _, field := range []string{"rating", "withdraw", "note", "tags", "wording", "size"} {
		if value := s.form.Get(field); value != "" {
			said = append(said, fmt.Sprintf("%s %q", field, value))
		}
	}
	if s.form.Has("withdraw_note") {
		said = append(said, "withdraw a note")
	} else if s.undoes != nil {
		said = append(said, "undo "+s.undoes.said())
	}
	said = slices.DeleteFunc(said, func(part string) bool { return part == "" })
	return strings.Join(said, ", ")
}

// saveState is what every page shows of the saves.
type saveState struct {
	Waiting, Failed []*save
	undoable        []*save // the oldest first
}

// lastSave is what the template "undo" sees.
type lastSave struct {
	*save
	IsWaiting, Keys bool
}

// last returns the save that Undo would take back, of those about one subject. It is nil if there is none.
func (s saveState) last(subject string, keys bool) *lastSave {
	for _, one := range slices.Backward(s.undoable) {
		if one.form.Get("subject") == subject {
			return &lastSave{one, slices.Contains(s.Waiting, one), keys}
		}
	}
	return nil
}

// settles says whether the waiting saves will give the output or proposal with this id a verdict.
func (s saveState) settles(id string) bool {
	return slices.ContainsFunc(s.Waiting, func(one *save) bool {
		return one.form.Get("id") == id && one.givesVerdict() && slices.Contains(s.undoable, one)
	})
}

func (s *save) givesVerdict() bool {
	return s.form.Get("pass")+s.form.Get("rating")+s.form.Get("decision") != ""
}

// saveQueue writes saves one at a time, in the order that they were given.
type saveQueue struct {
	note func(message string)

	mu       sync.Mutex
	current  saveState
	arrivals map[string]chan struct{} // by ID; closed once it is in the queue
	closed   bool
	count    int
}

func (q *saveQueue) state() saveState {
	q.mu.Lock()
	defer q.mu.Unlock()
	return saveState{slices.Clone(q.current.Waiting), slices.Clone(q.current.Failed), slices.Clone(q.current.undoable)}
}

// arrival needs the lock.
func (q *saveQueue) arrival(id string) chan struct{} {
	if q.arrivals[id] == nil {
		q.arrivals[id] = make(chan struct{})
	}
	return q.arrivals[id]
}

// longestOvertaking is how long a request waits for a save that the browser sent before it, on another connection.
const longestOvertaking = 2 * time.Second

func (q *saveQueue) awaitArrival(id string) {
	if id == "" {
		return
	}
	q.mu.Lock()
	arrived := q.arrival(id)
	q.mu.Unlock()
	select {
	case <-arrived:
	case <-time.After(longestOvertaking):
	}
}

// add queues a save, and reports whether none is ahead of it.
func (q *saveQueue) add(s *save, write func() (next string, err error)) (isFirst bool) {
	q.awaitArrival(s.form.Get("after"))
	q.mu.Lock()
	defer q.mu.Unlock()
	select {
	case <-q.arrival(s.id()):
	default:
		close(q.arrival(s.id()))
	}
	if q.closed {
		write = func() (string, error) { return "", errStopped }
	}
	// A save can be undone once, so a second press of the same button does nothing.
	if at := slices.IndexFunc(q.current.undoable, func(other *save) bool { return strconv.Itoa(other.Number) == s.form.Get("undo") }); at >= 0 {
		s.undoes = q.current.undoable[at]
		q.current.undoable = slices.Delete(q.current.undoable, at, at+1)
	}
	q.count++
	s.Number, q.current.undoable = q.count, append(q.current.undoable, s)
	ahead := slices.Clone(q.current.Waiting[max(0, len(q.current.Waiting)-1):])
	s.done, q.current.Waiting = make(chan struct{}), append(q.current.Waiting, s)
	go func() {
		defer close(s.done)
		for _, earlier := range ahead {
			<-earlier.done
		}
		next, err := write()
		if err != nil {
			q.note(fmt.Sprintf("not saved: %s\n  %v", s, err))
		}
		q.mu.Lock()
		defer q.mu.Unlock()
		if s.undo == nil {
			q.current.undoable = slices.DeleteFunc(q.current.undoable, func(other *save) bool { return other == s })
		}
		if s.next, s.Err, q.current.Waiting = next, err, q.current.Waiting[1:]; err != nil {
			q.current.Failed = append(q.current.Failed, s)
		}
	}()
	return len(ahead) == 0
}

// dismiss forgets the oldest failures, which a person has read.
func (q *saveQueue) dismiss(n int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.current.Failed = q.current.Failed[min(n, len(q.current.Failed)):]
}

// finish takes no more saves, and waits for those in hand. It lists them first, since a second Ctrl-C ends the process at once.
func (q *saveQueue) finish() (failed int) {
	q.mu.Lock()
	q.closed = true
	q.mu.Unlock()
	waiting := q.state().Waiting
	if len(waiting) == 0 {
		return 0
	}
	message := "finishing these saves; they are lost if you press Ctrl-C again"
	for _, s := range waiting {
		message += "\n  " + s.String()
	}
	q.note(message)
	for _, s := range waiting {
		if <-s.done; s.Err != nil {
			failed++
		}
	}
	if failed == 0 {
		q.note("all were saved")
	}
	return failed
}
