package main

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v4"

	"evaldb/cmd/evaldb/internal/config"
	"evaldb/internal/chatapi/chattest"
	"evaldb/internal/testenv"
)

// Every column and setting that can hold text is classed here. testdata/markers.txtar must plant a
// marker in each private one: ZQITEM in what is about an item, ZQSET in a setting or path, and ZQKEY in a secret.

const (
	privateColumns = `steps.params steps.source names.source names.mapping items.key datasets.task runs.task runs.preprocessing
		members.input_id members.type members.cluster members.metadata_id members.source outputs.output_id outputs.error_id outputs.metadata_id
		parts.tool_id parts.text_id attachments.text_id attachments.source remarks.text_id flags.message_id review_decisions.source_id review_decisions.edits_id
		review_ratings.source_id matched_records.detail_id matched_harms.evidence_id labels.metric labels.labeller labels.note_id
		answers.input_id answers.output_id answers.records_id answers.error_id answers.remarks_id answers.conversation_id answers.system_id saved_queries.sql`
	// These store the texts that the columns above refer to.
	storageColumns = `packs.data loose_texts.text_id loose_texts.body`
	// These hold names, evaldb's own words, commits, times and hashes.
	publicColumns = `steps.kind steps.name steps.key steps.text_digest steps.digest steps.evaldb_version steps.git_commit steps.created_at
		steps.public_params steps.rows_digest step_inputs.role names.kind names.name names.recorded_at names.git_commit names.made_on texts.sha256 texts.state
		runs.role runs.preprocessing_digest runs.inputs_digest runs.fields_digest runs.others_digest runs.outputs_digest datasets.others_digest
		members.revision members.fields members.guessable_fields
		members.kept_fields parts.role parts.kind attachments.role attachments.revision remarks.metric remarks.kind flags.analyzer flags.metric flags.level
		metrics.name metrics.reference metrics.direction metrics.definition metrics.statistic series_terms.terms series.origin series.ci_method series.digest series.keyless_digest
		series.own_method series_columns.spans series_columns.scores series_columns.weights series_columns.highs series.scoring review_decisions.proposal review_decisions.outcome review_ratings.subject review_ratings.metric
		matched_records.kind matched_records.record matched_records.outcome matched_records.basis matched_records.reason matched_records.decided_as
		matched_members.suggestion matched_harms.metric matched_harms.rule labels.labelled_at labels.replaces assignments.split early_results.run
		invocations.started_at answers.key answers.scores answers.created_at answers.unfinished import_memos.fingerprint import_memos.entries tombstones.kind
		tombstones.digest tombstones.item tombstones.name tombstones.forgotten_at saved_queries.name saved_queries.saved_at stored_views.name`

	privateSettings = `imports import.path import.repository import.revisions import.rows import.mapping import.missing import.columns.id import.columns.input
		import.columns.output import.columns.conversation import.columns.reference import.columns.error import.columns.cluster import.columns.repeat import.columns.run
		import.columns.type import.columns.metric import.columns.value import.columns.metadata import.columns.probability import.own_fields
		analyze analysis.path analysis.columns.action analysis.columns.state analysis.columns.timestamp analysis.columns.episode analysis.columns.frame
		materializations materialization.task materialization.description materialization.canonical.stage_directions
		materialization.canonical.extra_stage_directions materialization.canonical.remove_lines materialization.canonical.remove_passages
		runs run.task run.description run.params backend.command backend.deps backend.ignore backend.fields backend.env backend.secrets
		backend.runtime_lock.path backend.model backend.model.source backend.model.manifest backend.model.files.path backend.base_url
		backend.system backend.prompt backend.params match.glossary score.boilerplate score.extract score.judges
		scorer.command scorer.deps scorer.fields scorer.env scorer.secrets scorer.params scorer.ignore scorer.runtime_lock.path
		scorer.model scorer.model.source scorer.model.manifest scorer.model.files.path judge.description judge.params judge.choices judge.where scorer.where`
	// These are private too, and are planted only where Vale is installed.
	valeSettings = `backend.config match.vale_config`
	// These hold names, numbers, hashes and the cohort's seed. A matrix's values name its runs, and a judge's categories its metrics.
	publicSettings = `import.name import.encoding import.on import.from import.metric import.higher_is_better import.lower_is_better import.worst
		analysis.name analysis.gripper_dims analysis.action_range analysis.state_range cohort.dataset cohort.seed
		materialization.id materialization.version materialization.source.dataset_id adapter.id
		run.id run.data.materialization_id run.data.dataset_id run.matrix run.timeout backend.type backend.version backend.runtime_lock.sha256
		backend.model.revision backend.model.files.sha256 backend.higher_is_better backend.lower_is_better score.reference score.metrics
		scorer.runtime_lock.sha256 scorer.model.revision scorer.model.files.sha256
		backend.worst scorer.worst scorer.id scorer.type scorer.higher_is_better scorer.lower_is_better scorer.timeout judge.id judge.metric judge.scale judge.against judge.timeout judge.categories backend.input_as
		scorecard.baseline scorecard.candidates scorecard.reduce scorecard.corrected_by scorecard.worst primary.metric drift.metric guard.metric`
)

