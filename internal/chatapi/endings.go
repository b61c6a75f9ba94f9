package chatapi

import "strings"

// brokenOff is the ending of a reply that the server gave up on. It says nothing of the model, so Ask never returns it.
const brokenOff Ending = "broken_off"

// toolCall is the ending of a reply that waits for a tool's result.
const toolCall Ending = "tool_call"

// stopReasons has the words of OpenAI, Anthropic, Gemini, Mistral, Cohere, Together, DeepSeek, Bedrock, Zhipu, vLLM, TGI and Inspect.
var stopReasons = func() map[string]Ending {
	endings := map[string]Ending{}
	for ending, reasons := range map[Ending]string{
		Finished: "stop end_turn stop_sequence eos eos_token complete",
		CutOff: `length max_tokens max_output_tokens model_length model_context_window_exceeded error_limit repetition
			pause_turn compaction schema_enforcement_failed malformed_function_call malformed_response`,
		Refused: `content_filter content_filtered refusal guardrail_intervened sensitive error_toxic
			safety recitation blocklist prohibited_content spii image_safety`,
		toolCall:  "tool_calls tool_call tool_use function_call",
		brokenOff: "error abort timeout server_timeout network_error insufficient_system_resource",
	} {
		for reason := range strings.FieldsSeq(reasons) {
			endings[reason] = ending
		}
	}
	return endings
}()

// listedEnding is empty for a reason that is not listed. Gemini adds a detail, as in "content_filter: RECITATION".
func listedEnding(stopReason string) Ending {
	word, _, _ := strings.Cut(stopReason, ":")
	return stopReasons[strings.ReplaceAll(strings.ToLower(strings.TrimSpace(word)), "-", "_")]
}

// LoggedEnding reads a stop reason in the log of another harness. It is Finished, CutOff or Refused, or empty if the log does not say.
// A tool call is no fragment there: the harness runs the tool, and an agent hands in its answer through one.
func LoggedEnding(stopReason string) Ending {
	switch ending := listedEnding(stopReason); {
	case stopReason == "" || stopReason == "unknown":
		return ""
	case ending == Finished || ending == toolCall:
		return Finished
	case ending == Refused:
		return Refused
	}
	return CutOff
}

// settledEnding makes a reply finished only if its stop reason is known to mean that.
func (r Reply) settledEnding() Ending {
	switch listed := r.Ending; {
	case (listed == Finished || listed == toolCall) && r.Calls != "":
		return Finished
	case listed == Finished && strings.TrimSpace(r.Text) == "":
		return Empty
	case listed == Finished || listed == Refused:
		return listed
	}
	return CutOff
}
