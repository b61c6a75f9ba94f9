package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/config"
	"evaldb/cmd/evaldb/internal/render"
	"evaldb/cmd/evaldb/internal/stage/importing"
	"evaldb/db"
	"evaldb/importers/intake"
	"evaldb/importers/lerobot"
	"evaldb/internal/content"
	"evaldb/internal/fault"
)

type initCmd struct{ forceFlag }

func (*initCmd) Help() string {
	return `Reads the tables, logs and folders that it finds, and records nothing. It also writes a JSON Schema, with which editors complete the file.

Example:
  evaldb init && evaldb repro`
}

// Folders and files that hold no results, and may be huge.
var neverImported = []string{"node_modules", "vendor", "venv", "env", "__pycache__", "package.json", "package-lock.json", "tsconfig.json", config.SchemaFile}

func (c *initCmd) Run(a *app) error {
	files, err := os.ReadDir(".")
	if err = cmp.Or(err, c.checkOutput(a, config.ProjectFile)); err != nil {
		return err
	}
	scratch, err := a.keep(db.OpenScratch(a.ctx, db.Options{Holding: limitGarbage}))
	if err != nil {
		return err
	}
	env, found, rehearsal := a.env(scratch), config.Starter{}, scratch.Rehearse()
	env.Note = func(string) {}
	runsWith, named := map[string][]string{}, map[string]bool{}
	for _, file := range files {
		path := file.Name()
		if lerobot.Recognise(path) {
			found.Analyses = append(found.Analyses, path)
			continue
		} else if path[0] == '.' || slices.Contains(neverImported, path) || !file.IsDir() && !intake.IsTableName(path) && !slices.Contains([]string{".eval", ".m2"}, intake.Extension(path)) {
			continue
		}
		job, err := importing.Rehearse(env, rehearsal, []string{path}, intake.Options{OfProject: true})
		if err == nil && slices.ContainsFunc(job.Entries, func(e intake.Entry) bool { return named[e.Kind+e.Name] }) {
			err = fault.New("it would have the name of an earlier file")
		}
		if err != nil {
			found.Unread = append(found.Unread, config.Found{Path: path, About: oneLine(strings.TrimPrefix(fault.Headline(err), path+": "))})
			continue
		}
		var gives []string
		for _, e := range job.Entries {
			gives, named[e.Kind+e.Name] = append(gives, e.Kind+" "+e.Name+", "+render.Count(e.Items, "item")), true
			if found.HasReference = found.HasReference || e.Kind == string(db.RoleReference); e.Kind == string(intake.AsDataset) {
				found.Dataset = e.Name
			} else if record, err := rehearsal.LoadRows(e.ID); err == nil && e.Kind == string(db.RoleRun) {
				for _, s := range record.Series {
					if s.PerItem && s.Metric.Direction != db.Neither {
						runsWith[s.Metric.Name] = append(runsWith[s.Metric.Name], e.Name)
					}
				}
			}
		}
		found.Imports = append(found.Imports, config.Found{Path: path, About: oneLine(strings.Join(gives, "; "))})
	}
	found.Metric, found.Runs = sharedMetric(runsWith)
	err = forceFlag{true}.writeFiles(a, outputFile{path: config.ProjectFile, write: found.Write}, outputFile{path: config.SchemaFile, write: func(to io.Writer) error {
		_, err := io.WriteString(to, config.Schema)
		return err
	}})
	if err == nil {
		notef("wrote %s, with %s\n  Read it, and then: evaldb repro", config.ProjectFile, render.Count(len(found.Imports)+len(found.Analyses), "source"))
	}
	return cmp.Or(a.ctx.Err(), err)
}

func oneLine(text string) string {
	return fmt.Sprintf("%.160s", strings.Join(strings.Fields(render.Plain(text)), " "))
}

// sharedMetric picks the most usual metric that several runs have, and puts first the run that is named like a baseline.
func sharedMetric(runsWith map[string][]string) (metric string, runs []string) {
	for _, name := range slices.Sorted(maps.Keys(runsWith)) {
		if len(runsWith[name]) > 1 && (metric == "" || content.UsualRank(name) < content.UsualRank(metric)) {
			metric, runs = name, runsWith[name]
		}
	}
	if at := slices.IndexFunc(runs, regexp.MustCompile(`(?i)base|old|before|prod|main`).MatchString); at > 0 {
		runs[0], runs[at] = runs[at], runs[0]
	}
	return metric, runs
}
