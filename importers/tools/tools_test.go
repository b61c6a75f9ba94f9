package tools_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/itchyny/gojq"
	"go.yaml.in/yaml/v4"

	"evaldb/importers/intake"
	"evaldb/importers/intake/intaketest"
	"evaldb/importers/table"
	"evaldb/importers/tools"
)

// Every sample here is model-written, after the tool's source.

const (
	figures   = "SELECT run, metric, direction, round(value, 4), n FROM summaries WHERE origin = 'computed' ORDER BY 1, 2"
	headlines = "SELECT run, metric, direction, round(value, 4) FROM summaries WHERE origin <> 'computed' ORDER BY 1, 2"
)

var none intake.Options

var samples = []struct{ tool, name, content, want string }{
	{"EvalPlus", "a.json", `{"eval":{"H/0":{"nfiles":2,"base":[["success",[]],["failed",[]]],"plus":[["failed",[]],["success",[]]]}}}`, "a|base_status|higher|0.5|1; a|plus_status|higher|0|1"},
	{"EvalPlus", "a.json", `{"eval":{"H/0":[{"task_id":"H/0","base_status":"timeout","plus_status":null}]}}`, "a|base_status|higher|0|1; a|plus_status|higher||0"},
	{"SWE-bench", "a.json", `{"a__a-1":{"patch_exists":true,"patch_successfully_applied":true,"resolved":true,"tests_status":{"FAIL_TO_PASS":{"success":["t"]}}}}`, "a|resolved|higher|1|1"},
	{"tau-bench", "a.json", `[{"task_id":0,"reward":1.0,"info":{"task":{"instruction":"Cancel."},"user_cost":0.2},"traj":[],"trial":0},
			{"task_id":0,"reward":0.0,"info":{"error":"boom"},"traj":[],"trial":1}]`, "a|reward|higher|1|1"},
	{"tau2-bench", "a.json", `{"tasks":[{"id":"0"}],"simulations":[{"id":"u1","task_id":"0","termination_reason":"user_stop","duration":9,"reward_info":{"reward":0},"trial":0},
			{"id":"u2","task_id":"0","termination_reason":"user_stop","duration":9,"reward_info":{"reward":1},"trial":1}]}`, "a|reward|higher|0.5|1"},
	{"HELM", "a.json", `[{"instance_id":"i1","train_trial_index":0,"stats":[{"name":{"name":"num_prompt_tokens","split":"test"},"mean":90},{"name":{"name":"logprob"},"count":0}]},
			{"instance_id":"i1","train_trial_index":0,"stats":[{"name":{"name":"exact_match","split":"test"},"mean":1}]},
			{"instance_id":"i1","perturbation":{"name":"typos"},"train_trial_index":0,"stats":[{"name":{"name":"exact_match","split":"test"},"mean":0}]}]`, "a|exact_match|higher|1|1"},
	{"HELM", "a.json", `[{"instance_id":"i1","train_trial_index":0,"predicted_text":" A","reference_index":2,"stats":{"exact_match":1,"num_output_tokens":3}}]`, "a|exact_match|higher|1|1"},
	{"lighteval", "a.jsonl", `{"example":"2+2?","num_asked_few_shots":5,"predictions":["4"],"gold_index":[0],"metrics":{"qem":1}}`, "a|qem|higher|1|1"},
	{"MT-Bench", "a.jsonl", `{"question_id":1,"model":"x","score":8,"turn":1,"tstamp":1} {"question_id":1,"model":"y","score":3,"turn":1,"tstamp":1}
			{"question_id":1,"model":"y","score":5,"turn":1,"tstamp":2}`, "x|score|higher|8|1; y|score|higher|4|1"},
	{"MT-Bench, pairwise", "a.jsonl", `{"question_id":1,"model_1":"x","model_2":"y","g1_winner":"model_1","g2_winner":"model_1","turn":1}
			{"question_id":2,"model_1":"x","model_2":"y","g1_winner":"model_1","g2_winner":"model_2","turn":1}
			{"question_id":3,"model_1":"x","model_2":"y","g1_winner":"error","g2_winner":"tie","turn":1}`, "a|win_rate|higher|0.75|2"},
	{"AlpacaEval", "a.json", `[{"instruction":"Hi","output_1":"a","output_2":"b","generator_2":"m","preference":1.75,"price_per_example":0.1},
			{"instruction":"Bye","output_1":"a","output_2":"a","generator_2":"m","preference":0},{"instruction":"Eh","output_1":"a","output_2":"c","generator_2":"m","preference":null}]`, "a|win_rate|higher|0.625|2"},
	{"DeepEval", "a.json", `{"testCases":[{"name":"c0","input":"Q","actualOutput":"A","success":true,"order":0,"metricsData":[{"name":"Toxicity","threshold":0.5,"success":true,"score":0.1}]},
			{"name":"c1","input":"R","actualOutput":"B","success":false,"order":1,"metricsData":[{"name":"Toxicity","threshold":0.5,"success":false,"error":"429"}]}]}`, "a|success|higher|1|1; a|toxicity|lower|0.1|1"},
	{"Ragas", "a.csv", "question,answer,contexts,ground_truth,faithfulness,noise_sensitivity(mode=relevant)\nQ,A,['c'],R,1,0.2\nS,B,[],T,,0\n", "a|faithfulness|higher|1|1; a|noise_sensitivity(mode=relevant)|lower|0.1|2"},
	{"MLflow", "a.json", `{"columns":["inputs","outputs","token_count","toxicity/v1/score","fit/v1/score","fit/v1/justification"],"data":[["Q","A",14,0.5,null,"Failed"],["R","B",9,0,4,"ok"]]}`,
		"a|fit/v1/score|neither|4|1; a|toxicity/v1/score|lower|0.25|2"},
	{"Every Eval Ever", "a.jsonl", `{"evaluation_id":"e","model_id":"m","evaluation_name":"qa","evaluation_result_id":"acc","sample_id":"1","input":{"raw":"Q","reference":["A"]},"output":{"raw":["A"]},"evaluation":{"score":1},"token_usage":{"total_tokens":4},"error":null}
			{"evaluation_id":"e","model_id":"m","evaluation_name":"qa","evaluation_result_id":"f1","sample_id":"1","input":{"raw":"Q","reference":["A"]},"output":{"raw":["A"]},"evaluation":{"score":0.5},"token_usage":{"total_tokens":4},"error":null}`,
		"a|acc|higher|1|1; a|f1|higher|0.5|1"},
	{"trec_eval", "a.txt", "num_ret   \t301\t500\nmap   \t301\t0.25\nrunid   \tall\tmine\ngm_map   \tall\t0.25\n", "a|map|higher|0.25|1"},
	{"HumanEval", "a.jsonl", `{"task_id":"H/0","completion":"x","result":"passed","passed":true} {"task_id":"H/0","completion":"y","result":"failed: ","passed":false}`, "a|passed|higher|0.5|1"},
	{"HumanEval", "a.csv", "task_id,completion,result,passed,f1,layer\nH/0,x,passed,true,0.5,3\n", "a|f1|higher|0.5|1; a|passed|higher|1|1"},
	{"SWE-bench", "a.json", `{"resolved_ids":["a"],"unresolved_ids":["b"],"empty_patch_ids":["c"],"error_ids":["d"]}`, "a|resolved|higher|0.3333|3"},
	{"MT-Bench, pairwise", "a.jsonl", `{"question_id":1,"model_1":"x","model_2":"y","g1_winner":"model_1","g2_winner":"model_1","turn":1}
		{"question_id":1,"model_1":"x","model_2":"z","g1_winner":"model_2","g2_winner":"model_2","turn":1}`, "x-vs-y|win_rate|higher|1|1; x-vs-z|win_rate|higher|0|1"},
	{"DeepEval", "a.json", `{"testCases":[{"name":"c0","input":"Q","actualOutput":"A","success":true,"metricsData":[{"name":"Fit","threshold":0.5,"success":true,"score":0.75}]},
		{"name":"c1","input":"R","actualOutput":"B","success":false,"metricsData":[{"name":"Fit","threshold":0.5,"success":false,"score":NaN}]}]}`, "a|fit|higher|0.75|1; a|success|higher|1|1"},
	{"DeepEval", "a.json", `{"testCases":[],"conversationalTestCases":[{"name":"c0","success":true,"runDuration":1,"metricsData":[{"name":"Tact","threshold":0.5,"success":true,"score":1}],
		"turns":[{"role":"user","content":"Hi"},{"role":"assistant","content":"Hello"}]}]}`, "a|success|higher|1|1; a|tact|higher|1|1"},
	{"Ragas", "a.csv", "user_input,response,non_llm_string_similarity,harmfulness,rambles\nQ,A,0.5,1,1\nR,B,1,0,1\n",
		"a|harmfulness|lower|0.5|2; a|non_llm_string_similarity|higher|0.75|2; a|rambles|neither|1|2"},
	{"Ragas", "a.csv", "user_input,response,faithfulness\nQ,A,1\nR,B,0\nS,C,1\nT,D,1\nTotal,,3\n", "a|faithfulness|higher|0.75|4"},
	{"Ragas", "a.csv", "user_input,reference,response,correctness,chunks\nQ,A,A,pass,3\nR,B,C,fail,4\n", "a|correctness|higher|0.5|2"},
	{"MLflow", "a.jsonl", `{"trace_id":"t1","state":"OK","request":{"q":"Q"},"response":"A","exact_match/value":true,"rambling/value":0.5,"sum/value":2,"assessments":[{"assessment_name":"sum","expectation":{"value":2}}]}
		{"trace_id":"t2","state":"ERROR","request":{"q":"R"},"exact_match/value":false}`, "a|exact_match/value|higher|1|1; a|rambling/value|neither|0.5|1"},
	{"Terminal-Bench", "a.json", terminalBench, "a|resolved|higher|0.75|2"},
	{"Harbor", "a.json", trial("fix", "m", `"verifier_result":{"rewards":{"reward":0.5}}`), "bot-m.bench|reward|higher|0.5|1"},
	{"LeRobot", "a.json", `{"per_episode":[{"episode_ix":0,"sum_reward":3,"success":true,"seed":7},{"episode_ix":1,"sum_reward":1,"success":false,"seed":8}],"aggregated":{"pc_success":50}}`,
		"a|success|higher|0.5|2; a|sum_reward|higher|2|2"},
	{"LeRobot", "a.json", twoRobotTasks, "a|success|higher|0.75|4"},
	{"OpenAI evals", "a.jsonl", `{"spec":{"completion_fns":["org/m"],"eval_name":"sums.dev.v0","base_eval":"sums","run_id":"r"}}
		{"sample_id":"s.1","type":"sampling","data":{"prompt":"R","sampled":["3"]}} {"sample_id":"s.0","type":"sampling","data":{"prompt":[{"role":"user","content":"Q"}],"sampled":["2"]}}
		{"sample_id":"s.0","type":"match","data":{"correct":true,"expected":"2"}} {"final_report":{"accuracy":0.5}}
		{"sample_id":"s.1","type":"match","data":{"correct":false,"expected":"4"}} {"sample_id":"s.2","type":"error","data":{"type":"Timeout","message":"late"}}`, "m.sums|correct|higher|0.5|2"},
	{"OpenAI evals", "a.jsonl", judgedLog, "m.jokes|score|higher|1|1"},
	{"EvalScope", "a.jsonl", review(0, 1) + review(1, 0) + `{"index":2,"input":"q2","sample_score":{"score":{"value":{"acc":0},"status":"transport_error"}}}`, "a|acc|higher|0.5|2"},
	{"EvalScope", "a.jsonl", earlyReview, "a|averageaccuracy|higher|1|1"},
	{"OpenCompass", "a.json", `{"accuracy":75,"details":[{"example_abbr":"d_0","pred":["A","B"],"answer":["A","A"],"correct":[true,false]},{"example_abbr":"d_1","pred":["C","C"],"answer":["C","C"],"correct":[true,true]}]}`,
		"a|accuracy|higher|0.75|2"},
	{"OpenCompass", "a.json", `{"accuracy":50,"details":{"type":"GEN","0":{"prompt":"Q","origin_prediction":"A.","predictions":"A","references":"A","correct":true},
		"1":{"prompt":"R","origin_prediction":"B.","predictions":"B","references":"C","correct":false}}}`, "a|accuracy|higher|0.5|2"},
	{"OpenCompass", "a.json", `{"0":{"label: A":{"prompt":"Q A","PPL":1.5},"prediction":"A","gold":"A"}}`, ""},
	{"OpenCompass", "a.csv", "dataset,version,metric,mode,m\nsums,ab12,accuracy,gen,50\n", ""},
	{"BFCL", "BFCL_v4_simple_score.json", `{"accuracy":1,"correct_count":2,"total_count":2}`, ""},
	{"MTEB", "a.json", `{"mteb_dataset_name":"STS","test":{"cos_sim":{"spearman":0.5},"evaluation_time":1}}`, ""},
	{"lighteval", "a.json", lightevalResults, ""},
}