// markedFolders have a project file each.
var markedFolders = []string{".", "writing"}

func TestNoMarkerLeavesTheFile(t *testing.T) {
	t.Parallel()
	p, hasVale := markedProject(t)
	checkSettingsAreMarked(p, hasVale)
	checkColumnsAreMarked(p, hasVale)
	p.wantNo("eval.db", "ZQKEY", fmt.Sprintf("%x", sha256.Sum256([]byte(`"ZQKEY1"`))))

	p.run("share", "copy.db")
	p.run("report", "old", "new", "--by", "type", "-o", "slices.html")
	p.run("report", "old", "new", "--where", "type=My ZQITEM rash is back", "-o", "some.html")
	p.run("report", "command", "hosted", "--best-effort", "-o", "runs.html")
	p.run("report", "rewrites", "proposer", "-o", "edits.html")
	for _, file := range []string{"copy.db", "evaldb.lock", "writing/evaldb.lock", "slices.html", "some.html", "runs.html", "edits.html"} {
		p.wantNo(file, "ZQITEM", "ZQSET", "zqitem", "zqset") // importers put the names of columns in lower case
	}

	const spelling = `SELECT group_concat(concat_ws(' ', item, type, cluster), ';' ORDER BY run, item) FROM run_items
		UNION ALL SELECT group_concat(metric || labeller, ';' ORDER BY metric, item) FROM run_labels UNION ALL SELECT sql FROM saved_queries WHERE name = 'plain'`
	p.run("verify", "--db", "copy.db")
	p.run("merge", "eval.db", "--db", "copy.db")
	p.run("verify", "--db", "copy.db")
	if full, restored := p.run("sql", spelling, "--format", "csv"), p.run("sql", spelling, "--format", "csv", "--db", "copy.db"); full != restored {
		t.Errorf("a merge restores\n%s\nand the full file has\n%s", restored, full)
	}

	for _, v := range rowsOf[struct{ Kind, Name string }](p, "sql", "SELECT DISTINCT kind, name FROM names WHERE kind IN ('dataset', 'run')") {
		p.run("forget", v.Name, "--as", v.Kind, "--text", "--yes")
	}
	p.wantNo("eval.db", "ZQITEM")
	p.run("merge", "copy.db")
	p.wantNo("eval.db", "ZQITEM")
	p.run("verify")
}

// markedProject records testdata/markers.txtar.
func markedProject(t *testing.T) (p project, hasVale bool) {
	model := chattest.Start(func(r chattest.Request) chattest.Response { return r.Say("ZQITEM is why. Verdict: yes") })
	server := httptest.NewServer(http.StripPrefix("/ZQSET", model.Config.Handler))
	t.Cleanup(model.Close)
	t.Cleanup(server.Close)
	archive, err := txtar.ParseFile("../../testdata/markers.txtar")
	if err != nil {
		t.Fatal(err)
	}
	_, missing := exec.LookPath("vale")
	hasVale = missing == nil || testenv.SkippingFails()
	fill := strings.NewReplacer("$URL", server.URL, "$HASH", fmt.Sprintf("%x", sha256.Sum256([]byte("pinned\n"))), "#vale ", map[bool]string{false: "#"}[hasVale])
	p = newProject(t)
	for _, file := range archive.Files {
		p.write(file.Name, fill.Replace(string(file.Data)))
	}
	p.write("ZQSET/repository/guide.md", "A ZQITEM draft.\n")
	draft := p.commitAll("ZQSET/repository")
	p.write("ZQSET/repository/guide.md", "The ZQITEM text.\n")
	p.write("ZQSET/corpus.json", corpusManifest(corpusEntry("guide", "how-to", "guide.md", draft, publishedAt(p.commitAll("ZQSET/repository")))))
	p.write("ZQSET/repository/.git/refs/tags/ZQSET", draft+"\n")
	for _, folder := range markedFolders {
		repro := p.command("repro", "--db", filepath.Join(p.dir, "eval.db"))
		repro.Dir, repro.Env = filepath.Join(p.dir, folder), append(repro.Env, "ZQSET_VARIABLE=ZQKEY")
		if out, err := repro.CombinedOutput(); err != nil || strings.Contains(string(out), "ZQKEY") {
			t.Fatalf("repro failed, or printed a secret: %v\n%s", err, out)
		}
	}
	p.write("checked.csv", p.rejectingSheet("rewrites"))
	for _, command := range []string{
		"import checked.csv", "score rewrites", "import ZQSET/labels.csv --onto old", "import ZQSET/tree ZQSET/calibra.json",
		"query --save plain plain.sql", "query --save quoting quoting.sql",
	} {
		p.run(strings.Fields(command)...)
	}
	return p, hasVale
}

