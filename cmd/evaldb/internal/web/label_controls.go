package web

import "evaldb/cmd/evaldb/internal/ask"

// labelControls is what the template "label controls" sees.
type labelControls struct {
	shownOutput
	// Action is empty in a file that can only be read.
	Action string
	// Withdrawable names what the labeller can take back.
	Withdrawable []string
}

func (v *visit) LabelControls(o shownOutput) labelControls {
	own := ask.Where(o.Labels, func(l ask.Detail) bool { return l.State == v.Labeller() })
	c := labelControls{shownOutput: o, Withdrawable: ask.Distinct(own, func(l ask.Detail) string { return l.Name })}
	if !v.ReadOnly() {
		c.Action = v.With("item", "key", o.Key)
	}
	return c
}
