package evallog

import (
	"bytes"
	"fmt"
	"io"

	"evaldb/db"
)

const (
	maxDepth = 200
	// MaxRecordSize bounds one sample or row, with its transcript, in bytes.
	MaxRecordSize = 512 << 20
	chunkSize     = 32 << 10
)

// filter turns the bare NaN, Infinity and -Infinity that Python writes into
// null, and enforces the limits on depth and size.
type filter struct {
	source  io.Reader
	in, out []byte
	sent    int   // bytes of out that were read
	lines   int64 // line ends that were read
	last    byte  // the last byte that was read
	err     error

	inString, escaped bool
	word              []byte // the start of what may be one of the three words
	depth             int
	tokenSize         int // since the last punctuation outside a string
	recordSize        int
}

func (f *filter) Read(p []byte) (int, error) {
	for f.sent == len(f.out) {
		if f.err != nil {
			return 0, f.err
		}
		f.refill()
	}
	n := copy(p, f.out[f.sent:])
	f.sent, f.last = f.sent+n, f.out[max(f.sent+n-1, 0)]
	f.lines += int64(bytes.Count(p[:n], []byte("\n")))
	return n, nil
}

func (f *filter) refill() {
	if f.in == nil {
		f.in = make([]byte, chunkSize)
	}
	n, err := f.source.Read(f.in)
	f.out, f.sent, f.err = f.out[:0], 0, err
	f.recordSize += n
	for chunk := f.in[:n]; len(chunk) > 0; {
		used := 1
		if f.inString {
			used = f.passString(chunk)
		} else if f.passByte(chunk[0]); f.depth > maxDepth {
			f.err = fmt.Errorf("JSON is nested deeper than the limit of %d levels"+wayOut, maxDepth)
			return
		}
		chunk, f.tokenSize = chunk[used:], f.tokenSize+used
	}
	switch {
	case f.tokenSize > db.MaxTextSize:
		f.err = fmt.Errorf("one value is larger than the limit of %d MiB\n  Leave its sample out of the log", db.MaxTextSize>>20)
	case f.recordSize > MaxRecordSize:
		f.err = fmt.Errorf("one sample is larger than the limit of %d MiB\n  Leave it out of the log", MaxRecordSize>>20)
	case err != nil:
		f.out = append(f.out, f.word...)
	}
}

// passString copies up to the end of the string or the chunk, and returns how much that was.
func (f *filter) passString(chunk []byte) int {
	n, escaped, open := 0, f.escaped, true
	for ; n < len(chunk) && open; n++ {
		open = escaped || chunk[n] != '"'
		escaped = !escaped && chunk[n] == '\\'
	}
	f.out, f.escaped, f.inString = append(f.out, chunk[:n]...), escaped, open
	return n
}

func (f *filter) passByte(c byte) {
	if len(f.word) > 0 || c == 'N' || c == 'I' || c == '-' {
		f.word = append(f.word, c)
		for _, word := range [...]string{"NaN", "Infinity", "-Infinity"} {
			if len(f.word) <= len(word) && word[:len(f.word)] == string(f.word) {
				if len(f.word) == len(word) {
					f.out, f.word = append(f.out, "null"...), f.word[:0]
				}
				return
			}
		}
		f.out, f.word = append(f.out, f.word[:len(f.word)-1]...), f.word[:0]
	}
	f.out = append(f.out, c)
	switch c {
	case '"':
		f.inString = true
	case '{', '[':
		f.depth++
	case '}', ']':
		f.depth--
	case ',', ':':
		f.tokenSize = 0
	}
}
