package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
)

func agentDemo() demo {
	return demo{unpack: unpackAgent, steps: []demoStep{
		step("A shop's questions, with their right answers.", "import tasks.csv --reference-column answer"),
		step("Three versions of a support agent, as generated logs in OpenAI's messages.", "import old.jsonl new.jsonl large.jsonl --on tasks"),
		step("Score each conversation's last answer.", "score --metric numeric_match"),
		step("Overall the new agent is better, and passes its gate.", "compare old new --gate numeric_match=0.02"),
		step("But on which items did it change, and what does it do differently there?", "explain old new"),
		step("Read one. The first call that differs is marked.", "show old new --worse numeric_match --where country=DE --limit 1"),
		{comment: "Calls are rows, for plain SQL.", args: []string{"sql", "SELECT tool, run, count(*) AS calls FROM tool_calls GROUP BY 1, 2"}},
		step("A judge sorts only the failures into kinds. It is a stand-in: a few lines of code on this machine.", "score old new --judge failure.yaml --where numeric_match=0"),
		{comment: "Count them. They also act as a field, as in --where failure=skipped_tool.",
			args: []string{"sql", "SELECT metric, run, sum(value) AS items FROM scores WHERE metric LIKE 'failure.%' GROUP BY 1, 2"}},
		step("Where the agents agree against the reference, it may be the reference that is wrong.", "query suspects"),
	}}
}

// supportAgent says how often a version of the agent goes wrong.
type supportAgent struct {
	name string
	// slips is the share of sums that it gets wrong, and skips that of fees that it does not look up, for Germany or a refund.
	slips, skips float64
}

func unpackAgent() error {
	tasks, table := supportTasks(), []byte("id,country,topic,question,answer\n")
	for _, t := range tasks {
		answer := t.price + t.fee
		if t.order%150 == 0 { // a mistake in the reference
			answer *= 10
		}
		table = fmt.Appendf(table, "t%d,%s,%s,%s,%d\n", t.order, t.country, t.topic, t.question, answer)
	}
	err := errors.Join(embedded("agent")(), startStandIn("failure.yaml"), os.WriteFile("tasks.csv", table, 0o666))
	for seed, agent := range []supportAgent{{"old", 0.27, 0}, {"new", 0.03, 0.7}, {"large", 0.04, 0}} {
		err = errors.Join(err, os.WriteFile(agent.name+".jsonl", agent.log(tasks, uint64(seed)), 0o666))
	}
	return err
}

type supportTask struct {
	order, price, fee        int
	country, topic, question string
}

func supportTasks() (tasks []supportTask) {
	random := rand.New(rand.NewPCG(1, 0))
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	for order := 1001; order <= 1600; order++ {
		t := supportTask{order: order, price: 20 + random.IntN(180), country: pick("AT", "DE", "ES", "FR", "IT", "NL"), topic: pick("books", "garden", "kitchen", "toys")}
		t.fee = map[string]int{"AT": 3, "DE": 4, "ES": 5, "FR": 6, "IT": 7, "NL": 8}[t.country]
		t.question = fmt.Sprintf("%s the %s for order %d?", pick("How much is", "What is", "Can you tell me"),
			pick("refund", "charge", "invoice", "credit", "deposit", "total", "bill", "payment"), order)
		tasks = append(tasks, t)
	}
	return tasks
}

// log has a line for each task. Its texts are plain ASCII, which Go quotes as JSON does.
func (a supportAgent) log(tasks []supportTask, seed uint64) (lines []byte) {
	const rules = "You are a shop's support agent. Look up the order and its country's fee, and give their sum."
	random := rand.New(rand.NewPCG(2, seed))
	for _, t := range tasks {
		messages := fmt.Sprintf(`{"role":"system","content":%q},{"role":"user","content":%q}`, rules, t.question)
		call := func(tool, arguments, result string) {
			messages += fmt.Sprintf(`,{"role":"assistant","content":null,"tool_calls":[{"id":%[1]q,"type":"function","function":{"name":%[1]q,"arguments":%[2]q}}]}`+
				`,{"role":"tool","tool_call_id":%[1]q,"content":%[3]q}`, tool, arguments, result)
		}
		call("get_order", fmt.Sprintf(`{"id": %d}`, t.order), fmt.Sprintf(`{"price": %d, "country": %q}`, t.price, t.country))
		answer, isTricky := t.price, t.country == "DE" || strings.Contains(t.question, "refund")
		if random.Float64() >= a.skips || !isTricky {
			call("get_fee", fmt.Sprintf(`{"country": %q}`, t.country), fmt.Sprintf(`{"fee": %d}`, t.fee))
			answer += t.fee
		}
		if random.Float64() < a.slips {
			answer += 10 + random.IntN(30)
		}
		lines = fmt.Appendf(lines, `{"id":"t%d","messages":[%s,{"role":"assistant","content":"That comes to %d euros."}]}`+"\n", t.order, messages, answer)
	}
	return lines
}
