package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/render"
	"evaldb/internal/content"
)

// Characters that are shown of a text, and of a field in a list of fields.
const shownCharacters, shownOfField = 1200, 200

func (c *showCmd) cut(text string) string { return c.cutTo(shownCharacters, text) }

// cutTo shortens one stored text. What is put together from several is not cut again, or the count would be wrong.
func (c *showCmd) cutTo(most int, text string) string {
	length := utf8.RuneCountInString(text)
	if length <= most || c.Full {
		return text
	}
	// An answer usually ends with what matters, but what was searched for matters more.
	runes, from, lower := []rune(text), length-most/2, strings.ToLower(text)
	if at := strings.Index(lower, strings.ToLower(c.Grep)); at > 0 {
		if match := utf8.RuneCountInString(lower[:at]); match+utf8.RuneCountInString(c.Grep) > most/2 {
			from = min(from, max(0, match-most/8))
		}
	}
	rest := string(runes[from : from+most/2])
	if from+most/2 < length {
		rest += " [...]"
	}
	return fmt.Sprintf("%s [... %d characters in all; --full shows them ...] %s", string(runes[:min(from, most/2)]), length, rest)
}

func (c *showCmd) page(items []ask.Item) *render.Page {
	var page render.Page
	for _, item := range items {
		facts := []render.Fact{
			{Label: "item", Text: strings.TrimPrefix(item.Slice+": "+strings.Join(strings.Fields(item.Key), " "), ": ")},
			{Label: "scores", Text: strings.Join(item.Changes(" -> "), ", ")}}
		for i, input := range item.Inputs {
			facts = append(facts, render.Fact{Label: "fields", Text: c.listFields(input.Fields)})
			for _, passage := range input.Passages {
				facts = append(facts, render.Fact{Label: strings.ToLower(passage.Name), Text: c.cut(passage.Text)})
			}
			facts = append(facts, render.Fact{Label: "input", Text: c.cut(orAbsent(input.Asked, input.Absent()))},
				render.Fact{Label: "choices", Text: c.listChoices(item, i)})
			if !slices.ContainsFunc(item.References, func(d ask.Detail) bool { return d.Text == input.Target }) {
				facts = append(facts, render.Fact{Label: "target", Text: c.cut(input.Target)})
			}
		}
		reference, output := c.shortenersFor(item)
		facts = append(facts, render.Fact{Label: "reference", Text: joinTexts(item.References, reference)})
		var sides []string
		for _, side := range item.Sides {
			sides = append(sides, c.answersOf(side, output))
		}
		if len(sides) == 1 {
			facts = append(facts, render.Fact{Label: "output", Text: sides[0]})
		}
		page.AddFacts(slices.DeleteFunc(facts, func(f render.Fact) bool { return f.Text == "" && f.Label != "item" })...)
		if len(sides) == 2 && sides[0]+sides[1] != "" {
			page.AddSides(render.Fact{Label: c.Baseline, Text: sides[0]}, render.Fact{Label: c.Candidate, Text: sides[1]})
		}
		c.addConversations(&page, item)
	}
	return &page
}

// listFields puts short fields on one line, and then each long one on its own.
func (c *showCmd) listFields(fields []content.Field) string {
	const longestShort = 60
	var short, long []string
	for _, f := range fields {
		if len(f.Text) <= longestShort && !strings.Contains(f.Text, "\n") {
			short = append(short, f.Name+"="+f.Text)
		} else {
			long = append(long, f.Name+"="+c.cutTo(shownOfField, f.Text))
		}
	}
	return strings.TrimSpace(strings.Join(short, ", ") + "\n" + strings.Join(long, "\n"))
}

func (c *showCmd) listChoices(item ask.Item, input int) string {
	var lines []string
	for i, option := range item.Inputs[input].Options {
		var marks []string
		if option.Right {
			marks = append(marks, "right")
		}
		for at, side := range item.Sides {
			if picked := picksOf(side, i); side.Input == input && picked != "" && len(item.Sides) == 2 {
				marks = append(marks, c.runName(at)+": "+picked)
			} else if side.Input == input && picked != "" {
				marks = append(marks, picked)
			}
		}
		line := strings.TrimSpace(option.Letter + ". " + c.cut(option.Text))
		if marks != nil {
			line += "  [" + strings.Join(marks, "; ") + "]"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// picksOf says what a run made of one choice.
func picksOf(side ask.Side, choice int) string {
	chosen := ask.Where(side.Attempts, func(a ask.Attempt) bool { return choice < len(a.Picks) && a.Picks[choice].Chosen })
	if len(side.Attempts) > 1 && len(chosen) > 0 {
		return fmt.Sprintf("chosen in %d of %d", len(chosen), len(side.Attempts))
	} else if len(side.Attempts) != 1 || choice >= len(side.Attempts[0].Picks) {
		return ""
	}
	var marks []string
	pick := side.Attempts[0].Picks[choice]
	if pick.Scored {
		marks = append(marks, "log-likelihood "+render.Round(pick.LogProb, 4))
	}
	if pick.Chosen {
		marks = append(marks, "chosen")
	}
	if pick.ChosenByLength && slices.ContainsFunc(side.Scores, func(d ask.Detail) bool { return d.Name == "acc_norm" }) {
		marks = append(marks, "chosen for acc_norm")
	}
	return strings.Join(marks, ", ")
}

// answersOf gives each attempt's output with what was said about it. It leaves out an answer's metadata, which trace shows.
func (c *showCmd) answersOf(side ask.Side, shorten func(string) string) string {
	var lines []string
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, "["+label+"] "+text)
		}
	}
	for _, attempt := range side.Attempts {
		var output string
		if attempt.Output != nil {
			output = joinTexts([]ask.Detail{*attempt.Output}, shorten)
		}
		if len(side.Attempts) > 1 && (attempt.Output != nil || attempt.Scores != nil) {
			output = "[" + repeatLabel(attempt) + "] " + output
		}
		if output != "" {
			lines = append(lines, output)
		}
		for _, r := range attempt.Remarks {
			add(r.Name, c.cut(orAbsent(r.Text, r.Absent())))
		}
		for _, reason := range attempt.Reasons {
			add(reason.Name, c.cut(reason.Text))
		}
		add("fields", c.listFields(attempt.Fields))
	}
	if len(side.Attempts) > 1 {
		add("fields of every repeat", c.listFields(side.Fields))
	} else {
		add("fields", c.listFields(side.Fields))
	}
	for _, l := range side.Labels {
		lines = append(lines, strings.TrimSpace("["+l.Name+" by "+l.State+"] "+strings.TrimSpace(render.Figure(l.Value, 4)+" "+c.cut(l.Text))))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// repeatLabel has the attempt's value on the list's metric, or on its first.
func repeatLabel(attempt ask.Attempt) string {
	label := fmt.Sprint("repeat ", attempt.Repeat)
	if len(attempt.Scores) > 0 {
		label += ": " + attempt.Scores[0].Name + " " + cmp.Or(render.Figure(attempt.Scores[0].Value, 4), "no value")
	}
	return label
}
