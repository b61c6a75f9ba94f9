package textfile

import (
	"errors"
	"testing"
)

func TestDecode(t *testing.T) {
	for name, raw := range map[string]string{
		"UTF-8":        "café",
		"UTF-8 BOM":    "\xef\xbb\xbfcafé",
		"UTF-16LE":     "\xff\xfec\x00a\x00f\x00\xe9\x00",
		"UTF-16BE":     "\xfe\xff\x00c\x00a\x00f\x00\xe9",
		"Windows-1252": "caf\xe9",
	} {
		if got, err := Decode([]byte(raw)); got != "café" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	if _, err := Decode([]byte("c\x00a\x00")); !errors.Is(err, errNotText) {
		t.Errorf("UTF-16 without a mark: got %v, want errNotText", err)
	}
}
