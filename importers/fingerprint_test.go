package importers

import (
	"os"
	"path/filepath"
	"testing"

	"evaldb/db"
	"evaldb/importers/intake"
)

func TestFingerprintTellsApartNamesThatAreNotUTF8(t *testing.T) {
	folder, seen := t.TempDir(), map[db.Digest]bool{}
	for _, name := range []string{"caf\xe9.txt", "caf\xe8.txt"} {
		path := filepath.Join(folder, name)
		if err := os.WriteFile(path, []byte("x"), 0o666); err != nil {
			t.Skipf("this file system refuses such names: %v", err)
		}
		fingerprint, err := Fingerprint(intake.Options{}, []string{folder})
		if err != nil || seen[fingerprint] {
			t.Errorf("%q: %v, or the other name's fingerprint", name, err)
		}
		seen[fingerprint] = true
		os.Remove(path)
	}
}
