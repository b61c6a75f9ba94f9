package notes

// The notes that open a row whose inputs are not identical. Each holds its causes, as notes.
const (
	InputsDifferent  Code = "inputs_different"
	NotLikeForLike   Code = "not_like_for_like"
	InputsUnverified Code = "inputs_unverified"
)

// DatasetDiffers says that two runs were given different datasets or materializations.
const DatasetDiffers Code = "dataset_differs"

// AboutInputs are the codes that a page leaves out where its header says what the inputs are.
var AboutInputs = []Code{InputsDifferent, NotLikeForLike, InputsUnverified}

const ownFieldHint = ` (if it is the run's, import both again with --own-field NAME)`

// inputWording says whether two runs saw the same inputs.
var inputWording = map[Code]wording{
	InputsDifferent:  {"causes:notes", `{{join .causes ", and "}}`},
	NotLikeForLike:   {"causes:notes", `not like for like: {{join .causes ", and "}}`},
	InputsUnverified: {"causes:notes", `unverified: {{join .causes ", and "}}`},

	"equal_hashes":    {"shared", `{{count .shared "shared item"}}, with equal input hashes`},
	"two_profiles":    {"", `profiles of two datasets, so episodes are not paired`},
	"partial_dataset": {"side present declared", `{{.the_side}} has {{.present}} of {{.declared}} episodes`},
	"no_items_listed": {"", `a run lists no items, so nothing shows that both saw the same ones`},
	"items_unknown":   {"items shared fields:texts", `paired by item key, since {{.items}} of {{.shared}} shared items lack an input hash`},
	"items_left_out":  {"items shared fields:texts", `paired by item key, since a log leaves out the {{join .fields " and "}} of {{.items}} of {{.shared}} shared items`},
	"items_doubtful": {"items shared fields:texts",
		`the {{join .fields " and "}} of {{.items}} of {{.shared}} shared items differs, which may be part of the item or of the run` + ownFieldHint},
	// These names are the user's own, and so private.
	"fields_differ": {"items shared fields:texts!", `{{with .fields}}the {{some . 4}}{{else}}a field{{end}} of {{.items}} of {{.shared}} shared items differs,` +
		` which may be part of the item or of the run` + ownFieldHint},
	"fields_withheld": {"items shared", `a field of {{.items}} of {{.shared}} shared items may differ, and is withheld or forgotten` +
		` (to see which, import the source again or merge a file that has its text)`},
	"other_answers": {"", `it may rest on each run's own right answers, so score both against one reference`},

	"padded_keys":    {"items padded:key bare:key", `the keys of {{count .items "item"}} differ only in leading zeros, as {{.padded}} and {{.bare}} do, so they are not paired`},
	"one_profile":    {"", `only one of them is a dataset profile`},
	"no_shared_item": {"", `no item is shared`},
	"items_different": {"items shared fields:texts keys:keys",
		`the {{or (join .fields " or ") "input hash"}} differs on {{.items}} of {{.shared}} shared items ({{join .keys ", "}}{{if gt .items 5.0}}, ...{{end}})`},
	"items_ambiguous": {"items shared fields:texts keys:keys",
		`{{join .fields " or "}} differs on {{.items}} of {{.shared}} shared items, and is their only text: import both with --input-column {{index .fields 0}}` +
			` if it is the question, or with --metadata-column {{index .fields 0}} if it is each run's own prompt`},
	"only_answers_differ": {"", `only right answers differ, so score both against one reference to compare them`},
	"preprocessing_differs": {"baseline candidate", `{{if eq (print .baseline) (print .candidate)}}both declare the preprocessing {{.baseline}}, with different steps` +
		`{{else}}the declared preprocessing is {{or .baseline "none"}} against {{or .candidate "none"}}{{end}}`},
	"task_differs": {"baseline candidate", `the task is {{.baseline}} against {{.candidate}}`},
	DatasetDiffers: {"baseline candidate", `they ran on {{.baseline}} and {{.candidate}}`},
	"setting_differs": {"setting baseline candidate", `{{if eq .setting "adapter.id"}}the adapter{{else}}{{.setting}}{{end}} is ` +
		`{{if known .baseline}}{{.baseline}}{{else}}{{absent .candidate}}{{end}} against {{if known .candidate}}{{.candidate}}{{else}}{{absent .baseline}}{{end}}`},

	"condition_unknown": {"condition", `{{.condition}} is withheld, and may differ`},
	"condition_differs": {"condition baseline! candidate!", `{{.condition}} differs{{if known .baseline}} ({{against .baseline .candidate}}){{end}}`},
	"reprompted":        {"items", `the prompt made of the same input differs on {{count .items "item"}}`},
	"several_models":    {"side models:texts!", `{{.the_side}}'s answers came from several models{{with .models}}: {{some . 4}}{{end}}`},
	"unique_inputs":     {"", `no other run has exactly its items and inputs`},
}
