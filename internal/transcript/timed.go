package transcript

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/asticode/go-astisub"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// An utterance is a line of a subtitle, or a segment of a JSON transcript.
type utterance struct{ speaker, speech string }

type subtitlePatterns struct{ srt, timing, tag, wordTime, notANumber *regexp.Regexp }

var subtitles = sync.OnceValue(func() subtitlePatterns {
	const clock = `(?:\d+:)?\d\d?:\d\d[.,]\d{1,3}`
	return subtitlePatterns{
		srt:        regexp.MustCompile(`\A(?:\d+\s+)?` + clock + ` *--> *` + clock + `[^\r\n]*?(?: X1:.*)?[\r\n]`),
		timing:     regexp.MustCompile(`^(` + clock + `)\s*-->\s*(` + clock + `)`),
		tag:        regexp.MustCompile(`<v(?:\.[\w.]+)?[\s\p{Zs}][^<>]*>|(?i:</?(?:[bicuv]|rt|ruby|lang|font)(?:\.[\w.]+|\s+(?:\w+=[^<>]*|[a-z]{2}(?:-\w+)?))?>)|<` + clock + `>|\{\\an?\d+\}|<|-->`),
		notANumber: regexp.MustCompile(`(\w":\s*)(?:NaN|-?Infinity)\b`),
		wordTime:   regexp.MustCompile(`<` + clock + `><c>`),
	}
})

// IsTimed reports whether a text is WebVTT, SRT, or the JSON of Whisper, WhisperX, whisper.cpp or Podcasting 2.0.
func IsTimed(text string) bool {
	spoken, err := readTimed(text)
	return spoken != nil || err != nil
}

// readTimed returns nil for any other text.
func readTimed(text string) ([]utterance, error) {
	switch text = strings.TrimLeft(text, "\ufeff \t\r\n"); {
	case strings.HasPrefix(text, "WEBVTT"):
		return readSubtitles(text, true)
	case strings.HasPrefix(text, "{"):
		return readSegments(text)
	case text != "" && unicode.IsDigit(rune(text[0])) && subtitles().srt.MatchString(text[:min(len(text), 200)]):
		return readSubtitles(text, false)
	}
	return nil, nil
}

func readSegments(text string) (spoken []utterance, err error) {
	type segment struct {
		Start, StartTime, Timestamps, Speaker jsontext.Value
		Text, Body                            string
	}
	var file struct{ Segments, Transcription []segment }
	// Python writes a confidence that is no number as a bare NaN. The pattern is slow, and seldom needed.
	if strings.Contains(text, "NaN") || strings.Contains(text, "Infinity") {
		text = subtitles().notANumber.ReplaceAllString(text, "${1}null")
	}
	err = json.Unmarshal([]byte(strings.TrimSpace(text)), &file, json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true))
	if errors.Is(err, io.ErrUnexpectedEOF) && strings.Contains(text, `"segments"`) && strings.Contains(text, `"start`) {
		return nil, errors.New("its JSON is cut off")
	} else if err != nil {
		return nil, nil
	}
	timed, said := false, false
	for _, s := range append(file.Segments, file.Transcription...) {
		u := utterance{speech: cmp.Or(s.Text, s.Body)}
		if s.Speaker.Kind() == '0' {
			u.speaker = "Speaker " + string(s.Speaker)
		} else if s.Speaker.Kind() == '"' {
			json.Unmarshal(s.Speaker, &u.speaker) // it is a string
		}
		spoken, timed, said = append(spoken, u), timed || len(s.Start)+len(s.StartTime)+len(s.Timestamps) > 0, said || u.speech != ""
	}
	if !timed || !said {
		return nil, nil
	}
	return spoken, nil
}

func readSubtitles(text string, isVTT bool) ([]utterance, error) {
	guarded, err := guardSpeech(text, isVTT)
	if err != nil {
		return nil, err
	}
	read, err := astisub.ReadFromWebVTT(strings.NewReader(guarded))
	if err != nil {
		return nil, fmt.Errorf("its subtitles cannot be read: %w", err)
	}
	// YouTube's captions roll: each line is shown again under the next.
	spoken, rolling := []utterance{}, subtitles().wordTime.MatchString(text)
	for _, cue := range read.Items {
		voice := ""
		for _, line := range cue.Lines {
			voice = cmp.Or(html.UnescapeString(line.VoiceName), voice)
			u := utterance{speaker: voice}
			for _, part := range line.Items {
				u.speech += part.Text
			}
			if u.speech = singleSpaced(html.UnescapeString(u.speech)); u != (utterance{}) && !(rolling && len(spoken) > 0 && spoken[len(spoken)-1] == u) {
				spoken = append(spoken, u)
			}
		}
	}
	return spoken, nil
}

