package content

import (
	"strings"
	"testing"
)

func TestWhichFieldsAreTheRunsOwn(t *testing.T) {
	for names, want := range map[string]bool{
		`latency_ms timestamp created_at request_id model model_name raw_output input_tokens finish_reason judge_reasoning
		 system_prompt retrieved_contexts usage.total_tokens start_time result termination_reason g1_judgment correctness/rationale`: true,
		`table schema subject language time_zone due_date previous_response expected_error reference_output dataset_version
		 request_text tools history 2`: false,
	} {
		for name := range strings.FieldsSeq(names) {
			if got := isRunsOwn(name); got != want {
				t.Errorf("isRunsOwn(%q) = %v", name, got)
			}
		}
	}
}

func TestTheDigestOfOtherFields(t *testing.T) {
	type item struct{ key, input, metadata string }
	digest := func(items ...item) [32]byte {
		var fields OtherFields
		for _, i := range items {
			fields.Note(i.key, i.input, i.metadata)
		}
		return fields.Sum()
	}
	first, second := item{"1", "Q1", `{"level":2,"model":"a"}`}, item{"2", "Q2", `{"level":3}`}
	want := digest(first, second)
	if digest(second, item{"1", "", `{"level":"2.0","model":"b","question":"Q1"}`}) != want {
		t.Error("order, spelling, the question's place or the run's own field changes it")
	}
	for _, changed := range []item{{"1", "Q1", `{"level":3}`}, {"1", "Q?", `{"level":2}`}, {"3", "Q1", `{"level":2}`}, {"1", "Q1", `{"depth":2}`}} {
		if digest(changed, second) == want {
			t.Errorf("%v leaves it as it was", changed)
		}
	}
	if digest(item{"1", "Q1", `{"model":"a"}`}) != digest() {
		t.Error("items without other fields change it")
	}
}
