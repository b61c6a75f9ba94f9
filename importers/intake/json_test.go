package intake

import (
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

func decode(text io.Reader) (value jsontext.Value, err error) {
	s := NewLogReader("log.json", text)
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
		"log.json:2: not valid JSON: it is cut off":               strings.NewReader("\n[1, "),
		"log.json:1: not valid JSON":                              strings.NewReader("[Na]"),
		"log.json:2: more text follows":                           strings.NewReader("{}\n{}"),
	} {
		if _, err := decode(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestStringsPassWholeWhereverAReadEnds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var text string
		for range random.IntN(8) {
			text += []string{`\`, `\`, `"`, "NaN", "\n"}[random.IntN(5)]
		}
		quoted, _ := json.Marshal(text)
		given := "[" + string(quoted) + ",NaN]"
		for at := range len(given) {
			got, err := decode(io.MultiReader(strings.NewReader(given[:at]), strings.NewReader(given[at:])))
			if string(got) != "["+string(quoted)+",null]" || err != nil {
				t.Fatalf("%s cut at %d: got %s, %v", given, at, got, err)
			}
		}
	}
}
