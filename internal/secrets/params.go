package secrets

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// In reports whether a text holds a credential.
func In(text string) bool { return FromText(text) != text }

// FromParams returns a step's params without the secrets in its settings, and without the hashes of those in its fingerprint.
func FromParams(params jsontext.Value) (jsontext.Value, error) {
	var sections map[string]jsontext.Value
	if !mayHoldSecret(string(params)) || json.Unmarshal(params, &sections, jsontext.AllowInvalidUTF8(true)) != nil || sections["settings"] == nil {
		return params, nil
	}
	settings, err := FromJSON(sections["settings"])
	if err != nil {
		return nil, err
	}
	changed := !bytes.Equal(settings, sections["settings"])
	sections["settings"] = settings
	var fingerprint map[string]string
	var named struct {
		Command jsontext.Value            `json:"command"`
		URL     jsontext.Value            `json:"base_url"`
		Params  map[string]jsontext.Value `json:"params"`
	}
	if json.Unmarshal(sections["fingerprint"], &fingerprint) == nil && json.Unmarshal(settings, &named) == nil {
		cleaned := map[string]string{}
		for label, hash := range fingerprint {
			kind, name, _ := strings.Cut(label, " ")
			setting := map[string]jsontext.Value{"command": named.Command, "base_url": named.URL, "param": named.Params[name]}[kind]
			if bytes.Contains(setting, []byte(removed)) || kind == "env" && isName(name) {
				hash = hashOfSecret(hash)
			}
			cleaned[FromText(label)], changed = hash, changed || hash != fingerprint[label] || In(label)
		}
		sections["fingerprint"], err = json.Marshal(cleaned, json.Deterministic(true))
	}
	if !changed || err != nil {
		return params, err
	}
	return json.Marshal(sections, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}

// hashOfSecret keeps one byte: enough to say that a setting changed, and too little to look up its value.
func hashOfSecret(hash string) string {
	if strings.HasPrefix(hash, removed) {
		return hash
	}
	return removed + hash[:min(2, len(hash))]
}

// SameHash compares a hash of a stored fingerprint with that of a setting.
func SameHash(stored, hash string) bool { return stored == hash || stored == hashOfSecret(hash) }

// InFields reports whether an item's fields hold a credential that FromField would remove.
func InFields(fields string) bool {
	var named map[string]jsontext.Value
	if !mayHoldSecret(fields) || json.Unmarshal([]byte(fields), &named, jsontext.AllowInvalidUTF8(true)) != nil {
		return false
	}
	for name, value := range named {
		if bytes.Count(FromField(name, value), []byte(removed)) > bytes.Count(value, []byte(removed)) {
			return true
		}
	}
	return false
}

// FromField cleans an item's field if its name says that it is about a call, such as stderr or judge_error.
// Any other field is the item's content, which may well be about passwords.
func FromField(name string, value jsontext.Value) jsontext.Value {
	name = strings.ToLower(name)
	if !slices.ContainsFunc([]string{"error", "exception", "traceback", "stderr", "command", "params"}, func(word string) bool { return strings.Contains(name, word) }) {
		return value
	}
	cleaned, err := FromJSON(value)
	if err != nil {
		return jsontext.Value(`"` + removed + `"`)
	}
	return cleaned
}
