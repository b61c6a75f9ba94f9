package notes

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/template"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/internal/content"
)

// wording declares a note's values and gives its words, as a text/template.
//
// Values are names, separated by spaces. NAME:texts is a JSON array and NAME:notes a list of notes.
// NAME:key is an item's key and NAME:keys an array of them, for which Public has stand-ins if they are sentences.
// A name that ends in ! is private: Public words the note as if that value were NULL.
// The words call a run .the_baseline or .the_candidate, or .the_side for the one that the value side says.
type wording struct{ values, text string }

var wordings = []map[Code]wording{inputWording, comparisonWording, labelWording, scopeWording, repeatsWording, gateWording, boardWording, scorecardWording, groupWording}

type fieldKind string

const (
	textList fieldKind = "texts"
	noteList fieldKind = "notes"
	keyList  fieldKind = "keys"
	oneKey   fieldKind = "key"
)

type field struct {
	name    string
	kind    fieldKind
	private bool
}

// form is a parsed wording.
type form struct {
	fields   []field
	template *template.Template
}

// forms holds the wordings that have been used. A command uses few, so it parses no others.
var forms sync.Map

func formOf(code Code) (*form, error) {
	if known, ok := forms.Load(code); ok {
		return known.(*form), nil
	}
	at := slices.IndexFunc(wordings, func(table map[Code]wording) bool { return table[code].text != "" })
	if at < 0 {
		return nil, fmt.Errorf("no note has the code %q", code)
	}
	w, f := wordings[at][code], &form{}
	for declared := range strings.FieldsSeq(w.values) {
		declared, private := strings.CutSuffix(declared, "!")
		name, kind, _ := strings.Cut(declared, ":")
		f.fields = append(f.fields, field{name, fieldKind(kind), private})
	}
	var err error
	if f.template, err = template.New(string(code)).Funcs(helpers).Option("missingkey=error").Parse(w.text); err != nil {
		return nil, err
	}
	forms.Store(code, f)
	return f, nil
}

// words falls back on the bare code for a note that it cannot word, which only hand-written JSON can be.
func (n Note) words(withPrivate bool) string {
	text, err := n.execute(withPrivate)
	if err != nil {
		return string(n.Code)
	}
	return text
}

func (n Note) execute(withPrivate bool) (string, error) {
	form, err := formOf(n.Code)
	if err != nil {
		return "", err
	}
	values := map[string]any{}
	for _, f := range form.fields {
		raw := n.Values[f.name]
		if f.private && !withPrivate {
			raw = nil
		}
		switch f.kind {
		case noteList:
			values[f.name] = Parse(string(raw)).Naming(n.Runs[0], n.Runs[1]).sentences(withPrivate)
		case textList:
			values[f.name] = texts(raw)
		case keyList:
			keys := texts(raw)
			for i := 0; i < len(keys) && !withPrivate; i++ {
				keys[i] = content.PublicKey(keys[i])
			}
			values[f.name] = keys
		default:
			values[f.name] = scalar(raw)
			if key, isText := values[f.name].(string); isText && f.kind == oneKey && !withPrivate {
				values[f.name] = content.PublicKey(key)
			}
		}
	}
	values["the_baseline"], values["the_candidate"] = cmp.Or(n.Runs[0], "the baseline"), cmp.Or(n.Runs[1], "the candidate")
	values["the_side"] = "the " + n.Text("side")
	if run, isRole := values["the_"+n.Text("side")]; isRole {
		values["the_side"] = run
	}
	var text strings.Builder
	err = form.template.Execute(&text, values)
	return text.String(), err
}

// number prints a whole number in full, and any other to 4 digits.
type number float64

func (x number) String() string {
	if f := float64(x); math.Abs(f) < 1e15 && (f == math.Trunc(f) || math.Abs(f) >= 1000) {
		return strconv.FormatFloat(f+0, 'f', 0, 64)
	}
	return strconv.FormatFloat(float64(x), 'g', 4, 64)
}

// scalar returns a number, a string or nil.
func scalar(raw jsontext.Value) any {
	var value any
	if json.Unmarshal(raw, &value, encoding) != nil {
		return nil
	}
	if x, isNumber := value.(float64); isNumber {
		return number(x)
	}
	return value
}

func texts(raw jsontext.Value) (all []string) {
	var elements []jsontext.Value
	if json.Unmarshal(raw, &elements, encoding) != nil {
		return nil
	}
	for _, element := range elements {
		if value := scalar(element); value != nil {
			all = append(all, fmt.Sprint(value))
		}
	}
	return all
}

var helpers = template.FuncMap{
	"join":  strings.Join,
	"known": func(value any) bool { return value != nil },
	// exact prints a number that the user gave, such as a margin, without rounding it.
	"exact": func(x number) string { return strconv.FormatFloat(float64(x), 'g', -1, 64) },
	"count": func(n number, noun string) string {
		if n == 1 {
			return "1 " + noun
		}
		return n.String() + " " + noun + "s"
	},
	"some": func(all []string, most int) string {
		if len(all) <= most {
			return strings.Join(all, ", ")
		}
		return fmt.Sprintf("%s and %d more", strings.Join(all[:most], ", "), len(all)-most)
	},
	"against": against,
	// absent words a setting that one side lacks, given the other side's.
	"absent": func(other any) string { return cmp.Or(map[any]string{"true": "false"}[other], "none") },
}

// against sets two values side by side. It shortens long ones around the place where they part.
func against(baseline, candidate any) string {
	const width, lead = 24, 8
	b, c := []rune(fmt.Sprint(baseline)), []rune(fmt.Sprint(candidate))
	alike := 0
	for alike < min(len(b), len(c)) && b[alike] == c[alike] {
		alike++
	}
	shorten := func(text []rune) string {
		switch {
		case max(len(b), len(c)) <= 2*width:
			return string(text)
		case alike < width-lead:
			return string(text[:min(len(text), width)])
		}
		return "..." + string(text[alike-lead:min(len(text), alike-lead+width)])
	}
	return shorten(b) + " against " + shorten(c)
}
