package evallog

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json/jsontext"
)

func decode(text io.Reader) (value jsontext.Value, err error) {
	var s Stream
	s.Reset("log.json", text)
	if err = s.Decode(&value); err == nil {
		err = s.End()
	}
	return value, err
}

func TestNonFiniteNumbersBecomeNullOutsideStrings(t *testing.T) {
	const given = `{"NaN":[NaN,-Infinity,Infinity,-1e-5,-0],"a\\":"\"NaN\\","\ud800":"-Infinity [[["}`
	const want = `{"NaN":[null,null,null,-1e-5,-0],"a\\":"\"NaN\\","\ud800":"-Infinity [[["}`
	for _, text := range []io.Reader{strings.NewReader(given), iotest.OneByteReader(strings.NewReader(given))} {
		if got, err := decode(text); string(got) != want || err != nil {
			t.Errorf("got %s, %v", got, err)
		}
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestFaultsHaveALineAndACause(t *testing.T) {
	for want, text := range map[string]io.Reader{
		"log.json:1: JSON is nested deeper than the limit of 200": endless('['),
		"log.json:1: one value is larger than the limit of 64":    io.MultiReader(strings.NewReader(`"`), endless('a')),
		"log.json:2: the file is cut off":                         strings.NewReader("\n[1, "),
		"log.json:1: not valid JSON":                              strings.NewReader("[Na]"),
		"log.json:2: more text follows":                           strings.NewReader("{}\n{}"),
	} {
		if _, err := decode(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCanonicalKeepsLargeIntegersAndSurvivesOddKeys(t *testing.T) {
	got := Canonical(jsontext.Value(`{"b": 9007199254740993, "a": 1.0, "a": 1, "\ud800": "\u00e9"}`))
	if want := "{\"a\":1,\"a\":1,\"b\":9007199254740993,\"\ufffd\":\"é\"}"; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNamesHoldNoSecretAndNeedNoQuoting(t *testing.T) {
	for model, want := range map[string]string{
		"ollama/qwen2.5:0.5b":                       "qwen2.5-0.5b.task",
		`C:\models\my model\`:                       "my-model.task",
		"https://me:word@example.org?password=word": "secret-example.org.task",
		"-\x1b[31m":                                 "31m.task",
		"":                                          "task",
	} {
		if got := joinParts([]string{LastSegment(model), "task"}); got != want {
			t.Errorf("%q: got %q, want %q", model, got, want)
		}
	}
}
