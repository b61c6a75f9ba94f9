package textfile

import (
	"bufio"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// headSize is how much of a file Head looks at.
const headSize = 64 << 10

// Open streams a file's text as UTF-8, undoing gzip or zstd. It reads the file
// through once first, to learn its encoding, so a damaged or binary file is
// refused here, with an error that names it.
func Open(path string) (io.ReadCloser, error) {
	for _, validUTF8 := range []bool{true, false} {
		if err := checkText(path, validUTF8); err == nil {
			return openAs(path, validUTF8)
		} else if err != errNotText {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%s: %w", path, errNotText)
}

func openAs(path string, validUTF8 bool) (io.ReadCloser, error) {
	raw, err := Expand(path)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{transform.NewReader(raw, decoder(validUTF8)), raw}, nil
}

func checkText(path string, validUTF8 bool) error {
	file, err := openAs(path, validUTF8)
	if err != nil {
		return err
	}
	defer file.Close()
	for text := bufio.NewReaderSize(file, headSize); ; {
		chunk, err := text.Peek(headSize)
		if err != nil && err != io.EOF {
			return err
		}
		if chunk = withoutCutCharacter(chunk); !isText(chunk) {
			return errNotText
		} else if err == io.EOF {
			return nil
		}
		text.Discard(len(chunk))
	}
}

// withoutCutCharacter drops the start of a character from the end of a full chunk of UTF-8.
func withoutCutCharacter(chunk []byte) []byte {
	for end := headSize - 1; len(chunk) == headSize && end > headSize-utf8.UTFMax; end-- {
		if !utf8.FullRune(chunk[end:]) && utf8.Valid(chunk[:end]) {
			return chunk[:end]
		}
	}
	return chunk
}

// Head returns the start of a file, decompressed: as text if it is text, and
// otherwise as raw bytes.
func Head(path string) (string, error) {
	file, err := Expand(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, headSize))
	if err != nil {
		return "", err
	}
	raw = withoutCutCharacter(raw)
	if text, err := Decode(raw); err == nil {
		return text, nil
	}
	return string(raw), nil
}