func (p project) wantNo(file string, markers ...string) {
	p.t.Helper()
	for _, marker := range markers {
		if p.holds(file, marker) {
			content, _ := os.ReadFile(filepath.Join(p.dir, file))
			at := strings.Index(string(content), marker)
			p.t.Errorf("%s holds %s, in a pack or here: %q", file, marker, content[max(at-100, 0):min(at+100, len(content))])
		}
	}
}

// checkClasses compares the places that exist, and whether each has a marker, with their classes.
func checkClasses(t testing.TB, marked map[string]bool, private, others string) {
	t.Helper()
	for _, place := range strings.Fields(private + " " + others) {
		if _, exists := marked[place]; !exists {
			t.Errorf("%s is classed, and no longer exists", place)
		}
	}
	for _, place := range slices.Sorted(maps.Keys(marked)) {
		if isPrivate := slices.Contains(strings.Fields(private), place); isPrivate && !marked[place] {
			t.Errorf("%s is private: plant a marker in it, in testdata/markers.txtar", place)
		} else if !isPrivate && !slices.Contains(strings.Fields(others), place) {
			t.Errorf("%s can hold text: class it as public or private", place)
		}
	}
}

func checkColumnsAreMarked(p project, hasVale bool) {
	columns := rowsOf[struct {
		Owner, Name string
		IsText      int
	}](p, "sql", `SELECT t.name AS owner, c.name, c.name IN (SELECT "from" FROM pragma_foreign_key_list(t.name) WHERE "table" = 'texts') AS is_text
		FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND (c.type NOT IN ('INTEGER', 'REAL') OR is_text)`)
	var tests []string
	for _, c := range columns {
		value := cmp.Or(map[int]string{1: "(SELECT text FROM text_values WHERE id = t.%s)"}[c.IsText], "t.%s")
		tests = append(tests, fmt.Sprintf("SELECT '%s.%s' AS place, EXISTS (SELECT 1 FROM %[1]s t WHERE instr(%[3]s, 'ZQ')) AS marked", c.Owner, c.Name, fmt.Sprintf(value, c.Name)))
	}
	marked := map[string]bool{}
	for _, row := range rowsOf[struct {
		Place  string
		Marked int
	}](p, "sql", strings.Join(tests, " UNION ALL ")) {
		marked[row.Place] = row.Marked == 1
	}
	marked["answers.records_id"] = marked["answers.records_id"] || !hasVale // only Vale gives records here
	checkClasses(p.t, marked, privateColumns, publicColumns+" "+storageColumns)
}

// schemaNode is a part of the project file's JSON Schema.
type schemaNode struct {
	Ref                     string `json:"$ref"`
	Type                    any
	AnyOf                   []schemaNode
	Items                   *schemaNode
	Properties, Definitions map[string]schemaNode
}

func checkSettingsAreMarked(p project, hasVale bool) {
	var root schemaNode
	if err := json.Unmarshal([]byte(config.Schema), &root, json.MatchCaseInsensitiveNames(true)); err != nil {
		p.t.Fatal(err)
	}
	marked := map[string]bool{}
	// walk visits every place in the schema, with what the project has there.
	var walk func(n schemaNode, place string, value any)
	walk = func(n schemaNode, place string, value any) {
		object, isObject := value.(map[string]any)
		list, isList := value.([]any)
		hasMarker := strings.Contains(strings.ToUpper(fmt.Sprint(value)), "ZQ")
		switch name := strings.TrimPrefix(n.Ref, "#/definitions/"); {
		case place == "backends":
			for _, backend := range object {
				walk(root.Definitions["backend"], "backend", backend)
			}
		case name == "text" || name == "texts" || n.Type == "string":
			marked[place] = marked[place] || !isObject && (!isList || name == "texts") && hasMarker
		case n.Type == "object" && n.Properties == nil:
			marked[place] = marked[place] || hasMarker
		case name != "":
			walk(root.Definitions[name], name, value)
		case n.Items != nil:
			for _, element := range append(list, nil) {
				walk(*n.Items, place, element)
			}
		}
		for _, alternative := range n.AnyOf {
			walk(alternative, place, value)
		}
		for key, property := range n.Properties {
			walk(property, strings.TrimPrefix(place+"."+key, "."), object[key])
		}
	}
	for _, folder := range markedFolders {
		var settings any
		text, err := os.ReadFile(filepath.Join(p.dir, folder, config.ProjectFile))
		if err := cmp.Or(err, yaml.Unmarshal(text, &settings)); err != nil {
			p.t.Fatal(err)
		}
		walk(root, "", settings)
	}
	if hasVale {
		checkClasses(p.t, marked, privateSettings+" "+valeSettings, publicSettings)
	} else {
		checkClasses(p.t, marked, privateSettings, publicSettings+" "+valeSettings)
	}
}
