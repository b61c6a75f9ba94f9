package fault

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"
)

func TestAWrappedErrorKeepsItsCauseAndOneHint(t *testing.T) {
	inner := At(Line("a.csv", 3), "cannot read: %w", fs.ErrPermission).WithHint("Run:\nchmod +r %s", "a.csv")
	outer := At("import", "%w, so nothing was recorded", inner)
	if want := "import: a.csv:3: cannot read: permission denied, so nothing was recorded\n  Run:\n  chmod +r a.csv"; outer.Error() != want {
		t.Errorf("got %q, want %q", outer, want)
	}
	replaced := outer.WithHint("Ask its owner")
	if want := "import: a.csv:3: cannot read: permission denied, so nothing was recorded\n  Ask its owner"; replaced.Error() != want {
		t.Errorf("got %q, want %q", replaced, want)
	}
	if !errors.Is(replaced, fs.ErrPermission) {
		t.Error("the cause was lost")
	}
}

func TestSplitFindsEveryHint(t *testing.T) {
	first, second := At("a:1", "unknown key").WithHint("Remove it"), At("a:2", "no name").WithHint("Remove it\nor name it")
	for _, c := range []struct {
		err           error
		message, hint string
	}{
		{fs.ErrClosed, "file already closed", ""},
		{fmt.Errorf("loading: %w", first), "loading: a:1: unknown key", "Remove it"},
		{errors.Join(fs.ErrClosed, first), "file already closed\na:1: unknown key", "Remove it"},
		{New("loading: %w", errors.Join(second, first)), "loading: a:2: no name\na:1: unknown key", "a:2: Remove it\nor name it\na:1: Remove it"},
		{New("%w", first).WithHint("Start again"), "a:1: unknown key", "Start again"},
	} {
		if message, hint := Split(c.err); message != c.message || hint != c.hint {
			t.Errorf("%q gives %q and %q", c.err, message, hint)
		}
	}
}