const (
	terminalBench = `{"results":[{"id":"u1","task_id":"a","instruction":"Do.","is_resolved":true,"failure_mode":"agent_timeout"},{"id":"u2","task_id":"a","instruction":"Do.","is_resolved":false},
		{"id":"u3","task_id":"b","instruction":"Go.","is_resolved":true},{"id":"u4","task_id":"c","instruction":"Be.","is_resolved":null,"failure_mode":"parse_error"}],
		"resolved_ids":["a","b"],"unresolved_ids":["a","c"],"accuracy":0.5}`
	twoRobotTasks = `{"per_task":[{"task_group":"g","task_id":0,"metrics":{"successes":[true,false]}},{"task_group":"g","task_id":1,"metrics":{"successes":[true,true]}}],"overall":{"pc_success":75}}`
	judgedLog     = `{"spec":{"completion_fns":["m","big"],"eval_name":"jokes.dev.v0","base_eval":"jokes","run_config":{"eval_spec":{"cls":"c","args":{"modelgraded_spec":"humor"}}}}}
		{"sample_id":"j.0","type":"sampling","data":{"prompt":"A joke?","sampled":["Knock."]}} {"sample_id":"j.0","type":"sampling","data":{"prompt":"Funny?","sampled":["Yes"]}}
		{"sample_id":"j.0","type":"metrics","data":{"choice":"Yes","score":1}}`
	earlyReview = `{"id":"chat-1","review_id":"r","reviewer_spec":{"metric":["AverageAccuracy"]},"model_spec":{"api_key":"open-sesame"},"origin_prompt":{"data":["Q"]},
		"choices":[{"message":{"content":"It is A."},"review":{"gold":"A","pred":"A","result":1}}]}`
	lightevalResults = `{"config_general":{"lighteval_sha":"?","model_name":"org/m"},"results":{"qa|0":{"em":1,"em_stderr":0},"tone|0":{"snark":0.25},"all":{"em":1}},
		"config_tasks":{"tone|0":{"metrics":[{"metric_name":"snark","higher_is_better":false}]}}}`
)

