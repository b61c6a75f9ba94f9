package notes

// groupWording covers the search for groups.
var groupWording = map[Code]wording{
	"groups_searched": {"fields words", `{{.fields}} groups by field or length and {{.words}} by word were searched, and p allows for that`},
	"no_group": {"fields words reach:notes", `no group stands out among {{.fields}} by field or length and {{.words}} by word. ` +
		`{{if .reach}}The search would mostly have found {{join .reach ", or "}}{{else}}With so few items, only an extreme one could{{end}}`},
	"reach":                {"items difference", `{{.items}} items that differ from the rest by about {{printf "%.2g" .difference}}`},
	"too_few_to_search":    {"units items needed", `a search needs {{.needed}} {{if eq .units .items}}items{{else}}clusters{{end}} with a value, and there are {{.units}}`},
	"all_items_alike":      {"alone", `every item {{if .alone}}has the same value{{else}}changed alike, or not at all{{end}}, so no group can differ`},
	"nothing_to_search":    {"smallest", `no value of a field and no word is shared by {{.smallest}} items or clusters and lacking in as many, so there is no group to test`},
	"results_not_searched": {"fields:texts", `not searched, since they describe a run and not its items: {{some .fields 8}}`},
	"names_not_searched":   {"fields:texts", `not searched, since no condition can name a field with = ! < > or ~ in it: {{some .fields 8}}`},
	"inputs_not_searched":  {"", `the file has no text of these inputs, so their words and length were not searched`},
	"searched_by_item":     {"metric", `{{.metric}} is no mean, so the search goes by how well each item did`},
	"found_by_search":      {"", `a group that a search picked tends to differ by less on new items, and its interval does not allow for that`},
	"errors_searched":      {"items", `a share of losses counts errors at the worst value, so it is not a share of the worse items alone: {{count .items "item"}} errored`},
	"group_errors":         {"items run", `{{.run}} errored on {{count .items "item"}}, which the search counts at the worst value and the figures leave out`},
	"group_aliases":        {"names:texts!", `nearly the same items: {{some .names 5}}`},
}