// guardSpeech spells either format as WebVTT that the library reads without loss. Left alone, it takes
// speech that starts with NOTE for a comment, "a <b" for a tag, and a line's second voice for its first.
func guardSpeech(text string, isVTT bool) (string, error) {
	const longestLine = 60_000 // the library stops silently at 64 KB
	var out strings.Builder
	out.WriteString("WEBVTT\n")
	lines, inCue, patterns := splitLines(text), false, subtitles()
	for i, l := range lines {
		text := strings.TrimSpace(l.text)
		isNumber := strings.Trim(text, "0123456789") == "" && i+1 < len(lines) && patterns.timing.MatchString(strings.TrimSpace(lines[i+1].text))
		switch times := patterns.timing.FindStringSubmatch(text); {
		case times != nil:
			inCue = true
			out.WriteString(strings.ReplaceAll("\n"+times[1]+" --> "+times[2]+"\n", ",", "."))
		case l.text == "" && isVTT:
			inCue = false
		case inCue && text != "" && !isNumber:
			speech := "<c>" + patterns.tag.ReplaceAllStringFunc(text, func(found string) string {
				if found == "<" || found == "-->" {
					return html.EscapeString(found)
				} else if strings.HasPrefix(found, "<v") {
					return "\n" + singleSpaced(strings.NewReplacer("/", " ", "--", "-").Replace(found))
				}
				return ""
			})
			if out.WriteString(speech + "\n"); len(speech) > longestLine {
				return "", errors.New("a line of its subtitles is longer than 60 KB")
			}
		}
	}
	return out.String(), nil
}

func cutPrefixLabel(speech string) (label, rest string, found bool) {
	const longest = 80
	label, rest, found = strings.Cut(speech, ": ")
	return label, rest, found && len(label) <= longest && hasWords(label) && !strings.Contains(label, ":")
}

// areAllLabelled recognises the captions of a meeting, where each cue starts with whatever its speaker typed as a name.
func areAllLabelled(spoken []utterance) bool {
	labelled := 0
	for _, u := range spoken {
		if _, _, found := cutPrefixLabel(u.speech); found {
			labelled++
		}
	}
	return labelled >= 3 && 10*labelled >= 9*len(spoken)
}

// asTurns gives each run of one speaker's utterances a labelled line. Speech that no one is named for is broken at the ends of sentences.
// The speakers are added to known, so that a name is a label however it is spelt.
func asTurns(spoken []utterance, known knownLabels) string {
	var out strings.Builder
	current, ended, allLabelled := "", true, areAllLabelled(spoken)
	for _, u := range spoken {
		speaker, speech := singleSpaced(strings.ReplaceAll(u.speaker, ":", " ")), singleSpaced(u.speech)
		speech, isAnother := strings.CutPrefix(speech, ">> ") // how captions mark a new speaker
		if t, labelled := parseTurn(strings.TrimLeft(speech, "-–— ")); speaker == "" && labelled && t.timestamp == "" {
			speaker, speech = strings.TrimSpace(t.name+" "+t.role), t.speech
		} else if label, rest, found := cutPrefixLabel(speech); speaker == "" && found && allLabelled {
			speaker, speech = label, rest
		}
		if speaker != "" {
			known.learn(speaker)
		}
		switch {
		case speaker != "" && speaker != current:
			current = speaker
			out.WriteString("\n" + speaker + ":")
		case speech == "":
			continue
		case speaker == "" && (isAnother || current == "" && ended):
			current = ""
			out.WriteString("\n" + speech)
			ended = endsSentence(speech[strings.LastIndexByte(speech, ' ')+1:])
			continue
		}
		out.WriteString(strings.TrimSuffix(" "+speech, " "))
		ended = endsSentence(speech[strings.LastIndexByte(speech, ' ')+1:])
	}
	return strings.TrimPrefix(out.String()+"\n", "\n")
}
