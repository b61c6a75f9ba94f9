package render

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"evaldb/internal/tabular"
)

func printed(out Output, columns []string, rows ...[]tabular.Cell) string {
	var text strings.Builder
	out.To = &text
	out.Print(&tabular.Table{Columns: columns, Rows: rows})
	return text.String()
}

func TestFormats(t *testing.T) {
	columns := []string{"rougeL_f1", "text"}
	rows := [][]tabular.Cell{
		{tabular.RealCell(0.1234567890123), tabular.TextCell("=1+1")},
		{tabular.IntegerCell(-3), tabular.TextCell("a|b <i> *c* @d\n\x1b[2J")},
		{{}, tabular.TextCell("-5")},
	}
	for format, want := range map[Format]string{
		Table:    "rougeL_f1  text\n---------  --------------\n 0.123457  =1+1\n       -3  a|b <i> *c* @d\n           \\x1b[2J\n           -5\n",
		CSV:      "rougeL_f1,text\n0.1234567890123,'=1+1\n-3,\"a|b <i> *c* @d\n\\x1b[2J\"\n,-5\n",
		JSON:     "[\n" + `{"rougeL_f1":0.1234567890123,"text":"=1+1"},` + "\n" + `{"rougeL_f1":-3,"text":"a|b <i> *c* @d\n\u001b[2J"},` + "\n" + `{"rougeL_f1":null,"text":"-5"}` + "\n]\n",
		Markdown: "| rougeL_f1 | text |\n| --- | --- |\n| 0.123457 | =1+1 |\n| -3 | a\\|b &lt;i> \\*c\\* @&#8203;d<br>\\\\x1b\\[2J |\n|  | -5 |\n",
	} {
		if got := printed(Output{Format: format}, columns, rows...); got != want {
			t.Errorf("%s:\n got %q\nwant %q", format, got, want)
		}
	}
	if got := printed(Output{Format: CSV, Terminal: true}, columns, rows...); strings.Contains(got, "\x1b") {
		t.Errorf("CSV sent an escape code to a terminal: %q", got)
	}
	if got := printed(Output{Format: JSON}, columns); got != "[]\n" {
		t.Errorf("no rows: %q", got)
	}
}

func TestColourChangesNoAlignment(t *testing.T) {
	row := []tabular.Cell{tabular.TextCell("worse"), tabular.IntegerCell(1)}
	if got := printed(Output{Colour: true}, []string{"verdict", "n"}, row); !strings.HasSuffix(got, "\x1b[31mworse\x1b[0m    1\n") {
		t.Errorf("got %q", got)
	}
}

func TestAnyTextFitsAndNothingIsCut(t *testing.T) {
	visible := func(text string) int {
		return len(strings.Map(func(r rune) rune { return map[bool]rune{true: -1, false: r}[unicode.IsSpace(r) || r == '-'] }, text))
	}
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfN(rapid.StringMatching(`[a-z_ 語é\n\t\x1b\x9b]{1,150}`), 1, 12).Draw(t, "cells")
		columns, want := make([]string, len(texts)), 0
		for i, text := range texts {
			columns[i], want = "c", want+1+visible(Plain(text))
		}
		table := printed(Output{}, columns, textCells(texts))
		for line := range strings.Lines(table) {
			if width(strings.TrimSuffix(line, "\n")) > Width || strings.ContainsFunc(line, actsOnTerminal) {
				t.Fatalf("a line is too wide or holds a control character: %q", line)
			}
		}
		if visible(table) != want {
			t.Fatalf("%d of %d bytes are shown:\n%s", visible(table), want, table)
		}
		var decoded []map[string]string
		if err := json.Unmarshal([]byte(printed(Output{Format: JSON}, columns, textCells(texts))), &decoded); err != nil ||
			len(decoded[0]) != len(texts) || decoded[0]["c"] != texts[0] {
			t.Fatalf("JSON gives %v, %v", decoded, err)
		}
	})
}

