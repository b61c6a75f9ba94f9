package backend

// The scores that a cost is worked out from, and its own.
const (
	InputTokens  = "input_tokens"
	OutputTokens = "output_tokens"
	// CachedTokens is the part of the input that the server had cached. It is no metric, since it follows from the order of calls.
	CachedTokens = "cached_input_tokens"
	Cost         = "cost_usd"
)

// Price is in dollars for a million tokens.
type Price struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
	// CachedInput is Input if it is nil.
	CachedInput *float64 `json:"cached_input,omitzero"`
}

// Of returns the cost of an answer with these scores. A cost that the server stated wins over the price, which may be nil.
func (p *Price) Of(scores map[string]float64) (dollars float64, known bool) {
	input, hasInput := scores[InputTokens]
	output, hasOutput := scores[OutputTokens]
	if dollars, known = scores[Cost]; known || p == nil || !hasInput || !hasOutput {
		return dollars, known
	}
	// The conversions keep a processor from fusing the operations, which would change the last bit.
	dollars = float64(input*p.Input) + float64(output*p.Output)
	if p.CachedInput != nil {
		dollars -= float64(min(scores[CachedTokens], input) * (p.Input - *p.CachedInput))
	}
	return dollars / 1e6, true
}
