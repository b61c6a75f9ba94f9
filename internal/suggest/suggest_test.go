package suggest

import "testing"

func TestClosest(t *testing.T) {
	known := []string{"rougeL_f1", "rouge1_f1", "strip_headers", "baseline_ml_bart_smoke_v1", "a"}
	for typed, want := range map[string]string{
		"rougel_f1":    "rougeL_f1",
		"strip_header": "strip_headers",
		"bart":         "baseline_ml_bart_smoke_v1",
		"latency":      "",
		"b":            "",
	} {
		if got, ok := Closest(typed, known); got != want || ok != (want != "") {
			t.Errorf("Closest(%q) = %q, %v; want %q", typed, got, ok, want)
		}
	}
}