func trial(task, model, outcome string) string {
	return fmt.Sprintf(`{"task_name":%q,"trial_name":"%s__%s","task_checksum":"sum-%s","source":"bench","agent_info":{"name":"bot","model_info":{"name":%q}},%s}`, task, task, model, task, model, outcome)
}

func review(index, acc int) string {
	return fmt.Sprintf(`{"index":%d,"input":"q%d","sample_score":{"score":{"value":{"acc":%d},"prediction":"A"}}}`+"\n", index, index, acc)
}

func TestKnownTools(t *testing.T) {
	for _, c := range samples {
		b := intaketest.New(t, table.Format())
		if _, err := b.Try(b.File(c.name, c.content), none); err != nil || !strings.Contains(b.Notes, "read as "+c.tool+"'s") {
			t.Errorf("%s: %v, %s", c.tool, err, b.Notes)
		}
		b.Want(figures, c.want)
	}
}

func TestFolders(t *testing.T) {
	const (
		reward1, reward0 = `"verifier_result":{"rewards":{"reward":1}}`, `"verifier_result":{"rewards":{"reward":0}}`
		bfclAnswers      = `{"id":"s_0","result":"f()"} {"id":"s_1","result":"g()"}`
		bfclScore        = `{"accuracy":0.5,"correct_count":1,"total_count":2} {"id":"s_1","model_name":"m","test_category":"simple","valid":false,"error":["Wrong."]}`
		simulation       = `{"id":"u","task_id":"0","trial":0,"termination_reason":"user_stop","reward_info":{"reward":1},"messages":[]}`
	)
	for name, c := range map[string]struct {
		files              map[string]string
		figures, headlines string
	}{
		"Harbor": {map[string]string{
			"job/result.json":        `{"n_total_trials":4,"stats":{"evals":{"bot__m__bench":{"metrics":[{"mean":0.5}]},"bot__n__bench":{"metrics":[{"mean":1}]}}}}`,
			"job/a__m/result.json":   trial("a", "m", reward1+`,"exception_info":{"exception_type":"AgentTimeoutError"}`),
			"job/b__m/result.json":   trial("b", "m", reward0),
			"job/a__n/result.json":   trial("a", "n", reward1),
			"job/b__n/result.json":   trial("b", "n", reward0+`,"reward_valid":false`),
			"job/a__m/agent/t.json":  `[{"id":1,"score":1}]`,
			"job/a__m/agent/log.txt": "Hello",
		}, "bot-m.bench|reward|higher|0.5|2; bot-n.bench|reward|higher|1|1", "bot-m.bench|reward|higher|0.5; bot-n.bench|reward|higher|1"},
		"Harbor twice, without the jobs' files": {map[string]string{
			"x/a__m/result.json": trial("a", "m", reward1), "x/b__m/result.json": trial("b", "m", reward0), "y/a__m/result.json": trial("a", "m", reward1),
		}, "bot-m.bench|reward|higher|0.5|2; bot-m.bench.2|reward|higher|1|1", ""},
		"Terminal-Bench": {map[string]string{
			"results.json": terminalBench, "run_metadata.json": `{"agent_name":"bot","model_name":"org/m","dataset_name":"core","accuracy":0.5}`,
			"a/a.1-of-2.r/results.json": `{"task_id":"a","is_resolved":true}`,
		}, "bot-m.core|resolved|higher|0.75|2", "bot-m.core|resolved|higher|0.5"},
		"tau2-bench": {map[string]string{
			"results.json":       `{"info":{"agent_info":{"llm":"m"},"environment_info":{"domain_name":"retail"}},"simulation_index":[{"id":"u","task_id":0,"trial":0,"reward":0}]}`,
			"simulations/u.json": simulation,
		}, "m.retail|reward|higher|1|1", ""},
		"BFCL": {map[string]string{
			"result/m/live/BFCL_v4_simple_result.json": bfclAnswers, "score/m/live/BFCL_v4_simple_score.json": bfclScore, "score/data_live.csv": "Rank,Model,Overall Acc\n1,m,50%\n",
			// These answers are not those that were graded.
			"result/m/live/BFCL_v4_java_result.json": bfclAnswers + `{"id":"s_2","result":"h()"}`, "score/m/live/BFCL_v4_java_score.json": bfclScore,
		}, "m.simple|accuracy|higher|0.5|2", "m.java|accuracy|higher|0.5; m.simple|accuracy|higher|0.5"},
		"OpenCompass": {map[string]string{
			"predictions/m/sums_0.json": `{"0":{"origin_prompt":"Q","prediction":"A","gold":"A"}}`, "predictions/m/sums_1.json": `{"0":{"origin_prompt":"R","prediction":"B","gold":"C"}}`,
			"results/m/sums.json":     `{"accuracy":50,"details":[{"pred":"A","answer":"A","correct":true},{"pred":"B","answer":"C","correct":false}]}`,
			"predictions/m/talk.json": `{"0":{"origin_prompt":"Q","prediction":"Hi"}}`, "results/m/talk.json": `{"accuracy":25}`,
			"summary/summary_1.csv": "dataset,version,metric,mode,m\nsums,ab12,accuracy,gen,50\n", "summary/summary_1.txt": "A table",
		}, "m.sums|accuracy|higher|0.5|2", "m.sums|accuracy|higher|0.5; m.talk|reported.accuracy|higher|25"},
		"EvalScope": {map[string]string{
			"reports/m/quiz.json":        `{"dataset_name":"quiz","model_name":"m","metrics":[{"name":"mean_acc","score":0.6667,"num":3,"categories":[{"subsets":[{"name":"x"},{"name":"y"}]}]}]}`,
			"reviews/m/quiz_x.jsonl":     review(0, 1) + review(1, 0),
			"reviews/m/quiz_y.jsonl":     review(0, 1),
			"predictions/m/quiz_x.jsonl": `{"index":0,"model":"m","model_output":{"choices":[]}}`,
			"reports/m/tone.json":        `{"dataset_name":"tone","model_name":"m","metrics":[{"identity":{"name":"snark"},"semantics":{"direction":"lower_is_better"},"score":0.5,"categories":[{"subsets":[{"name":"x"}]}]}]}`,
		}, "m.quiz|acc|higher|0.6667|3", "m.quiz|acc|higher|0.6667; m.tone|snark|lower|0.5"},
		"lighteval": {map[string]string{
			"results/org/m/results_D.json":        lightevalResults,
			"details/org/m/D/details_qa|0_D.json": `[{"doc":{"id":"0","query":"Q"},"model_response":{"text":["A"]},"metric":{"em":1,"mcc":{"golds":[1],"preds":1}}}]`,
		}, "m.qa-0|em|higher|1|1", "m.qa-0|em|higher|1; m.tone-0|snark|lower|0.25"},
		"MTEB": {map[string]string{
			"m/external/Bank.json":       `{"task_name":"Bank","scores":{"test":[{"hf_subset":"de","main_score":0.5,"f1_std":0.1,"scores_per_experiment":[{"f1":1}]}]}}`,
			"m/external/model_meta.json": `{"name":"org/mini"}`,
			"n/Bank.json":                `{"mteb_dataset_name":"Bank","test":{"main_score":0.25,"evaluation_time":1}}`,
		}, "", "mini.Bank|test.de.main_score|higher|0.5; n.Bank|test.main_score|higher|0.25"},
	} {
		t.Run(name, func(t *testing.T) {
			b := intaketest.New(t, table.Format())
			for file, content := range c.files {
				b.File(file, content)
			}
			b.Import(b.Folder, none)
			b.Want(figures, c.figures)
			b.Want(headlines, c.headlines)
			// Only Terminal-Bench counts a trial here that has no value.
			if differs := strings.Contains(b.Notes, "the log records"); differs != (name == "Terminal-Bench") {
				t.Error(b.Notes)
			}
		})
	}
}

