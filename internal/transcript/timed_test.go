package transcript

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestTimedFormatsAndOtherLabels(t *testing.T) {
	const two = "A: Hello and welcome.\nB: Thanks.\n"
	for text, want := range map[string]string{
		"WEBVTT\nKind: captions\n\nNOTE made\nby hand\n\nintro\n00:00.000 --> 00:01.000 region:r\n<v Maya>Hello and</v>\n\n00:01.000 --> 00:02.000\n<v.loud\u00a0Maya><i>welcome</i>. <v maya b>Thanks.\n": two,
		"1\r\n00:00:00,000 --> 00:00:04,799\r\nMaya: Hello and\r\n\r\n2\r\n00:00:04,799 --> 00:00:08,250\r\n{\\an8}welcome.\r\n[SPEAKER_01]: Thanks.\r\n":                                                  two,
		`{"segments": [{"start": 0, "text": " Hello and", "speaker": "SPEAKER_00"}, {"start": 1, "text": "welcome."}, {"start": 2, "text": "Thanks.", "speaker": 1}]}`:                                     two,
		`{"version": "1.0.0", "segments": [{"speaker": "x", "startTime": 0, "body": "Hello and welcome."}, {"speaker": "y", "startTime": 1, "body": "Thanks."}]}`:                                          two,
		"[SPEAKER_00]: Hello and welcome.\n[SPEAKER_01] Thanks.\n":                                                                                                   two,
		"**Host One:** Hello and welcome.\n**J. R. Guest** (guest): Thanks.\n":                                                                                       two,
		"# A show\nDate: 2026-01-05\nHost: J. reporter\n**Guest:** dj two\n\nJ. reporter: Hello and welcome.\ndj two: Thanks.\n":                                     two,
		`{"text": "", "segments": [{"start": 0, "text": " One"}, {"start": 1, "text": " two."}, {"start": 2, "text": " Three."}]}`:                                   "One two.\nThree.\n",
		"WEBVTT\n\n00:00.000 --> 00:01.000\n \nso<00:00:00.500><c> we</c>\n\n00:01.000 --> 00:02.000\nso we\ngo<00:00:01.500><c> on</c>\n":                           "so we go on\n",
		"1\n00:00:01,000 --> 00:00:03,000\n- BOB: Hello and welcome.\n- MAYA: Thanks.\n":                                                                             two,
		"WEBVTT\n\n00:00.000 --> 00:01.000\nbob ray: Hello and\n\n00:01.000 --> 00:02.000\nbob ray: welcome.\n\n00:02.000 --> 00:03.000\nChen, Li | Acme: Thanks.\n": two,
		`{"segments": [{"start": 0, "text": "Hello and welcome.", "speaker": "x", "avg_logprob": NaN}, {"start": 2, "text": "Thanks.", "speaker": "y"}]}`:            two,
		"- **Maya:** Hello and welcome.\n*Bob:* Thanks.\n":                                                                                                           two,
		"Maya: When?\nBob:\n10:30\nMaya:\n10:31\nGood.\n":                                                                                                            "A: When?\nB:\n10:30\nA:\nGood.\n",
		`{"segments": [{"text": "untimed"}]}`:                                                                                                                        `{"segments": [{"text": "untimed"}]}`,
	} {
		if got := clean(allRules, dialogue, text); got != want {
			t.Errorf("%q:\n got %q\nwant %q", text, got, want)
		}
	}
	if _, _, err := NewCleaner(allRules, dialogue).Clean(`{"text": "Hi", "segments": [{"start": 0, "te` + "\n"); err == nil {
		t.Error("a file that is cut off is taken for speech")
	}
	// Even where headers are kept, they are no one's turn.
	if got := clean(Rules{}, dialogue, "Host: Maya\nMaya: Hi.\n"); got != "Host: Maya\nA: Hi.\n" {
		t.Errorf("got %q", got)
	}
}

func TestNoSpokenWordIsLostFromTimedFormats(t *testing.T) {
	words := strings.Fields(`so NOTE STYLE Region: 42 7 x<y a<b c>d --> <3 R&D 10:30 naïve 你好 "quoted" end. WEBVTT`)
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		vtt, srt, segments, want, last := "WEBVTT\n", "", []string{}, "", -1
		for cue := range 1 + random.IntN(8) {
			speaker, lines := random.IntN(3), make([]string, 1+random.IntN(2))
			for i := range lines {
				for range 1 + random.IntN(4) {
					lines[i] += " " + words[random.IntN(len(words))]
				}
			}
			speech := strings.Join(lines, "\n")
			vtt += fmt.Sprintf("\n%d\n00:%02[1]d.000 --> 00:%02[1]d.900\n<v Speaker %d>%s\n", cue, speaker, speech)
			srt += fmt.Sprintf("%d\n00:00:%02[1]d,000 --> 00:00:%02[1]d,900\nSpeaker %d:%s\n\n", cue, speaker, speech)
			segments = append(segments, fmt.Sprintf(`{"start": %d, "speaker": %d, "text": %s}`, cue, speaker, strconv.Quote(speech)))
			if speaker != last {
				want, last = want+fmt.Sprintf(" Speaker %d:", speaker), speaker
			}
			want += speech
		}
		texts := []string{vtt, `{"segments": [` + strings.Join(segments, ",") + "]}"}
		if !strings.Contains(srt, "Region:") { // in SRT, that may be a label
			texts = append(texts, srt)
		}
		for _, text := range texts {
			if got := clean(Rules{NormalizeWhitespace: true}, Adapter{}, text); singleSpaced(got) != singleSpaced(want) {
				t.Fatalf("%s\n got %q\nwant %q", text, got, want)
			}
		}
	}
}

func TestOwnPatterns(t *testing.T) {
	rules := Rules{RemoveLines: []string{"^Ad break"}, RemovePassages: []string{`(?s)Brought to you by.*?code \w+\. ?`, "-x-"}}
	got, report, _ := NewCleaner(rules, Adapter{}).Clean("Maya: Hi. Brought to you by\nus, code POD. So one-x-two.\nAd break\nLiam: No Ad break.\n")
	if got != "Maya: Hi. So one two.\nLiam: No Ad break.\n" || report.Lines[0].Count != 1 || report.Passages[0].Bytes != 32 {
		t.Errorf("got %q and %+v", got, report)
	}
}

func FuzzClean(f *testing.F) {
	for _, seed := range []string{"WEBVTT\n\n00:00.000 --> 00:01.000\n<v A>b", "1\n00:00:00,000 --> 00:00:04,799\nA: b\n", `{"segments":[{"start":0,"text":"a"}]}`, "# T\nHost: A\n[00:01] **A (b):** [music] c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, adapter := range []Adapter{{}, dialogue, {ID: Narrative}} {
			if got, _, err := NewCleaner(allRules, adapter).Clean(text); err == nil && len(got) > 12*len(text)+20 {
				t.Errorf("%q grew to %q", text, got)
			}
		}
	})
}
