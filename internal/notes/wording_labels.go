package notes

const drawSample = `draw one with: evaldb export labels BASELINE CANDIDATE FILE --metric {{.metric}} --sample 50`

// labelWording says what labels did to a test, or why they allow none.
var labelWording = map[Code]wording{
	"corrected":        {"labelled metric", `the judge's bias is taken out with the {{.metric}} labels of {{count .labelled "sampled item"}}`},
	"not_the_judge":    {"metric", `not corrected by {{.metric}}, since this metric is not the judge`},
	"which_judge":      {"metric judges:texts", `the {{.metric}} labels can correct one judge, so say which with --metric, one of: {{some .judges 12}}`},
	"labels_for_other": {"metric judges:texts", `the {{.metric}} labels were drawn to check {{some .judges 12}}, and correct nothing else; draw a sample for this metric, under another name`},
	"cannot_correct":   {"", `labels correct a judge only within one task or slice of independent items, and not under --reduce`},
	"too_few_labels":   {"labelled metric", `{{count .labelled "item"}} of a random sample have both runs' {{.metric}} labels, and a correction needs 10; ` + drawSample},
	"labels_not_drawn": {"items metric",
		`{{.metric}} labels are lacking on {{count .items "item"}}, and the others are no random sample of these runs; label them all, or ` + drawSample},
	"sample_unfinished": {"unlabelled items metric", `{{.metric}} labels are lacking on {{.unlabelled}} of the sample's {{count .items "item"}},` +
		` and those that were skipped may differ from the rest; label them in the sheet or the viewer`},
	"sample_outdated": {"metric earlier run", `the {{.metric}} sample was drawn for {{.earlier}}, and says nothing of the outputs that {{.run}} has changed since`},
	"stray_label":     {"label metric low high", `a {{.metric}} label of {{.label}} is outside the scale of {{.low}} to {{.high}}; correct it, and import the sheet again`},
	"labels_other_scale": {"metric lowest highest low high", `the {{.metric}} labels run from {{.lowest}} to {{.highest}}, and the judge's scale from {{.low}} to {{.high}};` +
		` label on the judge's scale, or compare the labels themselves with --metric {{.metric}}`},
	"labels_other_way": {"metric lower", `{{if .lower}}lower{{else}}higher{{end}} is better for the judge, and not for the {{.metric}} labels;` +
		` label as the judge scores, and import the sheet with --{{if .lower}}lower{{else}}higher{{end}}-is-better {{.metric}}`},
	"labels_oppose": {"metric", `the {{.metric}} labels are high where the judge's scores are low, so they seem to run the other way;` +
		` label as the judge scores, or compare the labels themselves with --metric {{.metric}}`},
}
