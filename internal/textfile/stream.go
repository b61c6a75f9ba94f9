package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

// HeadSize is how much of a file Head looks at.
const HeadSize = 64 << 10

// Open streams a file's text as UTF-8, undoing gzip or zstd. It reads the file
// through once first, to learn its encoding, so a damaged or binary file is
// refused here, with an error that names it.
func Open(path string) (io.ReadCloser, error) {
	err := drain(path, encoding.UTF8Validator)
	validUTF8 := err == nil
	if errors.Is(err, encoding.ErrInvalidUTF8) || errors.Is(err, ErrNotText) {
		err = drain(path, transform.Chain(Decoder(false), encoding.UTF8Validator))
	}
	if errors.Is(err, encoding.ErrInvalidUTF8) || errors.Is(err, ErrNotText) {
		return nil, fmt.Errorf("%s: %w", path, ErrNotText)
	} else if err != nil {
		return nil, err
	}
	raw, err := Expand(path)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{transform.NewReader(raw, Decoder(validUTF8)), raw}, nil
}

// drain reads a whole file through a transformer, and refuses NULs in the result.
func drain(path string, through transform.Transformer) error {
	raw, err := Expand(path)
	if err != nil {
		return err
	}
	defer raw.Close()
	_, err = io.Copy(nulGuard{}, transform.NewReader(raw, through))
	return err
}

type nulGuard struct{}

func (nulGuard) Write(text []byte) (int, error) {
	if bytes.IndexByte(text, 0) >= 0 {
		return 0, ErrNotText
	}
	return len(text), nil
}

// Head returns the start of a file, decompressed: as text if it is text, and
// otherwise as raw bytes.
func Head(path string) (string, error) {
	file, err := Expand(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, HeadSize))
	if err != nil {
		return "", err
	}
	// The limit may have cut a character in two.
	for cut := 1; len(raw) == HeadSize && cut < utf8.UTFMax; cut++ {
		if utf8.Valid(raw[:HeadSize-cut]) && !utf8.FullRune(raw[HeadSize-cut:]) {
			raw = raw[:HeadSize-cut]
		}
	}
	if text, err := Decode(raw); err == nil {
		return text, nil
	}
	return string(raw), nil
}
