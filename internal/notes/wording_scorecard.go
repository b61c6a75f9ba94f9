package notes

// scorecardWording gives a scorecard's reasons, and the detail of each check.
var scorecardWording = map[Code]wording{
	OwnWords:      {"text", `{{.text}}`},
	"rule":        {"rule checks:notes", `{{with .rule}}rule {{.}}: {{end}}{{join .checks "; "}}`},
	"check":       {"name metric details:notes", `{{.name}}{{with .metric}} {{.}}{{end}}{{with .details}}: {{join . "; "}}{{end}}`},
	"lacks_run":   {"", `the file lacks this run or its baseline`},
	"causes":      {"causes:notes", `{{join .causes ", and "}}`},
	"details":     {"task details:notes", `{{with .task}}in {{.}}{{if $.details}}, {{end}}{{end}}{{join .details ", "}}`},
	"in_split":    {"split", `in {{.split}}`},
	"too_few":     {"found split required", `{{if known .found}}{{.found}}{{else}}none counted{{end}}{{with .split}} in {{.}}{{end}}, fewer than the {{.required}} required`},
	"early_items": {"items", `the candidate had a result for {{.items}} items before they were given their split`},
	"stale_match": {"reviews:texts", `{{join .reviews ", "}} changed after the edits were matched; run evaldb repro or score`},

	"undirected": {"", `it has no direction`},
	"gain": {"verdict gain least most required uncleared",
		`{{.verdict}}, with a gain of {{.gain}} ({{.least}} to {{.most}}) against the {{exact .required}} required` +
			`{{if .uncleared}}, which the interval does not clear{{end}}`},
	"adjusted_p": {"p", `{{if known .p}}adjusted p = {{printf "%.3g" .p}}{{else}}too few items differ for a test{{end}}`},

	"drift":     {"verdict change least most allowed", `{{.verdict}}, with a change of {{.change}} ({{.least}} to {{.most}}) against the {{exact .allowed}} allowed`},
	"better_by": {"gain", `better by > {{exact .gain}}`},
	"limits": {"least most per",
		`{{if known .least}}>= {{exact .least}}{{if known .most}} and {{end}}{{end}}{{if known .most}}<= {{exact .most}}{{end}} per {{.per}}`},
	"outside_limits":   {"observed limits:notes", `{{if known .observed}}{{.observed}}{{else}}an unknown value{{end}} is not {{join .limits ""}}`},
	"broken_by":        {"broken items keys:keys", `broken by {{.broken}} of {{.items}} items: {{some .keys 5}}`},
	"undecided_on":     {"items", `undecided on {{.items}} items`},
	"unknown_outcomes": {"low high", `{{.low}} to {{.high}}, as some outcomes are unknown`},
	"in_all":           {"total", `{{exact .total}} in all`},
	"because_of":       {"partly edits:notes", `because of {{if .partly}}edits such as {{end}}{{join .edits " and "}}`},
	"namely":           {"partly edits:notes", `{{if .partly}}such as{{else}}namely{{end}} {{join .edits " and "}}`},
	"harmful_edit":     {"edit! rules:texts item:key", `{{or .edit "an edit"}} ({{join .rules ", "}}){{with .item}} in {{.}}{{end}}`},
	"short_of_repeats": {"items", `a repeat has no value on {{count .items "item"}}`},
	"no_values":        {"", `no item has a value`},
	"some_unmeasured":  {"unmeasured items", `{{.unmeasured}} of {{.items}} items have no value`},

	"item_change": {"metric baseline candidate",
		`{{.metric}} {{if known .baseline}}{{.baseline}}{{else}}unmeasured{{end}} to {{if known .candidate}}{{.candidate}}{{else}}unmeasured{{end}}`},
}
