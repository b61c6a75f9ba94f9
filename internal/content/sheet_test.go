package content

import (
	"fmt"
	"testing"

	"evaldb/internal/extract"
)

func TestOptionsAreLetteredAndMarked(t *testing.T) {
	const likely = `{"choice_logprobs":[{"text":" %s","logprob":-3},{"text":" %s","logprob":-2}]}`
	for name, c := range map[string]struct{ format, input, metadata, want string }{
		"copied under a second name": {"lm-eval", `{"doc":{"query":"q","choices":["x","y"],"endings":["x","y"]},"target":"1"}`, "", "[{A x false} {B y true}]"},
		"its own labels":             {"table", "q", `{"choices":{"label":["1","2"],"text":["x","y"]},"answerKey":"1"}`, "[{1 x true} {2 y false}]"},
		"counted from 1 or 0":        {"lm-eval", `{"doc":{"sentence":"q","option1":"x","option2":"y"},"target":"1"}`, "", "[{A x false} {B y false}]"},
		"scored numbers":             {"lm-eval", `{"doc":{"question":"q"},"target":"1"}`, fmt.Sprintf(likely, "1", "5"), "[{A 1 false} {B 5 true}]"},
		"scored letters":             {"lm-eval", `{"doc":{"question":"q","choices":["x","y"]},"target":"0"}`, fmt.Sprintf(likely, "A", "B"), "[{A x true} {B y false}]"},
		"scored in another order":    {"lm-eval", `{"doc":{"question":"q","choices":["x","y"]},"target":"0"}`, fmt.Sprintf(likely, "y", "x"), "[{A y true} {B x false}]"},
		"letters as texts":           {"table", "q", `{"choices":["B","A"],"target":"A"}`, "[{A B true} {B A false}]"},
		"Inspect goes by letter":     {"inspect", `{"input":"q","choices":["B","A","O"],"target":["A","C"]}`, "", "[{A B true} {B A false} {C O true}]"},
	} {
		sheet := SheetOf(c.format, c.input, "", c.metadata, nil)
		var alone extract.NamingTally
		alone.Add(sheet.Target, sheet.Choices)
		sheet.MarkRight(sheet.Target, alone.Naming())
		if got := fmt.Sprint(sheet.Options); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAssertionsAreFilledIn(t *testing.T) {
	test := `{"vars":{"expected":7,"user":{"city":"Bern"}},"assert":[{"type":"contains","value":"{{expected}} in {{ user.city }}, {{other}}"}]}`
	if got, want := Describe("promptfoo", test, "").Target, "contains 7 in Bern, {{other}}"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
