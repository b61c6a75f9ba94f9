package config

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"
)

func TestTheSchemaAcceptsTheDemos(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	compiler.AddResource(SchemaFile, must(jsonschema.UnmarshalJSON(strings.NewReader(Schema))))
	schema := must(compiler.Compile(SchemaFile))
	accepts := func(text []byte) error {
		var project any
		if err := yaml.Unmarshal(text, &project); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(project)
	}
	demos := must(filepath.Glob("../../../../testdata/demo/*/evaldb.yaml"))
	for _, path := range demos {
		if err := accepts(must(os.ReadFile(path))); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	if len(demos) < 3 || accepts([]byte("scorecard: {baseline: a, candidates: b, primary: {metrc: x}}")) == nil {
		t.Errorf("found %d demos, or a slip was accepted", len(demos))
	}
}

func TestTheSchemaIsCurrent(t *testing.T) {
	root := objectOf(reflect.TypeFor[projectKeys]())
	root.Dialect, root.Title = "http://json-schema.org/draft-07/schema#", ProjectFile
	root.Definitions = definitions()
	want := string(must(json.Marshal(root, json.Deterministic(true), jsontext.WithIndent("  ")))) + "\n"
	if os.Getenv("UPDATE_DOCS") != "" {
		write(t, SchemaFile, want)
	} else if Schema != want {
		t.Errorf("%s is out of date; run: just docs", SchemaFile)
	}
}

// A shape is a JSON Schema.
type shape struct {
	Dialect     string            `json:"$schema,omitzero"`
	Title       string            `json:"title,omitzero"`
	Description string            `json:"description,omitzero"`
	Ref         string            `json:"$ref,omitzero"`
	Type        any               `json:"type,omitzero"` // a name, or several
	Enum        []string          `json:"enum,omitzero"`
	Minimum     *int              `json:"minimum,omitzero"`
	Default     jsontext.Value    `json:"default,omitzero"`
	AnyOf       []*shape          `json:"anyOf,omitzero"`
	Items       *shape            `json:"items,omitzero"`
	Properties  map[string]*shape `json:"properties,omitzero"`
	Required    []string          `json:"required,omitzero"`
	Others      any               `json:"additionalProperties,omitzero"` // false, or a shape
	Definitions map[string]*shape `json:"definitions,omitzero"`
}

func ref(name string) *shape { return &shape{Ref: "#/definitions/" + name} }

func anyOf(shapes ...*shape) *shape { return &shape{AnyOf: shapes} }

// definitions describes what the "is" tag of a node may name, and the entries of lists.
func definitions() map[string]*shape {
	adapter := objectOf(reflect.TypeFor[adapterKeys]())
	adapter.Properties["id"] = anyOf(&shape{Enum: adapterIDs}, &shape{Type: "string"})
	run := objectOf(reflect.TypeFor[runKeys]())
	run.Others = nil // they are parameters
	scorer := backendOf(reflect.TypeFor[scorerKeys](), reflect.TypeFor[typeKey](), reflect.TypeFor[programKeys]())
	scorer.Required = objectOf(reflect.TypeFor[scorerKeys]()).Required
	scorer.Properties["model"] = anyOf(scorer.Properties["model"], ref("text")) // a parameter of a named backend
	return map[string]*shape{
		"text":            {Type: []string{"string", "number", "boolean"}},
		"texts":           anyOf(ref("text"), &shape{Type: "array", Items: ref("text")}),
		"import":          objectOf(reflect.TypeFor[importKeys]()),
		"analysis":        objectOf(reflect.TypeFor[analysisKeys]()),
		"cohort":          objectOf(reflect.TypeFor[Cohort]()),
		"materialization": objectOf(reflect.TypeFor[materializationKeys]()),
		"adapter":         adapter,
		"dialogue":        objectOf(reflect.TypeFor[dialogueKeys]()),
		"backend":         backendOf(reflect.TypeFor[definitionKeys](), reflect.TypeFor[programKeys](), reflect.TypeFor[chatKeys](), reflect.TypeFor[valeKeys]()),
		"backends":        {Type: "object", Others: ref("backend")},
		"run":             run,
		"scorer":          scorer,
		"judge":           objectOf(reflect.TypeFor[judgeKeys]()),
		"primary":         objectOf(reflect.TypeFor[Primary]()),
		"drift":           objectOf(reflect.TypeFor[Drift]()),
		"guard":           objectOf(reflect.TypeFor[Guard]()),
	}
}

// backendOf allows the keys of each struct and requires none, since the backend's type decides which apply.
func backendOf(structs ...reflect.Type) *shape {
	all := map[string]*shape{}
	for _, t := range structs {
		for name, property := range objectOf(t).Properties {
			if first := all[name]; first == nil {
				all[name] = property
			} else if first.Ref != property.Ref {
				all[name] = anyOf(first, property)
			}
		}
	}
	all["type"] = &shape{Description: all["type"].Description, AnyOf: []*shape{{Enum: backendTypes()}, {Type: "string"}}}
	return &shape{Type: "object", Properties: all}
}

func objectOf(t reflect.Type) *shape {
	object := &shape{Type: "object", Properties: map[string]*shape{}, Others: false}
	for _, k := range keysOf(t) {
		property := shapeOf(k.Type, k.Tag)
		property.Description = k.Tag.Get("help")
		if text := k.Tag.Get("default"); text != "" {
			property.Default = jsontext.Value(text)
		}
		if k.Tag.Get("need") != "" {
			object.Required = append(object.Required, k.name)
		}
		object.Properties[k.name] = property
	}
	return object
}

func shapeOf(t reflect.Type, tag reflect.StructTag) *shape {
	switch is := tag.Get("is"); {
	case t == reflect.TypeFor[*node]() && is == "":
		return &shape{Type: "object"}
	case t == reflect.TypeFor[*node]() && slices.Contains([]string{"import", "analysis", "materialization", "run", "judge"}, is):
		return anyOf(&shape{Type: "string"}, ref(is)) // a path may stand for these
	case t == reflect.TypeFor[*node]():
		return ref(is)
	case t.Kind() == reflect.Pointer:
		return shapeOf(t.Elem(), tag)
	case t.Kind() == reflect.Slice:
		entry := shapeOf(t.Elem(), tag)
		if entry.Ref == ref("text").Ref {
			return ref("texts")
		}
		return anyOf(&shape{Type: "array", Items: entry}, entry)
	case tag.Get("oneof") != "":
		return &shape{Enum: strings.Fields(tag.Get("oneof"))}
	case t.Kind() == reflect.String || t == reflect.TypeFor[Name]() || t == reflect.TypeFor[time.Duration]():
		return ref("text")
	case t.Kind() == reflect.Bool:
		return &shape{Type: "boolean"}
	case t.Kind() == reflect.Int:
		return &shape{Type: "integer", Minimum: new(must(strconv.Atoi(cmp.Or(tag.Get("least"), "0"))))}
	case t.Kind() == reflect.Float64:
		return &shape{Type: "number"}
	case t.Kind() == reflect.Map:
		return &shape{Type: "object", Others: shapeOf(t.Elem(), tag)}
	case slices.Contains([]string{"Cohort", "Primary", "Drift", "Guard"}, t.Name()):
		return ref(strings.ToLower(t.Name()))
	}
	return objectOf(t)
}
