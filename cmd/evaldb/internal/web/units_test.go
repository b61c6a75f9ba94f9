package web

import (
	"testing"

	"evaldb/internal/tabular"
)

func TestFiguresAreInTheReadersUnits(t *testing.T) {
	all := units{"correct": {IsShare: true}, "cost_usd": {Highest: 0.2}, "tiny_usd": {Highest: 9e-6}, "latency_ms": {Highest: 30000}, "ttft_ms": {Highest: 900},
		"mcc": {IsShare: true}, "rating": {Highest: 5}, "items_found": {IsShare: true},
		"ms_ssim": {IsShare: true}, "answers_per_usd": {Highest: 400}, "events_per_episode": {IsShare: true}}
	for _, c := range []struct {
		metric        string
		x             float64
		value, change string
	}{
		{"correct", 0.61, "61.0%", "+61.0 points"}, {"correct", -0.085, "−8.5%", "−8.5 points"}, {"correct", 0, "0%", "0 points"}, {"correct", 1, "100%", "+100 points"},
		{"correct", 0.99996, "99.996%", "+99.996 points"}, {"correct", 0.00004, "0.00400%", "+0.00400 points"},
		{"cost_usd", 0.049, "$0.0490", "+$0.0490"}, {"tiny_usd", 6.673e-6, "$6.67 per 1M items", "+$6.67 per 1M items"}, {"cost_usd/correct", 0.5, "$0.500", "+$0.500"},
		{"p95(latency_ms)", 21400, "21.4 s", "+21.4 s"}, {"ttft_ms", 312.4, "312 ms", "+312 ms"}, {"recall(spam)", 0.5, "50.0%", "+50.0 points"},
		{"ms_ssim", 0.901, "90.1%", "+90.1 points"}, {"answers_per_usd", 350, "350", "+350"}, {"events_per_episode", 1, "1", "+1"},
		{"mcc", 0.42, "0.420", "+0.420"}, {"rating", 4.312, "4.31", "+4.31"}, {"rating", 12345.6, "12,346", "+12,346"}, {"items_found", 0.5, "50.0%", "+50.0 points"},
	} {
		u, x := all.Of(c.metric), tabular.RealCell(c.x)
		if u.Value(x) != c.value || u.Change(x) != c.change {
			t.Errorf("%s of %v is %s, and as a change %s", c.metric, c.x, u.Value(x), u.Change(x))
		}
	}
	if got := all.Of("correct").Value(tabular.Cell{}); got != "" {
		t.Errorf("an unknown figure is %q", got)
	}
}
