package transfer

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"evaldb/queries"
)

// The built-in queries use every kind of declaration and every type of parameter.
func TestAQueryRunsAsBeforeWithoutItsComments(t *testing.T) {
	declared := func(script string) string {
		q := must(queries.Parse("q", script))
		for i := range q.Params {
			q.Params[i].Description = ""
		}
		return fmt.Sprint(q.Params, q.Heading, q.Detail, q.Data, len(queries.OneLine(script)))
	}
	for _, path := range must(filepath.Glob("../../queries/*.sql")) {
		script := string(must(os.ReadFile(path)))
		bare := withoutComments(script)
		wantEqual(t, path, declared(bare), declared(script))
		wantEqual(t, path+" twice", withoutComments(bare), bare)
		wantEqual(t, path+" description", must(queries.Parse("q", bare)).Description, "")
	}
}
