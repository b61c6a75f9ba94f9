package notes

// Notes that say that a question cannot be answered as it was put.
const (
	TooFewRepeats Code = "too_few_repeats"
	UnknownField  Code = "unknown_field"
	WorstExceeded Code = "worst_exceeded"
	NotReduced    Code = "not_reduced"
)

// TasksLeftOut are the codes that name the tasks that a suite's overall row leaves out.
var TasksLeftOut = []Code{"tasks_only_in", "tasks_untested", "tasks_lack_metric"}

// scopeWording covers suites, slices and repeats.
var scopeWording = map[Code]wording{
	"tasks_apart":     {"parts", `each of {{count .parts "task"}} counts equally, since this figure cannot be pooled across them`},
	"counted_equally": {"parts", `each of {{count .parts "task"}} counts equally (--pooled counts items)`},
	"slices_equally":  {"field", `each value of {{.field}} counts equally`},
	"counted_by_item": {"", `each item counts equally, whatever its task`},
	"main_metrics":    {"metrics:texts", `each task's main metric: {{some .metrics 6}}`},
	"tasks_only_in":   {"side tasks:texts", `left out, since only {{.the_side}} has them: {{some .tasks 12}}`},
	"tasks_untested":  {"tasks:texts", `left out, since they cannot be paired on this metric: {{some .tasks 12}}`},
	"tasks_lack_metric": {"tasks:texts",
		`left out, since they lack this metric (the metric "main" takes each task's own): {{some .tasks 12}}`},
	"tasks_unlike": {"", `the tasks' metrics differ in direction, so their mean says nothing`},
	"in_task":      {"task causes:notes", `in {{.task}}, {{join .causes ", and "}}`},
	"worse_slices": {"slices:notes", `worse in {{some .slices 5}}`},
	"slice_change": {"slice loss", `{{.slice}} (by {{.loss}})`},

	"reduced":  {"reduce", `each item's value is its {{.reduce}}`},
	NotReduced: {"reduce", `{{.reduce}} needs right-or-wrong scores with repeats, so this is the mean`},

	// items that were not tested
	"edited":               {"items", `left out: {{.items}} whose content differs between the runs`},
	"errors_matter":        {"items side delta", `{{.the_side}} errored on {{count .items "item"}}, and with those at the worst value the difference is {{.delta}}`},
	"errors_unbounded":     {"items side", `{{.the_side}} errored on {{count .items "item"}}, which could be any amount worse: run them again, or give --worst`},
	"errors_without_bound": {"items side", `{{.the_side}} errored on {{count .items "item"}}, which could make this figure any amount worse: run them again`},
	"errors_beside_labels": {"items side", `{{.the_side}} errored on {{count .items "item"}}, which labels on the others cannot speak for: run them again`},
	WorstExceeded:          {"metric worst", `some values of {{.metric}} are worse than {{exact .worst}}, so that is not its worst`},
	"doubtful_items":       {"items loss margin", `{{count .items "item"}} errored, not run or edited {{if known .loss}}could hide a loss of {{.loss}}, beyond the margin of {{exact .margin}}{{else}}could hide any loss{{end}}`},
	"stale_reference":      {"references:texts", `scored against {{join .references ", "}}, which has since been corrected: run evaldb score again`},
	"chosen_by_results":    {"fields:texts", `the items are chosen by {{join .fields ", "}}, which is a result of the runs, so a difference can come from the choice alone`},
	"chosen_by_category":   {"field", `not tested, since {{.field}} sorts what the runs produced, and a difference can come from that alone; compare how often each category occurs instead`},
	"scored_on_part":       {"scored items", `only {{.scored}} of {{count .items "item"}} were chosen to be scored, so it says nothing of the others; score them too, or choose the same items with --where`},
	"other_parts":          {"baseline candidate items", `scored on different items ({{.baseline}} of {{.items}} in {{.the_baseline}}, {{.candidate}} in {{.the_candidate}}), so each figure is of its own, and the items that they share are no fair sample; score both again without --where, which asks only about the rest`},
	"ranked_by_floor":      {"items floor", `ranked at {{.floor}}, with {{count .items "errored item"}} at the worst value`},
	"errors_unranked":      {"", `it errored on more items than another run, and the metric has no worst value to count them at`},
	"margin_too_wide":      {"margin span", `a margin of {{exact .margin}} cannot fail, since the metric spans only {{.span}}: a margin is in the metric's own units, as in 0.02 for 2 points`},
	"two_margins":          {"metric", `{{.metric}} has two margins, so keep one`},

	// flips
	"no_classes":       {"", `a confusion table needs macro_f1 on each run; compute it with: evaldb score --metric macro_f1`},
	"tables_unlike":    {"", `the two runs cannot be paired on their classes; evaldb compare says why`},
	"no_cell_moved":    {"", `the two tables are the same`},
	"confusion_of_two": {"", `give one run, or two`},
	"no_repeats":       {"", `no item has repeats`},
	"add_items":        {"by_items by_repeats", `more items help more: twice the items narrow the interval by {{.by_items}}%, and twice the repeats by {{.by_repeats}}%`},
	"add_either":       {"by_items by_repeats", `more repeats help about as much as more items: twice the items narrow the interval by {{.by_items}}%, and twice the repeats by {{.by_repeats}}%`},
	"nothing_varies":   {"", `no value varies, so there is no spread to judge by`},
	"flipping_items":   {"flipping repeated", `{{.flipping}} of {{count .repeated "repeated item"}} change between repeats`},

	// history
	"series_breaks": {"plan causes:notes", `the series starts afresh, since {{if .causes}}{{join .causes ", and "}}{{else if eq .plan "rescaled"}}the scale changed` +
		`{{else if or (eq .plan "redefined") (eq .plan "rescored") (eq .plan "other-parts")}}the scoring changed{{else}}it cannot be paired with the recording before{{end}}`},
	"items_moved": {"with against fell keys:keys", `since the recording before, {{count .with "item"}} {{if .fell}}fell{{else}}rose{{end}}` +
		`{{with .keys}} ({{some . 5}}){{end}} and {{.against}} {{if .fell}}rose{{else}}fell{{end}}`},
	"drifted": {"delta version p", `it has moved by {{.delta}} since version {{.version}} (adjusted p = {{printf "%.2g" .p}})`},

	UnknownField:  {"field", `no item has a value for {{.field}}`},
	TooFewRepeats: {"reduce run repeats", `{{.reduce}} needs more repeats: {{.run}} has at most {{.repeats}} of an item`},
}
