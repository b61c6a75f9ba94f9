package sqlfunc

import (
	"database/sql/driver"
	"errors"

	"evaldb/internal/notes"
)

// note(code, value, ...) makes a list of one note.
func note(a arguments) (driver.Value, error) {
	if len(a) == 0 {
		return nil, errors.New("takes (code [, value, ...])")
	} else if a[0] == nil {
		return nil, nil
	}
	values := make([]any, len(a)-1)
	for i, value := range a[1:] {
		values[i] = value
	}
	n, err := notes.New(notes.Code(a.text(0)), values...)
	return notes.List{n}.JSON(), err
}

// joinNotes makes one list of several, of which any may be NULL, plain text or the result of group_concat with no separator. It is NULL if all are.
func joinNotes(a arguments) (driver.Value, error) {
	var all notes.List
	for i := range a {
		all = append(all, notes.Parse(a.text(i))...)
	}
	return valueOf(all), nil
}

// words spells out a list of notes.
func words(a arguments) (driver.Value, error) { return valueOf(notes.Parse(a.text(0)).String()), nil }

// naming takes some notes, and the names of the baseline and the candidate that they are about.
func naming(a arguments) (driver.Value, error) {
	return valueOf(notes.Parse(a.text(0)).Naming(a.text(1), a.text(2))), nil
}
