package chatapi

import (
	"cmp"
	"strings"
)

// Usage is what a call took. What the server did not report, or not readably, is nil.
type Usage struct {
	InputTokens  *int64   // with the cached ones
	OutputTokens *int64   // with those spent on reasoning
	Dollars      *float64 // if the server states a cost
	CachedTokens *int64   // the part of InputTokens that was read from the vendor's cache
}

// Counts are token counts as a vendor or a harness gives them. One that is not given is 0.
type Counts struct{ Input, Output, Total, Reasoning, Cache int64 }

// Whole returns the input with its cached tokens, and the output with its reasoning. Most vendors count so already.
// Gemini and xAI have reasoning only in the total, Perplexity only apart, and some gateways have cached tokens only in the total.
func (c Counts) Whole() (input, output int64) {
	rest := c.Total - c.Input - c.Output
	switch {
	case rest > 0 && rest == c.Cache:
		c.Input += rest
	case rest > 0 && c.Input > 0:
		c.Output += rest
	}
	return c.Input, max(c.Output, c.Reasoning)
}

func orZero(count *int64) int64 { return *cmp.Or(count, new(int64)) }

func openAIUsage(used object) Usage {
	input, output, total := used.count("prompt_tokens"), used.count("completion_tokens"), used.count("total_tokens")
	if input == nil && output == nil && used.has("input_tokens") { // a gateway that passes Anthropic's on
		return anthropicUsage(used)
	}
	cached := cmp.Or(used.object("prompt_tokens_details").count("cached_tokens"),
		used.count("prompt_cache_hit_tokens"), used.count("cache_read_input_tokens"), used.count("cached_tokens"))
	reasoning := cmp.Or(used.object("completion_tokens_details").count("reasoning_tokens"), used.count("reasoning_tokens"))
	wholeInput, wholeOutput := Counts{
		Input: orZero(input), Output: orZero(output), Total: orZero(total), Reasoning: orZero(reasoning),
		Cache: orZero(cached) + orZero(used.count("cache_creation_input_tokens")),
	}.Whole()
	usage := Usage{InputTokens: &wholeInput, CachedTokens: cached, Dollars: statedCost(used)}
	if output != nil || total != nil && wholeInput > 0 && *total >= wholeInput {
		usage.OutputTokens = &wholeOutput
	}
	return usage.plausible()
}

func anthropicUsage(used object) Usage {
	usage := Usage{
		InputTokens: used.count("input_tokens"), OutputTokens: used.count("output_tokens"),
		CachedTokens: used.count("cache_read_input_tokens"), Dollars: statedCost(used),
	}
	for _, part := range []string{"cache_read_input_tokens", "cache_creation_input_tokens"} {
		if used.has(part) {
			usage.InputTokens = add(usage.InputTokens, used.count(part))
		}
	}
	return usage.plausible()
}

// plausible drops what cannot be so. No prompt has 0 tokens: a server that says so writes 0 for what it does not count.
func (u Usage) plausible() Usage {
	if u.InputTokens != nil && *u.InputTokens == 0 {
		if u.InputTokens = nil; orZero(u.OutputTokens) == 0 {
			u.OutputTokens = nil
		}
	}
	if u.InputTokens == nil || orZero(u.CachedTokens) > *u.InputTokens {
		u.CachedTokens = nil
	}
	return u
}

// statedCost reads OpenRouter's number, Perplexity's object, xAI's ticks and DeepInfra's estimate.
func statedCost(used object) *float64 {
	const ticksInADollar = 1e10
	if ticks := used.amount("cost_in_usd_ticks"); ticks != nil {
		return new(*ticks / ticksInADollar)
	}
	if parts := used.object("cost"); parts != nil && strings.EqualFold(cmp.Or(parts.text("currency"), "USD"), "USD") {
		return parts.amount("total_cost")
	}
	if used["is_byok"].Kind() == 't' { // the user's own key at the provider, so OpenRouter's cost is only its fee
		return add(used.amount("cost"), used.object("cost_details").amount("upstream_inference_cost"))
	}
	return cmp.Or(used.amount("cost"), used.amount("estimated_cost"))
}

// add is unknown if either part is.
func add[T int64 | float64](a, b *T) *T {
	if a == nil || b == nil {
		return nil
	}
	return new(*a + *b)
}
