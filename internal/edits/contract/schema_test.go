package contract_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func loadSchema(t *testing.T) *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile("../../../docs/writing-contract.schema.json")
	must(t, err)
	return schema
}

func validate(schema *jsonschema.Schema, data []byte) error {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

// beyondSchemas are the parser's faults that relate one value to another.
var beyondSchemas = []string{"does not match", "bytes, but the span has", "is before", "is not the passage", "is not the ID of", `", not "`}

// mutate calls try with each value in turn removed or replaced, and with an unknown key in each object.
func mutate(value any, try func()) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			mutate(item, try)
		}
	case map[string]any:
		keys := []string{"extra"}
		for key := range v {
			keys = append(keys, key)
		}
		for _, key := range keys {
			original, present := v[key]
			for _, other := range []any{nil, "", "\u00A0\uFEFF", "\u0085", "accepted", "2026-02-30T00:00:00Z", -1, 1.5, 2, false, []any{}, []any{1}, map[string]any{}} {
				v[key] = other
				try()
			}
			delete(v, key)
			try()
			if present {
				v[key] = original
				mutate(original, try)
			}
		}
	}
}

func TestSchemaAgreesWithTheParser(t *testing.T) {
	schema := loadSchema(t)
	_, records, decision := sample(t)
	records.Proposals = nil // the decision holds one
	for _, record := range []any{records, decision} {
		must(t, validate(schema, canonical(t, record)))
		var value any
		must(t, json.Unmarshal(canonical(t, record), &value))
		mutate(value, func() {
			data := canonical(t, value)
			_, parseErr := parseAny(data)
			schemaErr := validate(schema, data)
			for _, fault := range beyondSchemas {
				if parseErr != nil && strings.Contains(parseErr.Error(), fault) {
					return
				}
			}
			if (parseErr == nil) != (schemaErr == nil) {
				t.Fatalf("%s\nparser: %v\nschema: %v", data, parseErr, schemaErr)
			}
		})
	}
}
