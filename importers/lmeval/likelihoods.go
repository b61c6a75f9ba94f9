package lmeval

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/importers/evallog"
	"evaldb/internal/content"
)

// scoredChoices returns the log-likelihood of each request's continuation. Logs before 0.4.3 may lack the texts.
func (r *row) scoredChoices() (scored []content.ScoredChoice) {
	var pairs, listed [][]jsontext.Value
	var named map[string]evallog.Object
	if !evallog.Parse(r.Filtered, &pairs) {
		return nil
	}
	if !evallog.Parse(r.Arguments, &named) && !evallog.Parse(r.Arguments, &listed) {
		listed = nil
	}
	var firstContext string
	for i, pair := range pairs {
		if len(pair) != 2 || !numberOf(pair[0]).Valid {
			return nil
		}
		request := named["gen_args_"+strconv.Itoa(i)]
		context, continuation := request["arg_0"], request["arg_1"]
		if i < len(listed) && len(listed[i]) == 2 {
			context, continuation = listed[i][0], listed[i][1]
		}
		if i == 0 {
			firstContext = evallog.Text(context)
		} else if firstContext != "" && evallog.Text(context) == "" {
			break // acc_mutual_info asks for each choice again, without the question
		}
		scored = append(scored, content.ScoredChoice{Text: evallog.Text(continuation), LogProb: numberOf(pair[0]).V})
	}
	return scored
}
