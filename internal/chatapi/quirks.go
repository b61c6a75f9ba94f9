package chatapi

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
)

// SameModel reports whether a server's name for a model can be the one that was asked for.
// Servers add a date, a tag, a vendor or a folder, or take one away.
func SameModel(asked, reported string) bool {
	asked, reported = strings.ToLower(asked), strings.ToLower(reported)
	asked = strings.TrimSuffix(strings.TrimSuffix(asked, "-latest"), ":latest")
	return strings.Contains(reported, asked) || strings.Contains(asked, reported)
}

// checkModel catches llama.cpp, which answers under any name with the one model that it has loaded.
func (c *Client) checkModel(ctx context.Context, answered *call) error {
	asked, reported := c.endpoint.Model, answered.reply.Model
	if _, checked := c.checkedModels.Load(reported); checked || answered.server != "llama.cpp" || SameModel(asked, reported) {
		return nil
	}
	if !slices.Contains(c.modelNames(ctx), asked) {
		return &failure{cause: UnknownModel, detail: fmt.Sprintf("it answers with %q", reported)}
	}
	c.checkedModels.Store(reported, true)
	return nil
}

// modelNames returns the names and aliases that the server lists, or none if it lists none.
func (c *Client) modelNames(ctx context.Context) (names []string) {
	address, _ := c.endpoint.address()
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, address.JoinPath("models").String(), nil)
	c.setHeaders(request.Header)
	response, err := c.http.Do(request)
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	var list struct {
		Models []struct {
			ID      string   `json:"id"`
			Aliases []string `json:"aliases"`
		} `json:"data"`
	}
	json.UnmarshalRead(io.LimitReader(response.Body, largestReply), &list)
	for _, model := range list.Models {
		names = append(append(names, model.ID), model.Aliases...)
	}
	return names
}

// checkPromptIsWhole catches a server that drops part of a long prompt and answers the rest, as Ollama does.
// The only sign is in the number of tokens that it says it read.
func (a *asking) checkPromptIsWhole(ctx context.Context, turn Turn, reply Reply) error {
	if reply.Usage.InputTokens == nil {
		return nil
	}
	read := *reply.Usage.InputTokens
	cut := &failure{cause: CutPrompt, detail: fmt.Sprintf("read only %d tokens of it", read)}
	// No context is so small that a shorter prompt would be cut.
	const smallestContext = 256
	if fewest := fewestTokens(turn.text()); fewest > smallestContext && read < fewest {
		return cut
	}
	isOllama := a.endpoint.Provider == Ollama || reply.Build == "fp_ollama"
	if _, whole := a.wholeCounts.Load(read); whole || !isOllama || !couldBeALimit(read) {
		return nil
	}
	// If the count is the server's limit, a longer prompt does not raise it.
	turn.Prompt += strings.Repeat(" and so on", 8)
	longer, err := a.probe(ctx, turn, a.endpoint.Retries, Params{"max_tokens": []byte("1")})
	if err != nil {
		return err
	}
	if longer.Usage.InputTokens != nil && *longer.Usage.InputTokens == read {
		return cut
	}
	a.wholeCounts.Store(read, true)
	return nil
}

// fewestTokens is less than any tokenizer makes of a text. Few tokens span two words, or four Chinese or Japanese characters.
func fewestTokens(text string) int64 {
	var words, unspaced int64
	for word := range strings.FieldsSeq(text) {
		if strings.ContainsFunc(word, unicode.IsLetter) {
			words++
		}
		for _, r := range word {
			if r >= 0x3000 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) {
				unspaced++
			}
		}
	}
	return max(words*4/5, unspaced/4)
}

// couldBeALimit reports whether a count is near a round number. Ollama cuts a prompt to its context, or to just over half of it.
func couldBeALimit(tokens int64) bool {
	const slack = 5
	near := func(round int64) bool { return tokens >= round-slack && (tokens+slack)%round <= 2*slack }
	return near(128) || near(250)
}