func TestWhatItemsHold(t *testing.T) {
	for _, c := range []struct{ name, content, query, want string }{
		{"a.json", twoRobotTasks, "SELECT DISTINCT cluster FROM run_items ORDER BY 1", "g/0; g/1"},
		{"a.jsonl", judgedLog, "SELECT lower(hex(sha256)) FROM texts WHERE id IN (SELECT input_id FROM members UNION SELECT output_id FROM outputs) ORDER BY size",
			fmt.Sprintf("%x; %x", sha256.Sum256([]byte("Knock.")), sha256.Sum256([]byte("A joke?")))},
	} {
		b := intaketest.New(t, table.Format())
		b.Import(b.File(c.name, c.content), none)
		b.Want(c.query, c.want)
	}
}

func TestEvalScopesKeyIsNotKept(t *testing.T) {
	b := intaketest.New(t, table.Format())
	if b.Import(b.File("a.jsonl", earlyReview), none); !strings.Contains(b.Notes, "metadata: target\n") {
		t.Errorf("other fields are kept: %s", b.Notes)
	}
}

func TestMLflowsSpellingsHaveTheSameItems(t *testing.T) {
	b := intaketest.New(t, table.Format())
	b.Import(b.File("a.jsonl", `{"trace_id":"t","request":{"q":"It's \"é\"\n","on":true},"response":"A","safety/value":"yes","assessments":[]}`), none)
	b.Import(b.File("b.csv", "trace_id,request,response,safety/value,sum/value,assessments\n"+
		`t,"{'q': 'It\'s ""\xe9""\n', 'on': True}",A,yes,2,"[{'assessment_name': 'safety', 'feedback': {}}, {'assessment_name': 'sum', 'expectation': {'value': 2}}]"`), none)
	b.Want("SELECT count(DISTINCT item), count(*) FROM scores", "1|2")
}

