package textfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

const (
	// HeadSize is how much of a file Head looks at.
	HeadSize = 64 << 10
	// A compressed file may expand to freeExpansion plus maxRatio times its size.
	freeExpansion = 256 << 20
	maxRatio      = 200
	maxWindow     = 128 << 20
)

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
	raw, err := openExpanded(path)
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
	raw, err := openExpanded(path)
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
	file, err := openExpanded(path)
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

// expanded reads a file's bytes with any compression undone.
type expanded struct {
	file         *os.File
	content      io.Reader
	decompressor io.Closer // nil for a plain file
	left         int64     // bytes that the file may still expand to
}

func openExpanded(path string) (*expanded, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, err
	}
	buffered := bufio.NewReaderSize(file, HeadSize)
	e := &expanded{file: file, content: buffered, left: freeExpansion + maxRatio*info.Size()}
	var decompressor io.ReadCloser
	switch magic, _ := buffered.Peek(4); {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		decompressor, err = gzip.NewReader(buffered)
	case string(magic) == "\x28\xb5\x2f\xfd":
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow)); err == nil {
			decompressor = decoder.IOReadCloser()
		}
	default:
		return e, nil
	}
	if err != nil {
		file.Close()
		return nil, e.damaged(err)
	}
	e.content, e.decompressor = decompressor, decompressor
	return e, nil
}

func (e *expanded) Read(p []byte) (int, error) {
	n, err := e.content.Read(p)
	if e.decompressor == nil {
		return n, err
	}
	if e.left -= int64(n); e.left < 0 {
		return n, fmt.Errorf("%s: expands to more than %d times its size\n  Decompress it first", e.file.Name(), maxRatio)
	}
	if err != nil && err != io.EOF {
		err = e.damaged(err)
	}
	return n, err
}

func (e *expanded) damaged(cause error) error {
	return fmt.Errorf("%s: the compressed file is cut off or damaged (%v)\n  Copy or write it again", e.file.Name(), cause)
}

func (e *expanded) Close() error {
	if e.decompressor != nil {
		e.decompressor.Close()
	}
	return e.file.Close()
}
