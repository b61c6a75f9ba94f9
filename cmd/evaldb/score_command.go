package main

import (
	"encoding/csv"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/cmd/evaldb/internal/backend/command"
	"evaldb/cmd/evaldb/internal/config"
	"evaldb/db"
	"evaldb/internal/fault"
)

// scorerFlags declare an outside scorer, as a backend's keys do in a config.
type scorerFlags struct {
	Command        string            `help:"An outside scorer to run in place of the built-in metrics. It is split at spaces, except within double quotes; no shell sees it." placeholder:"'PROGRAM ARG...'"`
	Dep            []string          `help:"A file or folder that it needs." placeholder:"PATH" sep:"none"`
	Ignore         []string          `help:"A file or folder that it names, but that cannot change its scores, such as a log." placeholder:"PATH" sep:"none"`
	Field          []string          `help:"A field of each item to send it, as metadata." placeholder:"NAME"`
	Env            map[string]string `help:"A variable to set for it." placeholder:"NAME=VALUE" mapsep:"none"`
	Secret         []string          `help:"A variable to pass on, and never to hash or store." placeholder:"NAME"`
	Param          map[string]string `help:"A parameter to send with each item." placeholder:"NAME=VALUE" mapsep:"none"`
	HigherIsBetter []string          `help:"Its scores for which more is better." placeholder:"METRIC"`
	LowerIsBetter  []string          `help:"Its scores for which less is better." placeholder:"METRIC"`
	programFlags
}

func (f scorerFlags) describesProgram() bool {
	return len(slices.Concat(f.Dep, f.Ignore, f.Field, f.Secret, f.HigherIsBetter, f.LowerIsBetter))+len(f.Env)+len(f.Param) > 0
}

func (f scorerFlags) scorer() (config.Scorer, error) {
	for _, name := range f.HigherIsBetter {
		if slices.Contains(f.LowerIsBetter, name) {
			return config.Scorer{}, exitf(statusUsage, "%s is given both --higher-is-better and --lower-is-better", name)
		}
	}
	words := csv.NewReader(strings.NewReader(strings.TrimSpace(f.Command)))
	words.Comma, words.TrimLeadingSpace = ' ', true
	args, err := words.Read()
	if err != nil {
		return config.Scorer{}, exitWith(statusUsage, fault.New("--command: cannot split %q into arguments", f.Command).
			WithHint("Put double quotes around a whole argument that holds spaces"))
	}
	params := backend.Params{}
	for name, value := range f.Param {
		if params[name] = []byte(value); !jsontext.Value(value).IsValid() {
			params[name] = []byte(db.JSON(value))
		}
	}
	return config.Scorer{
		ID: config.Name{Value: args[len(args)-1]},
		Backend: config.Backend{
			Type: config.Command, Params: params, Directions: config.Directions{Higher: f.HigherIsBetter, Lower: f.LowerIsBetter},
			Program: &command.Spec{Protocol: command.Command, Dir: ".", Command: args, Deps: f.Dep, Ignore: f.Ignore, Env: f.Env, Secrets: f.Secret, Fields: f.Field},
		},
	}, nil
}