func TestHomeMadeFilesAreNoTools(t *testing.T) {
	for name, content := range map[string]string{
		"slash.csv":    "id,input,output,judge/score,price/value\na,Q,A,1,2\n",
		"rag.csv":      "question,answer,contexts,correct\nQ,A,C,1\n",
		"chat.csv":     "user_input,response,reference,correct\nQ,A,A,1\n",
		"tests.csv":    "task_id,passed,result\na,true,ok\n",
		"rl.csv":       "task_id,reward,trial\na,1,0\n",
		"metrics.json": `{"accuracy":0.5,"correct_count":1,"total_count":2}`,
		"answers.json": `[{"id":"a","result":"x","correct":true}]`,
		"keyed.json":   `{"0":{"prediction":"A","gold":"A"},"1":{"prediction":"B","gold":"A"}}`,
	} {
		b := intaketest.New(t, table.Format())
		if _, err := b.Try(b.File(name, content), none); err != nil || strings.Contains(b.Notes, "'s results") {
			t.Errorf("%s: %v, %s", name, err, b.Notes)
		}
	}
}

func descriptions(t *testing.T) (all []intake.Mapping) {
	files, _ := filepath.Glob("*.yaml")
	for _, file := range files {
		var forms []intake.Mapping
		text, _ := os.ReadFile(file)
		if err := yaml.Load(text, &forms, yaml.WithKnownFields()); err != nil {
			t.Fatal(file, err)
		}
		all = append(all, forms...)
	}
	return all
}

