// Package shareddata locates the third-party data that acceptance tests read in place.
package shareddata

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Path returns the absolute path of a file in the data folder, which is
// $EVALDB_SHARED or ../shared/data beside the checkout. Without the folder the
// test is skipped, except under CI=true, where a skip would hide a failure.
func Path(t testing.TB, elem ...string) string {
	t.Helper()
	root := os.Getenv("EVALDB_SHARED")
	if root == "" {
		_, thisFile, _, _ := runtime.Caller(0)
		root = filepath.Join(filepath.Dir(thisFile), "..", "..", "..", "shared", "data")
	}
	if _, err := os.Stat(root); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatalf("acceptance data is required under CI=true: %v", err)
		}
		t.Skip("no acceptance data: set EVALDB_SHARED to its folder")
	}
	path, err := filepath.Abs(filepath.Join(append([]string{root}, elem...)...))
	if err != nil {
		t.Fatal(err)
	}
	return path
}