func TestMessageWrapsProseOnly(t *testing.T) {
	got := Message("evaldb: cannot read a/very/long/path/to/a/file today\n  Try this: evaldb import a b c d", 20)
	if want := "evaldb: cannot read\n    a/very/long/path/to/a/file\n    today\n  Try this: evaldb import a b c d"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestProseWrapsBeforeANameBreaks(t *testing.T) {
	name := strings.Repeat("model-", 10) + "1"
	table := &tabular.Table{Columns: []string{"run", "why"}}
	table.Add([]tabular.Cell{tabular.TextCell(name), tabular.TextCell(strings.Repeat("some words ", 9))})
	var shown strings.Builder
	if err := (Output{To: &shown, Format: Table}).Print(table); err != nil || !strings.Contains(shown.String(), name) {
		t.Errorf("the name is broken (%v):\n%s", err, &shown)
	}
}

func TestALongNameOverrunsItsColumn(t *testing.T) {
	long, figure := strings.Repeat("model_", 9)+"1", tabular.RealCell(-0.123456)
	row := func(rank int64, run string) []tabular.Cell {
		return []tabular.Cell{tabular.IntegerCell(rank), tabular.TextCell(run), figure, figure, figure, figure, tabular.TextCell("worse")}
	}
	got := printed(Output{}, []string{"rank", "run", "a", "b", "c", "d", "verdict"}, row(1, "short"), row(2, long))
	want := `rank  run                                                a          b          c          d  verdict
----  -----------------------------------------  ---------  ---------  ---------  ---------  -------
   1  short                                      -0.123456  -0.123456  -0.123456  -0.123456  worse
   2  model_model_model_model_model_model_model_model_model_1
                                                 -0.123456  -0.123456  -0.123456  -0.123456  worse
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestNoNameIsBroken(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		table := &tabular.Table{Columns: slices.Repeat([]string{"c"}, rapid.IntRange(1, 8).Draw(t, "columns"))}
		for range rapid.IntRange(1, 3).Draw(t, "rows") {
			table.Add(textCells(rapid.SliceOfN(rapid.StringMatching(`[a-z][a-z_.-]{20}[a-z_.-]{0,59}|[a-z]{1,9}`), len(table.Columns), len(table.Columns)).Draw(t, "names")))
		}
		table.Columns = append(table.Columns, "why")
		for i := range table.Rows {
			table.Rows[i] = append(table.Rows[i], tabular.TextCell(strings.Repeat("some words ", rapid.IntRange(0, 9).Draw(t, "prose"))))
		}
		shown := printed(Output{}, table.Columns, table.Rows...)
		for _, row := range table.Rows {
			for _, name := range row[:len(row)-1] {
				if !slices.Contains(strings.Fields(shown), name.Text) {
					t.Fatalf("%s is broken:\n%s", name.Text, shown)
				}
			}
		}
		for line := range strings.SplitSeq(shown, "\n") {
			if width(line) > Width {
				t.Fatalf("a line is too wide: %q", line)
			}
		}
	})
}

func TestALongTableStreamsAndLaterRowsStayWhole(t *testing.T) {
	var shown strings.Builder
	err := Output{To: &shown, Format: Table}.Stream(func(sink tabular.Sink) error {
		sink.Start([]string{"n", "run"})
		for range rowsHeld {
			sink.Add([]tabular.Cell{tabular.IntegerCell(1), tabular.TextCell("short")})
		}
		if lines := strings.Count(shown.String(), "\n"); lines != rowsHeld+2 {
			t.Errorf("%d lines are printed before the last row", lines)
		}
		return sink.Add([]tabular.Cell{tabular.IntegerCell(12345), tabular.TextCell("a-longer-name")})
	})
	if want := "n  run\n-  -----\n" + strings.Repeat("1  short\n", rowsHeld) + "12345  a-longer-name\n"; err != nil || shown.String() != want {
		t.Errorf("%v; it ends in %q", err, shown.String()[max(0, shown.Len()-60):])
	}
}

func TestASectionStatesEachNoteOnce(t *testing.T) {
	section := Section{Heading: []Fact{{"run", "new"}}, Columns: []string{"verdict", "empty", "n"}, Citing: "verdict", Below: []Fact{{"end", "last"}}}
	section.Add([]string{"all", "a", "b", "c"}, tabular.TextCell("worse\nunlike"), tabular.Cell{}, tabular.IntegerCell(1))
	section.Add([]string{"all"}, tabular.TextCell("same"), tabular.Cell{}, tabular.IntegerCell(2))
	var page Page
	var shown strings.Builder
	page.AddSection(section)
	want := "run  new\n\nverdict      n\n-----------  -\nworse [1-3]  1\nunlike\nsame         2\n\nnote  all\n[1]   a\n[2]   b\n[3]   c\nend   last\n"
	if err := (Output{To: &shown, Format: Table}).PrintPage(&page); err != nil || shown.String() != want {
		t.Errorf("%v; got\n%s", err, &shown)
	}
}