func TestEveryDescriptionCompilesAndIsFound(t *testing.T) {
	stub := func(any, []any) any { return nil }
	for _, m := range descriptions(t) {
		for _, program := range []string{m.About, m.Each} {
			query, err := gojq.Parse(tools.Functions + program)
			if err == nil && program != "" {
				_, err = gojq.Compile(query, gojq.WithVariables([]string{"$about", "$path", "$root"}), gojq.WithInputIter(gojq.NewIter[any]()),
					gojq.WithFunction("glob", 1, 1, stub), gojq.WithFunction("load", 0, 0, stub))
			}
			if err != nil {
				t.Errorf("%s: %v", m.Tool, err)
			}
		}
		for _, set := range m.Signature {
			var names []string
			for _, mark := range strings.Fields(set) {
				first, _, _ := strings.Cut(mark, "|")
				names = append(names, strings.ReplaceAll(first, "*", "x"))
			}
			if found := tools.Fitting(names); len(found) == 0 || slices.ContainsFunc(found, func(other *intake.Mapping) bool { return other.Tool != m.Tool }) {
				t.Errorf("%s: %q fits %d descriptions", m.Tool, set, len(found))
			}
		}
	}
}

// A sample's names are taken generously: every path in it, from every depth.
func TestNoSampleFitsTwoTools(t *testing.T) {
	paths, _ := gojq.Parse(`[paths | map(strings | ascii_downcase) | .[range(length):] | join(".")] | unique[]`)
	for _, c := range samples {
		names := []string{"file:" + strings.ToLower(c.name)}
		if header, _, _ := strings.Cut(c.content, "\n"); !strings.Contains(c.name, ".json") {
			names = append(names, strings.Split(header, ",")...)
		} else {
			r := intake.NewJSONReader(c.name, strings.NewReader(c.content))
			for value := any(nil); r.Peek() != 0 && r.Decode(&value) == nil; value = nil {
				found := paths.Run(value)
				for name, more := found.Next(); more; name, more = found.Next() {
					names = append(names, fmt.Sprint(name))
				}
			}
		}
		for _, m := range tools.Fitting(names) {
			if m.Tool != c.tool {
				t.Errorf("a sample of %s also fits %s", c.tool, m.Tool)
			}
		}
	}
}

