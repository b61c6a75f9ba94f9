package review

import (
	"math"
	"testing"
)

func TestMissingSecondsAreUnknown(t *testing.T) {
	for _, reply := range []string{"", "n/a", "NA", "#N/A", "NaN"} {
		if seconds, err := ParseSeconds(reply); !math.IsNaN(seconds) || err != nil {
			t.Errorf("%q: got %v, %v", reply, seconds, err)
		}
	}
}