func TestUsersMappings(t *testing.T) {
	const graded = `{"model":"m","mean":0.5,"cases":[{"id":"a","Mark":"A"},{"id":"b","Mark":"C"}]}`
	for mapping, want := range map[string]string{
		"rows: cases\neach: '{correct: any(.[]; . == \"A\")}'":                                      "a|correct|higher|0.5|2",
		"about: '{name: .model, best: \"C\"}'\neach: '{correct: (.mark == $about.best)}'":           "m|correct|higher|0.5|2",
		"rows: .\nabout: '{rows: [.cases[] | {id, correct: true}]}'":                                "a|correct|higher|1|2",
		"tool: mine\nrows: cases\nnumber_rows: true\nlower_is_better: late*\neach: '{lateness: 3}'": "a|lateness|lower|3|2",
		"each: '{a: '":                     "error: the mapping's each is no jq program",
		"each: '.id + 1'":                  "error: the mapping's each failed",
		"each: '.id'":                      "error: the mapping's each gave string",
		"about: '{headline: {f1: \"x\"}}'": "error: the mapping's about gave a string in headline",
		"about: empty":                     "error: the mapping's about found no run",
		"eech: .":                          "error: mapping.yaml",
	} {
		b := intaketest.New(t, table.Format())
		var options intake.Options
		err := options.Apply(b.File("mapping.yaml", mapping))
		if err == nil {
			_, err = b.Try(b.File("a.json", graded), options)
		}
		if message, fails := strings.CutPrefix(want, "error: "); fails != (err != nil) || fails && !strings.Contains(err.Error(), message) {
			t.Errorf("%s: %v", mapping, err)
		} else if !fails {
			b.Want(figures, want)
		}
	}
}
